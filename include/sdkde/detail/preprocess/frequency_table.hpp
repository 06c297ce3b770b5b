#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "../core/small.hpp"
#include "../core/sort.hpp"
#include "../tuning.hpp"

namespace sdkde::detail {

/// Distinct values in rising order, and how many rows hold each.
SDKDE_ON_DEMAND class FrequencyTable {
 public:
  std::vector<double> values;
  std::vector<double> counts;

  FrequencyTable() = default;

  static FrequencyTable of_sorted(Values sorted) {
    FrequencyTable table;
    for (const double value : sorted) {
      if (table.values.empty() || table.values.back() != value) table.add(value, 0);
      ++table.counts.back();
    }
    return table;
  }

  static FrequencyTable of(Values column) { return of_sorted(SortedValues(column).values); }

  void add(double value, double count) {
    values.push_back(value);
    counts.push_back(count);
  }

  std::size_t size() const { return values.size(); }

  /// How many other rows share a row's value, on average.
  double mean_tie_count() const { return dot(counts, counts) / sum(counts) - 1; }

  /// From value i to the nearer of its neighbours.
  double nearest_gap(std::size_t i) const {
    return std::min(i > 0 ? values[i] - values[i - 1] : infinity,
                    i + 1 < size() ? values[i + 1] - values[i] : infinity);
  }

  /// The step below value i and the step above. They differ where the rounding changes, as it does
  /// at
  /// each power of ten when figures are significant. A lone gap is a hole, and no step.
  Vector2 steps_beside(std::size_t i) const {
    const auto gap = [&](std::size_t upper) { return values[upper] - values[upper - 1]; };
    const auto step = [&](double near, double far) {
      return std::abs(near - far) < 0.01 * near ? near : nearest_gap(i);
    };
    return {i >= 2 ? step(gap(i), gap(i - 1)) : nearest_gap(i),
            i + 2 < size() ? step(gap(i + 1), gap(i + 2)) : nearest_gap(i)};
  }

  /// Rounding leaves equal gaps on both sides of a value. Chance does so for one value in nine.
  bool is_evenly_spaced() const {
    double even = 0;
    double all = 0;
    for (std::size_t i = 1; i + 1 < size(); ++i) {
      const double weight = std::sqrt(counts[i]);
      even += nearest_gap(i) > 0.444 * (values[i + 1] - values[i - 1]) ? weight : 0;
      all += weight;
    }
    return even >= tuning::least_evenly_spaced * all;
  }

  /// The usual distance from a value to its nearest neighbour.
  double step() const {
    VectorXd gaps(std::ssize(values));
    VectorXd weights(gaps.size());
    for (Index i = 0; i < gaps.size(); ++i) {
      gaps[i] = std::min(nearest_gap(to_size(i)), 1e300);
      weights[i] = std::sqrt(counts[to_size(i)]);
    }
    return SortedValues(gaps, weights).quantile(0.5);
  }

  /// The width of the middle half of the distinct values.
  double spread() const { return values[size() * 3 / 4] - values[(size() - 1) / 4]; }
};

/// Whether the ties are just those that rounding to many digits leaves by chance, as in any large
/// sample that has been printed or held in float. Two narrow ranges are read in full.
SDKDE_ON_DEMAND bool is_finely_rounded(Values column) {
  const Index n = column.size();
  if (n < 1 << 16) return false;
  const Index picks = std::lround(20 * std::sqrt(n));
  const VectorXd few = SortedValues(take(column, some_rows(n, picks))).values;
  double ties = 0;
  for (const Index first : {picks * 3 / 10, picks * 8 / 10}) {
    const double lower = few[first];
    const double upper = few[first + divide_up(2048 * picks, n) + 8];
    if (lower == upper) return false;
    std::vector<double> inside;
    for (const double value : column) {
      if (std::max(lower - value, value - upper) <= 0) inside.push_back(value);
    }
    const auto range = FrequencyTable<>::of(inside);
    double least_gap = infinity;
    for (std::size_t i = 0; i < range.size(); ++i)
      least_gap = std::min(least_gap, range.nearest_gap(i));
    const double cells = (upper - lower) / least_gap + 1;
    const double by_chance = real(std::ssize(inside)) / cells;
    if (cells < 16 || range.mean_tie_count() > 1.1 * by_chance + tuning::least_tie_count / 2)
      return false;
    ties = std::max(ties, by_chance);
  }
  // No value elsewhere may stand out.
  return largest(FrequencyTable<>::of_sorted(few).counts) <= 8 + 2.5 * ties * real(picks) / real(n);
}

/// Whether a column has ties that matter, judged without sorting all of it: from a subsample, and
/// from adjacent rows, which a subsample would part.
SDKDE_ON_DEMAND bool looks_tied(Values column) {
  const double n = real(column.size());
  const VectorXi rows =
      some_rows(column.size(), std::max<Index>(1024, std::lround(5 * std::sqrt(n))));
  const double picks = real(rows.size());
  double adjacent = 0;
  for (const int row : RowList(rows)) adjacent += row > 0 && column[row] == column[row - 1] ? 2 : 0;
  if (adjacent / picks >= tuning::least_tie_count) return true;
  return FrequencyTable<>::of(take(column, rows)).mean_tie_count() * n / picks >=
             tuning::least_tie_count &&
         !is_finely_rounded(column);
}

}  // namespace sdkde::detail
