// Where a column's values can lie.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace estimate {

struct Extent {
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
  bool periodic = false;
  bool integer = false;
  bool categorical = false;
  std::optional<double> point_mass{};
  std::vector<std::string> labels{};  ///< of the categories; a value is an index into them

  bool contains(double x) const {
    return periodic || point_mass == x || (x >= lower && x <= upper);
  }
  bool has_ends() const { return lower > Extent{}.lower || upper < Extent{}.upper; }
  bool is_discrete() const { return integer || categorical || point_mass; }
};

inline bool any_discrete(std::span<const Extent> extents) {
  return std::ranges::any_of(extents, &Extent::is_discrete);
}

/// What one flag, such as --bounds or --integer, says of a column.
struct ColumnExtent {
  std::string flag;
  std::string column;
  Extent extent;
};

}  // namespace estimate
