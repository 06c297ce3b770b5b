// Tied values look like spikes of infinite height, and drive any data-driven bandwidth to zero. So
// they are spread out again over the interval that they stand for.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "../../sample.hpp"
#include "frequency_table.hpp"

namespace sdkde::detail {

/// One column's ties. Each tied value gets triangular noise that reaches its neighbour, so the
/// density of the result interpolates the frequencies linearly. Where a value is far commoner than
/// its neighbours it is a heap, and the excess is treated again, among the heaps alone. That undoes
/// rounding to several steps at once. Heaps that are not evenly spaced are true point masses.
SDKDE_ON_DEMAND class ColumnTies {
 public:
  /// A point mass is spread over this share of the column's usual spread.
  ColumnTies(Values column, const Axis& axis, double point_mass_width)
      : axis_(axis),
        point_mass_width_(point_mass_width),
        order_(rising_order(column)),
        table_(FrequencyTable<>::of_sorted(take(column, order_))) {
    is_rounded_ =
        real(std::ssize(table_.values)) < tuning::least_distinct_rows || table_.is_evenly_spaced();
  }

  /// False where the ties are likelier to come from repeated rows.
  bool is_rounded() const { return is_rounded_; }
  double step() const { return table_.step(); }
  /// The commonest value that `spread` took for a point mass, or NaN.
  double point_mass() const { return point_mass_; }

  /// Adds the noise. If the rows are repeats, only point masses are spread.
  void spread(Span<double> column, std::int64_t seed, bool are_repeats) {
    if (table_.size() < 2) return;
    column_ = column;
    seed_ = seed;
    FrequencyTable<> level = table_;
    std::vector<double> ends = table_.counts;  // of each value's rows in `order_`
    for (std::size_t i = 1; i < ends.size(); ++i) ends[i] += ends[i - 1];
    const double widest = table_.spread();
    for (bool is_first = true; level.size() > 0; is_first = false) {
      if (!is_first && (are_repeats || level.size() < 4 || !level.is_evenly_spaced()))
        return spread_point_masses(level, ends);
      FrequencyTable<> heaps;
      std::vector<double> heap_ends;
      for (std::size_t i = 0; i < level.size(); ++i) {
        const double excess = are_repeats ? excess_over_repeats(i) : excess_of(level, i);
        if (excess > 0) {
          heaps.add(level.values[i], excess);
          heap_ends.push_back(ends[i]);
        }
        if (are_repeats || (is_first && level.counts[i] == 1)) continue;
        const Vector2 width = level.steps_beside(i).min(Vector2::all(widest));
        const double inwards = is_first && excess == 0 ? excess_on_bound(i) : 0;
        add_noise(ends[i] - level.counts[i], ends[i] - excess - inwards, width);
        add_noise(ends[i] - inwards, ends[i], width.max(Vector2::all(widest / 4)));
      }
      level = std::move(heaps);
      ends = std::move(heap_ends);
    }
  }

 private:
  /// A heap exceeds both neighbours by more than a smooth density and Poisson noise would.
  static double excess_of(const FrequencyTable<>& table, std::size_t i) {
    const double below = table.counts[i > 0 ? i - 1 : i + 1];
    const double above = table.counts[i + 1 < table.size() ? i + 1 : i - 1];
    const double most = std::max(below, above);
    const bool is_heap = table.counts[i] > tuning::heap_ratio * most + 3 * std::sqrt(most) + 1;
    return is_heap ? table.counts[i] - std::round((below + above) / 2) : 0;
  }

  /// Among repeated rows, a point mass has over √n rows and far more than the usual number.
  double excess_over_repeats(std::size_t i) const {
    const double rows = real(column_.size());
    const double count = table_.counts[i];
    const bool stands_out =
        count > tuning::point_mass_ratio * (rows - count) / real(std::ssize(table_.values) - 1);
    return count * count > rows && stands_out ? count : 0;
  }

  /// A value on a bound has half a cell, so more than half its neighbour's rows would be a spike.
  double excess_on_bound(std::size_t i) const {
    if (!axis_.is_bounded() ||
        (table_.values[i] != axis_.lower() && table_.values[i] != axis_.upper()))
      return 0;
    return std::max(0.0, table_.counts[i] - std::round(table_.counts[i == 0 ? 1 : i - 1] / 2));
  }

  void spread_point_masses(const FrequencyTable<>& heaps, const std::vector<double>& ends) {
    const double narrow = point_mass_width_ * table_.spread();
    const double width = is_rounded_ ? std::max(step(), narrow) : narrow;
    for (std::size_t i = 0; i < heaps.size(); ++i)
      add_noise(ends[i] - heaps.counts[i], ends[i], Vector2::all(width));
    const std::size_t top = to_size(arg_max(heaps.counts));
    if (square(heaps.counts[top]) > real(column_.size())) point_mass_ = heaps.values[top];
  }

  /// The noise depends on the value's rank and count, and on the row's turn among its ties, so that
  /// dropping a row changes little else.
  void add_noise(double from, double to, const Vector2& width) {
    if (from >= to) return;
    const double value = column_[order_[static_cast<Index>(from)]];
    const Index rank =
        std::lower_bound(table_.values.begin(), table_.values.end(), value) - table_.values.begin();
    auto key = static_cast<std::int64_t>(
        0x1p62 * hashed_uniform(seed_ + 65536 * rank + static_cast<Index>(to - from) % 65536));
    for (auto place = static_cast<Index>(from); real(place) < to; ++place, key += 2) {
      const double reach =
          hashed_uniform(key) * (width[0] + width[1]) < width[0] ? -width[0] : width[1];
      column_[order_[place]] = axis_.fold(value + reach * (1 - std::sqrt(hashed_uniform(key + 1))));
    }
  }

  Axis axis_;
  double point_mass_width_;
  VectorXi order_;
  FrequencyTable<> table_;
  bool is_rounded_;
  double point_mass_ = std::numeric_limits<double>::quiet_NaN();
  Span<double> column_;
  std::int64_t seed_ = 0;
};

/// A sample with its ties spread out.
struct Jittered {
  Sample sample;
  VectorXd steps;         ///< to which each column is rounded, or 0
  VectorXd point_masses;  ///< each column's commonest one, or NaN
  bool has_ties = false;
  bool has_repeats = false;  ///< the ties that remain are whole repeated rows

