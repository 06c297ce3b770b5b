// Whether successive rows are correlated, as in a Markov chain or a time series.
#pragma once

#include <algorithm>
#include <cmath>

#include "../core/small.hpp"
#include "../statistics/quantile.hpp"
#include "../tuning.hpp"

namespace sdkde::detail {

/// What a column's order says, from signs alone, so that outliers and units do not matter.
struct Ordering {
  bool is_sorted;  ///< nearly every step goes the same way, perhaps within groups
  bool wanders;    ///< it moves further in four steps than in one, which grouped rows do not

  static Ordering of(Values x) {
    const VectorXi rows = some_rows(x.size() - 4, 1024);
    Vector2 direction;  // the steps up less those down, and their number
    Vector2 growth;
    const auto count = [](Vector2& tally, double difference) {
      if (difference != 0) tally += Vector2{difference > 0 ? 1.0 : -1.0, 1};
    };
    for (const int i : RowList(rows)) {
      count(direction, x[i + 1] - x[i]);
      count(growth, std::abs(x[i + 4] - x[i]) - std::abs(x[i + 1] - x[i]));
    }
    return {
        std::abs(direction[0]) > 0.5 * direction[1] && direction[1] > 8,
        growth[0] > std::max(0.1 * growth[1], tuning::chain_significance * std::sqrt(growth[1]))};
  }
};

/// The integrated autocorrelation time τ by batch means: b times the variance of the means of
/// batches of b, over that of the rows. b doubles until it is several τ, or few batches are left.
SDKDE_ON_DEMAND double autocorrelation_time(const Sample& sample, Index j) {
  const Quantiles quantiles(sample, j);
  const double lower = quantiles(0.01);
  const double range = quantiles(0.99) - lower;
  VectorXd means = to_vector(sample.column(j));
  for (double& x : Span<double>(means))
    x = range > 0 ? std::clamp((x - lower) / range, 0.0, 1.0) : 0;
  scale(means, 1, -sum(means) / real(means.size()));
  const double variance = dot(means, means) / real(means.size());
  double time = 1;
  for (Index count = means.size() / 2, batch = 2;
       count >= 4 && real(batch) <= 8 * time && variance > 0; count /= 2, batch *= 2) {
    for (Index i = 0; i < count; ++i) means[i] = (means[2 * i] + means[2 * i + 1]) / 2;
    const Values kept(means.data(), count);
    time = real(batch) * dot(kept, kept) / real(count - 1) / variance;
  }
  return std::max(time, 1.0);
}

/// How many successive rows are worth one independent row: 1 unless half the columns wander and
/// none is sorted.
SDKDE_ON_DEMAND double rows_per_independent_row(const Sample& sample) {
  if (sample.size() < 32) return 1;
  const VectorXi columns = some_rows(sample.dimension(), 32);
  Index wandering = 0;
  for (const int j : RowList(columns)) {
    const Ordering ordering = Ordering::of(sample.column(j));
    if (ordering.is_sorted) return 1;
    wandering += ordering.wanders ? 1 : 0;
  }
  if (2 * wandering < columns.size()) return 1;
  return sum_over(columns.size(),
                  [&](Index k) { return autocorrelation_time(sample, columns[k]); }) /
         real(columns.size());
}

}  // namespace sdkde::detail
