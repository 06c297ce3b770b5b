#pragma once

#include <array>
#include <optional>

#include "../../sample.hpp"
#include "../base/value_sort.hpp"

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
    const double n = sample_.effective_size();
    const double greatest = sample_.upper()[column_];
    if (few_.values.size() == sample_.size())
      return mean_from(few_, (n - 1) * p).value_or(greatest);
    const double total = sample_.weighted() ? few_.weights.sum() : picks;
    const double spread =
        (2 + 3.5 * std::sqrt(p * (1 - p) * picks * static_cast<double>(sample_.size()) / n)) /
        picks;
    if (const auto found = within(mean_from(few_, total * (p - spread)).value_or(-infinity),
                                  mean_from(few_, total * (p + spread)).value_or(infinity), p))
      return *found;
    return within(-infinity, infinity, p).value_or(greatest);
  }

  double interquartile_range() const { return (*this)(0.75) - (*this)(0.25); }

 private:
  static constexpr Index picks = 4096;

  /// The mean value over the cumulative weights [from, from + 1], if those are all here.
  static std::optional<double> mean_from(const SortedValues& sorted, double from) {
    constexpr double rounding = 1e-7;
    if (from < -rounding) return std::nullopt;
    std::optional<double> first;
    double excess = 0;
    double total = 0;
    for (Index i = 0; i < sorted.values.size(); ++i) {
      const double weight = sorted.weight(i);
      const double overlap = std::min(total + weight, from + 1) - std::max(total, from);
      total += weight;
      if (overlap > std::min(rounding, weight / 2)) {
        if (!first) first = sorted.values[i];
        excess += overlap * (sorted.values[i] - *first);
      }
      if (first && total >= from + 1 - rounding) return *first + excess;
    }
    return std::nullopt;
  }

  SortedValues sorted(const VectorXi& rows) const {
    VectorXd weights(sample_.weighted() ? rows.size() : 0);
    for (Index i = 0; i < weights.size(); ++i)
      weights[i] = sample_.effective_size() * sample_.weight(rows[i]);
    return SortedValues(take_rows(sample_.points().col(column_), rows).col(0), weights);
  }

  /// The quantile, if it lies between these values.
  std::optional<double> within(double lower, double upper, double p) const {
    const double* const x = sample_.points().col(column_).data();
    const Index size = sample_.size();
    std::vector<int> inside;
    Index count_below = 0;
    std::array<int, 1024> kept{};
    for (Index first = 0; first < size; first += std::ssize(kept)) {  // without branches
      std::size_t count = 0;
      for (Index i = first, end = std::min(size, first + std::ssize(kept)); i < end; ++i) {
        const bool is_below = x[i] < lower;
        count_below += is_below ? 1 : 0;
        kept[count] = static_cast<int>(i);
        count += static_cast<std::size_t>((x[i] <= upper) != is_below);
      }
      inside.insert(inside.end(), kept.data(), kept.data() + count);
    }
    const double n = sample_.effective_size();
    double below = sample_.weighted() ? 0 : static_cast<double>(count_below);
    for (Index i = 0; sample_.weighted() && i < size; ++i)
      below += static_cast<double>(x[i] < lower) * n * sample_.weight(i);
    return mean_from(sorted(as_rows(inside)), (n - 1) * p - below);
  }

  const Sample& sample_;
  Index column_;
  SortedValues few_;  // all the rows of a small sample
};

}  // namespace sdkde::detail