  bool has_point_mass() const {
    const Values values = point_masses;
    return std::any_of(values.begin(), values.end(),
                       [](double value) { return !std::isnan(value); });
  }
};

SDKDE_ON_DEMAND Jittered jittered(const Sample& sample, double point_mass_width) {
  const Index d = sample.dimension();
  Jittered result{sample, filled(d, 0), filled(d, std::numeric_limits<double>::quiet_NaN())};
  std::vector<int> tied;
  for (int j = 0; j < d; ++j) {
    if (looks_tied(sample.column(j))) tied.push_back(j);
  }
  if (tied.empty()) return result;

  std::vector<ColumnTies<>> columns;
  columns.reserve(tied.size());
  for (const int j : tied) columns.emplace_back(sample.column(j), sample.axis(j), point_mass_width);
  result.has_ties = true;
  result.has_repeats =
      std::ssize(tied) == d && std::none_of(columns.begin(), columns.end(),
                                            [](const auto& ties) { return ties.is_rounded(); });
  MatrixXd points = copy_of(sample.points());
  for (std::size_t k = 0; k < tied.size(); ++k) {
    columns[k].spread(column(points, tied[k]), std::int64_t{tied[k]} << 47, result.has_repeats);
    result.steps[tied[k]] = columns[k].is_rounded() ? columns[k].step() : 0;
    result.point_masses[tied[k]] = columns[k].point_mass();
  }
  result.sample = sample.moved_to(std::move(points)).with_support(sample.support());
  return result;
}

}  // namespace sdkde::detail
