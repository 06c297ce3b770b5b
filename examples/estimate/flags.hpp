// The command line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "dialect.hpp"
#include "extent.hpp"

namespace estimate {

struct FitFlags {
  std::vector<double> bandwidth;  ///< none, one for all columns, or one for each
  std::optional<double> tolerance;
  std::optional<int> threads;
};

struct Flags {
  std::filesystem::path input;  ///< may be empty with `load`
  Dialect dialect;
  std::vector<std::string> columns;
  std::optional<std::string> weights;
  std::vector<ColumnExtent> extents;

  FitFlags fit;
  bool held_out = true;
  std::filesystem::path save;  ///< empty to keep no estimate
  std::filesystem::path load;  ///< empty to fit one

  std::filesystem::path at;  ///< empty without a file of points
  Dialect at_dialect;
  std::optional<std::ptrdiff_t> grid;  ///< points on each axis
  std::optional<std::ptrdiff_t> draws;
  std::uint32_t seed = 0;
  bool outliers = false;
  bool clusters = false;
  bool band = false;
  std::vector<double> contours;  ///< the masses of credible regions, rising

  std::filesystem::path output;  ///< empty for standard output
  std::filesystem::path plot;    ///< empty for no plot
  bool plot_required = false;
  std::vector<std::string> labels;  ///< for the axes, or none
};

/// The flags, or the exit status once the help or a mistake has been printed.
std::variant<Flags, int> parse_flags(int argc, const char* const* argv);

}  // namespace estimate
