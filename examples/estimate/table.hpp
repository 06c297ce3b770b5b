// Columns of numbers and labels from a CSV file.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dialect.hpp"
#include "extent.hpp"

namespace estimate {

struct Table {
  std::vector<std::string> names;
  Eigen::MatrixXd values;       ///< the complete rows
  Eigen::VectorXd weights;      ///< one for each complete row, or none
  std::vector<Extent> extents;  ///< one for each column

  std::vector<bool> complete;      ///< for each row of the file, whether it is in `values`
  std::vector<std::size_t> lines;  ///< where each complete row starts in the file
  std::vector<std::string> notes;  ///< what was assumed or left out
  bool has_header = true;
};

/// The given columns or, if there are none, each named column that has a number in it or is
/// categorical.
Table read_sample(const std::filesystem::path& path, const Dialect& dialect,
                  const std::vector<std::string>& columns,
                  const std::optional<std::string>& weights,
                  const std::vector<ColumnExtent>& extents);

/// The sample's columns from another file: by name if both have a header, and otherwise in order.
Table read_points(const std::filesystem::path& path, const Dialect& dialect, const Table& sample);

/// Points for a saved estimate with these extents: the given columns, or else the file's, in order.
Table read_points(const std::filesystem::path& path, const Dialect& dialect,
                  const std::vector<std::string>& columns, std::span<const Extent> fitted);

}  // namespace estimate
