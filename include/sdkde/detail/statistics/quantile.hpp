#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "../../sample.hpp"

namespace sdkde::detail {

/// Sorted values and their weights, above a known weight of smaller ones.
struct SortedValues {
  std::vector<std::pair<double, double>> entries;
  double below = 0;

  /// The mean value over the cumulative weights [from, from + 1], if those are all here.
  std::optional<double> mean_from(double from) const {
    constexpr double rounding = 1e-7;
    std::optional<double> first;
    double excess = 0;
    double total = below;
    if (total > from + rounding) return std::nullopt;
    for (const auto& [value, weight] : entries) {
      const double overlap = std::min(total + weight, from + 1) - std::max(total, from);
      total += weight;
      if (overlap > std::min(rounding, weight / 2)) {
        if (!first) first = value;
        excess += overlap * (value - *first);
      }
      if (first && total >= from + 1 - rounding) return *first + excess;
    }
    return std::nullopt;
  }
};

/// A column's quantile: R's type 7, extended to weights by Akinshin (2023). With weights that
/// total Kish's n, it is the mean value over the cumulative weights (n − 1) p to (n − 1) p + 1.
inline double quantile(const Sample& sample, Index column, double p) {
  const auto values = sample.points().col(column);
  const double n = sample.effective_size();
  const auto weight = [&](Index row) { return sample.weighted() ? n * sample.weight(row) : 1; };
  const auto between = [&](double lower, double upper) {
    SortedValues part;
    double below = 0;
    for (Index i = 0; i < values.size(); ++i) {
      below += static_cast<double>(values[i] < lower) * weight(i);
      if (std::max(lower - values[i], values[i] - upper) <= 0)
        part.entries.emplace_back(values[i], weight(i));
    }
    part.below = below;
    std::sort(part.entries.begin(), part.entries.end());
    return part;
  };

  // A subsample brackets the answer, so that few values need sorting (Floyd and Rivest, 1975).
  constexpr Index picks = 8192;
  if (sample.size() > 2 * picks) {
    const VectorXi rows = some_rows(sample.size(), picks);
    SortedValues few;
    double total = 0;
    for (const int row : rows) total += weight(row);
    for (const int row : rows) few.entries.emplace_back(values[row], weight(row) / total * picks);
    std::sort(few.entries.begin(), few.entries.end());
    const double spread =
        2 + 3.5 * std::sqrt(p * (1 - p) * picks * static_cast<double>(sample.size()) / n);
    const double lower = few.mean_from(p * picks - spread).value_or(-infinity);
    const double upper = few.mean_from(p * picks + spread).value_or(infinity);
    if (const auto found = between(lower, upper).mean_from((n - 1) * p)) return *found;
  }
  return between(-infinity, infinity).mean_from((n - 1) * p).value_or(sample.upper()[column]);
}

}  // namespace sdkde::detail
