// Stable sorts by bucketing, in a fraction of std::sort's time.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "job.hpp"
#include "rows.hpp"

namespace sdkde::detail {

struct SortedRows {
  VectorXi rows;
  VectorXi starts;  ///< key k's rows are [starts[k], starts[k + 1])

  RowList of(Index key) const { return {rows.data() + starts[key], starts[key + 1] - starts[key]}; }
};

/// The positions of the keys, sorted by key. Keys are below `key_count`, and the positions of
/// negative ones are dropped.
inline SortedRows sort_by_key(RowList keys, Index key_count) {
  VectorXi starts(key_count + 2);
  std::fill_n(starts.data(), starts.size(), 0);
  for (const int key : keys) {
    if (key >= 0) ++starts[key + 2];
  }
  for (Index k = 2; k < starts.size(); ++k) starts[k] += starts[k - 1];
  auto sorted = new_vector<VectorXi>(starts[key_count + 1]);
  for (int i = 0; i < keys.size(); ++i) {
    if (keys[i] >= 0) sorted[starts[keys[i] + 1]++] = i;
  }
  return {std::move(sorted), std::move(starts)};
}

/// Finite values in rising order, with the weights that came with them.
class SortedValues {
 public:
  VectorXd values;
  VectorXd weights;  ///< empty if none were given

  explicit SortedValues(Values unsorted, Values their_weights = {}, const Job& job = {})
      : values(new_vector(unsorted.size())), weights(new_vector(their_weights.size())) {
    if (unsorted.empty()) return;
    const VectorXi starts = distribute(unsorted, their_weights, 0);
    const Index buckets = starts.size() - 2;
    job.silent().for_each_run(buckets, values.size() < 20000 ? buckets : 8,
                              [&](Index first, Index count) {
                                finish({&starts[first], count + 1});
                              });
  }

  double weight(Index i) const { return weights.size() > 0 ? weights[i] : 1; }

  /// The least value at or below which lies this share of the weight.
  double quantile(double share) const {
    double rest = share * (weights.size() > 0 ? sum(weights) : real(values.size()));
    Index i = 0;
    while ((rest -= weight(i)) > 0 && i + 1 < values.size()) ++i;
    return values[i];
  }

 private:
  /// Fills the places from `first` with values in equally wide buckets. It returns their starts,
  /// and then their end twice.
  VectorXi distribute(Values from, Values from_weights, Index first) {
    const Range range = range_of(from);
    const double span = range.upper - range.lower;
    const double unit = std::isinf(span) ? 0.5 : span > 0 && span < 1e-290 ? 0x1p300 : 1;
    const double lower = unit * range.lower;
    const Index buckets = std::min<Index>(from.size(), from.size() > 1 << 15 ? 1024 : 4096);
    const double density = span > 0 ? real(buckets - 1) / (unit * range.upper - lower) : 0;
    const auto bucket = [=](double value) {
      return static_cast<Index>((unit * value - lower) * density);
    };

    VectorXi starts(buckets + 2);
    std::fill_n(starts.data(), starts.size(), 0);
    for (const double value : from) ++starts[bucket(value) + 2];
    starts[0] = starts[1] = static_cast<int>(first);
    for (Index k = 2; k < starts.size(); ++k) starts[k] += starts[k - 1];
    for (Index i = 0; i < from.size(); ++i) {
      const Index place = starts[bucket(from[i]) + 1]++;
      values[place] = from[i];
      if (!from_weights.empty()) weights[place] = from_weights[i];
    }
    return starts;
  }

  /// Large buckets are distributed again, and small ones sorted by insertion.
  void finish(RowList starts) {
    const bool weighted = weights.size() > 0;
    for (Index k = 0; k + 1 < starts.size(); ++k) {
      const Index first = starts[k];
      const Index size = starts[k + 1] - first;
      if (size <= 24 || std::is_sorted(&values[first], &values[first] + size)) continue;
      const VectorXi inner =
          distribute(to_vector({&values[first], size}),
                     to_vector(weighted ? Values(&weights[first], size) : Values()), first);
      finish({inner.data(), inner.size() - 1});
    }
    for (Index i = starts[0] + 1; i < starts[starts.size() - 1]; ++i) {
      for (Index k = i; k > starts[0] && values[k] < values[k - 1]; --k) {
        std::swap(values[k], values[k - 1]);
        if (weighted) std::swap(weights[k], weights[k - 1]);
      }
    }
  }
};

/// The positions of finite values, from the least value up. Equal ones keep their order.
inline VectorXi rising_order(Values values, const Job& job = {}) {
  VectorXd positions = new_vector(values.size());
  for (Index i = 0; i < values.size(); ++i) positions[i] = real(i);
  const SortedValues sorted(values, positions, job);
  auto order = new_vector<VectorXi>(values.size());
  for (Index i = 0; i < values.size(); ++i) order[i] = static_cast<int>(sorted.weights[i]);
  return order;
}

/// The positions of any values, from the greatest down.
inline VectorXi falling_order(VectorXd values) {
  for (double& value : Span<double>(values))
    value = value > -1e300 ? -std::min(value, 1e300) : 1e300;
  return rising_order(values);
}

}  // namespace sdkde::detail
