// Whether a column has ties that matter, judged without sorting all of it.
#pragma once

#include "tally.hpp"

namespace sdkde::detail {

/// Fewer ties than this move no selector.
inline constexpr double least_company = 0.25;

/// Whether the ties are just those that rounding to many digits leaves by chance, as in any large
/// sample that has been printed or held in float. Two narrow ranges are read in full.
inline bool is_finely_rounded(const SortedValues::Column& column) {
  const Index n = column.size();
  if (n < 1 << 16) return false;
  const Index picks = std::lround(20 * std::sqrt(n));
  const VectorXd few = SortedValues(take_rows(column, some_rows(n, picks)).col(0)).values;
  double company = 0;
  for (const Index first : {picks * 3 / 10, picks * 8 / 10}) {
    const double lower = few[first];
    const double upper = few[first + divide_up(2048 * picks, n) + 8];
    if (lower == upper) return false;
    std::vector<double> inside;
    for (const double value : column) {
      if (std::max(lower - value, value - upper) <= 0) inside.push_back(value);
    }
    const Tally range(VectorXd::Map(inside.data(), std::ssize(inside)));
    const double cells = (upper - lower) / range.least_gap() + 1;
    const double by_chance = static_cast<double>(inside.size()) / cells;
    if (cells < 16 || range.company() > 1.1 * by_chance + least_company / 2) return false;
    company = std::max(company, by_chance);
  }
  // No value elsewhere may stand out.
  return Tally(few).largest_count() <=
         8 + 2.5 * company * static_cast<double>(picks) / static_cast<double>(n);
}

/// From a subsample, and from adjacent rows, which a subsample would part.
inline bool looks_tied(const SortedValues::Column& column) {
  const auto n = static_cast<double>(column.size());
  const VectorXi rows =
      some_rows(column.size(), std::max<Index>(1024, std::lround(5 * std::sqrt(n))));
  const auto picks = static_cast<double>(rows.size());
  double adjacent = 0;
  for (const int row : rows) adjacent += row > 0 && column[row] == column[row - 1] ? 2 : 0;
  if (adjacent / picks >= least_company) return true;
  return Tally(take_rows(column, rows).col(0)).company() * n / picks >= least_company &&
         !is_finely_rounded(column);
}

}  // namespace sdkde::detail
