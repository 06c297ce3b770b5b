// Rows that are copies of one another, exactly or to within far less than the distance to the rest.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "../../bandwidth.hpp"
#include "../core/sort.hpp"
#include "../statistics/subsample.hpp"
#include "../tuning.hpp"

namespace sdkde::detail {

/// The rows of a slab across the first axis. Unlike a subsample, it keeps close pairs together.
SDKDE_ON_DEMAND VectorXi slab_of(const Sample& sample, Index about, const Job& job) {
  if (sample.size() <= 2 * about) return all_rows(sample.size());
  const Values x = sample.column(0);
  VectorXd few = take(x, some_rows(x.size(), std::max<Index>(256, 16 * x.size() / about)));
  const double lower = order_statistic(few, few.size() / 3);
  const double upper = order_statistic({&few[few.size() / 3], few.size() - few.size() / 3},
                                       divide_up(about * few.size(), x.size()));
  const Index run = 1 << 16;
  std::vector<std::vector<int>> found(to_size(divide_up(x.size(), run)));
  job.for_each_run(x.size(), run, [&](Index first, Index count) {
    for (int i = static_cast<int>(first); const double value : x.segment(first, count)) {
      if (std::max(lower - value, value - upper) <= 0) found[to_size(first / run)].push_back(i);
      ++i;
    }
  });
  return joined(found);
}

/// The distance, in units of `scales`, within which rows are copies, or −1 if there are none.
/// Among independent rows the number of pairs within r at least doubles as r does. Copies leave a
/// range of r over which it stays level.
SDKDE_ON_DEMAND double copy_radius(const Sample& sample, Values scales, bool counts_exact_copies,
                                   const Job& job) {
  constexpr int lowest = -80;  // log₂ r², below which copies count as exact
  constexpr int bins = 96;
  MatrixXd pool = take_rows(sample.points(), slab_of(sample, 1024, job));
  translate(pool, row_of(pool, 0), -1);
  Bandwidth::diagonal(to_vector(scales)).whiten(pool);
  const VectorXi probes = some_rows(pool.rows(), 96);
  std::array<double, bins> pairs{};    // in each half-octave of r
  std::array<double, bins> nearest{};  // the probes whose nearest row is there
  VectorXd squares(pool.rows());
  for (const int probe : RowList(probes)) {
    squared_distances(pool, pool, probe, squares);
    squares[probe] = infinity;
    std::size_t least = bins - 1;
    for (const double r2 : Values(squares)) {
      if (r2 == 0 && !counts_exact_copies) continue;
      const auto bin = to_size(
          std::clamp<Index>((std::bit_cast<std::int64_t>(r2) >> 52) - 1023 - lowest, 0, bins - 1));
      ++pairs[bin];
      least = std::min(least, bin);
    }
    ++nearest[least];
  }

  double within = 0;
  double with_copies = 0;
  for (std::size_t bin = 0; bin + 3 < bins; ++bin) {
    within += pairs[bin];
    with_copies += nearest[bin];
    // Many rows close together, or few such groups, are clusters of the density.
    const double most = std::min(real(pool.rows()) / tuning::least_distinct_rows,
                                 bin == 0 ? infinity : tuning::most_near_copies);
    if (within > most * real(probes.size())) break;
    if (with_copies >= 24 &&
        pairs[bin + 1] + pairs[bin + 2] <= tuning::level_pair_growth * within) {
      // The radius goes on through the tail of the copies' distances, while that falls.
      for (std::size_t more = 0; more < 4 && bin + 4 < bins; ++more, ++bin) {
        if (pairs[bin + 2] == 0 || pairs[bin + 2] > pairs[bin + 1]) break;
      }
      return std::exp2((real(static_cast<Index>(bin)) + lowest + 2) / 2);
    }
  }
  return -1;
}

/// For each row, the row that stands for it and its copies.
SDKDE_ON_DEMAND VectorXi originals_of(const Sample& sample, Values scales, double radius) {
  const Points x = sample.points();
  const VectorXi order = rising_order(x.col(0));
  VectorXi originals = all_rows(x.rows());
  for (Index place = 0; place < order.size(); ++place) {
    const int row = order[place];
    if (originals[row] != row) continue;
    for (Index next = place + 1;
         next < order.size() && x(order[next], 0) - x(row, 0) <= radius * scales[0]; ++next) {
      const int other = order[next];
      double spare = square(radius);
      for (Index j = 0; j < x.cols() && spare >= 0; ++j)
        spare -= square((x(other, j) - x(row, j)) / scales[j]);
      if (spare >= 0 && originals[other] == other) originals[other] = row;
    }
  }
  return originals;
}

/// Each original with the weight of its copies.
SDKDE_ON_DEMAND Thinned merged(const Sample& sample, RowList originals) {
  VectorXd weights = filled(sample.size(), 0);
  for (Index i = 0; i < sample.size(); ++i) weights[originals[i]] += sample.weight(i);
  std::vector<int> rows;
  for (int i = 0; i < sample.size(); ++i) {
    if (weights[i] > 0) rows.push_back(i);
  }
  return {
      Sample(take_rows(sample.points(), rows), take(weights, rows)).with_support(sample.support()),
      to_rows(rows)};
}

}  // namespace sdkde::detail
