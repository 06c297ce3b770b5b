#pragma once

#include <concepts>
#include <functional>
#include <vector>

#include "../base/value_sort.hpp"

namespace sdkde::detail {

/// A column's distinct values in rising order, and how many rows hold each.
class Tally {
 public:
  explicit Tally(const SortedValues::Column& column) : rows_(static_cast<double>(column.size())) {
    const SortedValues sorted(column);
    for (const double value : sorted.values) {
      if (entries_.empty() || entries_.back().value != value) entries_.push_back({value, 0});
      ++entries_.back().count;
    }
  }

  /// How many others share a row's value, on average.
  double company() const {
    double sum = 0;
    for (const Entry& entry : entries_) sum += entry.count * (entry.count - 1);
    return sum / rows_;
  }

  /// Rounding leaves equal gaps on both sides of a value. Chance does so for one value in nine.
  bool is_evenly_spaced() const {
    double even = 0;
    double all = 0;
    for (std::size_t i = 1; i + 1 < entries_.size(); ++i) {
      const double weight = std::sqrt(entries_[i].count);
      even += gap(i, std::less()) > 0.8 * gap(i, std::greater()) ? weight : 0;
      all += weight;
    }
    return even >= 0.35 * all;
  }

  double largest_count() const {
    double largest = 0;
    for (const Entry& entry : entries_) largest = std::max(largest, entry.count);
    return largest;
  }

  double least_gap() const {
    double least = infinity;
    for (std::size_t i = 1; i < entries_.size(); ++i)
      least = std::min(least, entries_[i].value - entries_[i - 1].value);
    return least;
  }

  /// The usual distance from a value to its nearest neighbour.
  double step() const {
    VectorXd gaps(std::ssize(entries_));
    VectorXd weights(gaps.size());
    for (Index i = 0; i < gaps.size(); ++i) {
      gaps[i] = gap(to_size(i), std::less());
      weights[i] = std::sqrt(entries_[to_size(i)].count);
    }
    const SortedValues sorted(gaps, weights);
    Index middle = 0;
    for (double half = weights.sum() / 2; (half -= sorted.weights[middle]) > 0;) ++middle;
    return sorted.values[middle];
  }

  /// Values that hold far more rows than those around them: true zeros, or codes for "missing".
  std::vector<double> atoms() const {
    const double nearby = is_evenly_spaced() ? 1.5 * step() : infinity;
    std::vector<double> atoms;
    const double usual = (rows_ - largest_count()) / static_cast<double>(entries_.size() - 1);
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      const auto [value, count] = entries_[i];
      double around = nearby == infinity ? usual : 1;
      for (const std::size_t j : {i - 1, i + 1}) {
        if (j < entries_.size() && std::abs(entries_[j].value - value) < nearby)
          around = std::max(around, entries_[j].count);
      }
      if (count * count > rows_ && count > 8 * around) atoms.push_back(value);
    }
    return atoms;
  }

  /// The width of the middle half of the distinct values.
  double spread() const {
    return entries_[entries_.size() * 3 / 4].value - entries_[(entries_.size() - 1) / 4].value;
  }

 private:
  struct Entry {
    double value;
    double count;
  };

  /// The first, by `order`, of the gaps beside a value.
  template <std::predicate<double, double> Order>
  double gap(std::size_t i, Order order) const {
    const auto after = [&](std::size_t k) { return entries_[k + 1].value - entries_[k].value; };
    return std::min(after(i == 0 ? 0 : i - 1), after(std::min(i, entries_.size() - 2)), order);
  }

  double rows_;
  std::vector<Entry> entries_;
};

}  // namespace sdkde::detail
