#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "../../sample.hpp"
#include "../core/sort.hpp"

namespace sdkde::detail {

/// Quantiles of one column: R's type 7, extended to weights by Akinshin (2023). With weights that
/// total Kish's n, each is the mean value over the cumulative weights (n − 1) p to (n − 1) p + 1.
class Quantiles {
 public:
  Quantiles(const Sample& sample, Index column)
      : sample_(sample),
        column_(column),
        few_(sorted(some_rows(sample.size(), sample.size() > 2 * picks ? picks : 2 * picks))) {}

  /// A subsample brackets the answer, so that few values need sorting (Floyd and Rivest, 1975).
  double operator()(double p) const {
    const double greatest = sample_.upper()[column_];
    if (few_.values.size() == sample_.size()) return mean_from(few_, (n() - 1) * p, greatest);
    const double total = sample_.weighted() ? sum(few_.weights) : picks;
    const double spread =
        (2 + 3.5 * std::sqrt(p * (1 - p) * picks * real(sample_.size()) / n())) / picks;
    const double found = within(mean_from(few_, total * (p - spread), -infinity),
                                mean_from(few_, total * (p + spread), infinity), p, infinity);
    return found < infinity ? found : within(-infinity, infinity, p, greatest);
  }

  double interquartile_range() const { return (*this)(0.75) - (*this)(0.25); }

 private:
  static constexpr Index picks = 4096;

  double n() const { return sample_.weighted() ? sample_.effective_size() : real(sample_.size()); }

  /// The mean value over the cumulative weights [from, from + 1], or `otherwise` if some are
  /// missing.
  static double mean_from(const SortedValues& sorted, double from, double otherwise) {
    constexpr double rounding = 1e-7;
    if (from < -rounding) return otherwise;
    Index first = -1;
    double excess = 0;
    double total = 0;
    for (Index i = 0; i < sorted.values.size(); ++i) {
      const double weight = sorted.weight(i);
      const double overlap = std::min(total + weight, from + 1) - std::max(total, from);
      total += weight;
      if (overlap > std::min(rounding, weight / 2)) {
        if (first < 0) first = i;
        excess += overlap * (sorted.values[i] - sorted.values[first]);
      }
      if (first >= 0 && total >= from + 1 - rounding) return sorted.values[first] + excess;
    }
    return otherwise;
  }

  SortedValues sorted(RowList rows) const {
    VectorXd weights = take(sample_.unequal_weights(), sample_.weighted() ? rows : RowList());
    scale(weights, n());
    return SortedValues(take(sample_.column(column_), rows), weights);
  }

  /// The quantile if it lies between these values, and else `otherwise`.
  double within(double lower, double upper, double p, double otherwise) const {
    const Values x = sample_.column(column_);
    std::vector<int> inside;
    Index count_below = 0;
    std::array<int, 1024> kept{};
    for (Index first = 0; first < x.size(); first += std::ssize(kept)) {  // without branches
      std::size_t count = 0;
      for (Index i = first, end = std::min(x.size(), first + std::ssize(kept)); i < end; ++i) {
        const bool is_below = x[i] < lower;
        count_below += is_below ? 1 : 0;
        kept[count] = static_cast<int>(i);
        count += static_cast<std::size_t>((x[i] <= upper) != is_below);
      }
      for (std::size_t k = 0; k < count; ++k) inside.push_back(kept[k]);
    }
    double below = sample_.weighted() ? 0 : real(count_below);
    for (Index i = 0; sample_.weighted() && i < x.size(); ++i)
      below += static_cast<double>(x[i] < lower) * n() * sample_.weight(i);
    return mean_from(sorted(inside), (n() - 1) * p - below, otherwise);
  }

  const Sample& sample_;
  Index column_;
  SortedValues few_;  // all the rows of a small sample
};

}  // namespace sdkde::detail
