#include "checks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string_view>

#include "error.hpp"
#include "output_file.hpp"

namespace estimate {
namespace {

constexpr double most_grid_points = 2e7;
constexpr Eigen::Index most_drawn_values = 20'000'000;

struct Destination {
  std::string_view flag;
  std::filesystem::path path;
};

}  // namespace

void check_paths(const Flags& flags) {
  const std::array results{Destination{"--output", flags.output}, Destination{"--plot", flags.plot},
                           Destination{"--save", flags.save}};
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto& [flag, path] = results[i];
    for (const auto& input : {flags.input, flags.at, flags.load}) {
      if (!same_file(path, input == "-" ? "/dev/stdin" : input)) continue;
      throw Error(fmt::format("{} is an input. Choose another {}.", path.string(), flag));
    }
    for (const Destination& earlier : std::span(results).first(i)) {
      if (!same_file(path, earlier.path)) continue;
      throw Error(
          fmt::format("{} is the file of both {} and {}", path.string(), earlier.flag, flag));
    }
  }
}

void check_dimension(const Flags& flags, Eigen::Index columns) {
  if (flags.plot_required && columns > 2) {
    throw Error(fmt::format("a plot shows one or two columns, not {}: see --columns", columns));
  }
  if (const auto given = std::ssize(flags.fit.bandwidth); given > 1 && given != columns) {
    throw Error(fmt::format("--bandwidth has {} values for {} column(s)", given, columns));
  }
  if (const auto given = std::ssize(flags.labels); given > 0 && given != columns) {
    throw Error(fmt::format("--labels has {} values for {} column(s)", given, columns));
  }
  if (flags.grid && (*flags.grid < 2 || std::pow(*flags.grid, columns) > most_grid_points)) {
    throw Error(
        fmt::format("--grid {0} asks for {0}^{1} points. A grid takes at least 2 on each axis "
                    "and at most {2:.0f} in all.",
                    *flags.grid, columns, most_grid_points));
  }
  if (flags.draws && (*flags.draws < 1 || *flags.draws > most_drawn_values / columns)) {
    throw Error(fmt::format("--draws is {}. With {} column(s) it takes from 1 to {}.", *flags.draws,
                            columns, most_drawn_values / columns));
  }
}

void check_continuity(const Flags& flags, const Table& table) {
  const auto discrete = std::ranges::find_if(table.extents, &Extent::is_discrete);
  if (discrete == table.extents.end()) return;
  const auto refuse = [&](std::string_view flag, std::string_view advice) {
    fail("{} needs continuous columns, and {} is discrete. {}", flag,
         quote(table.names.begin()[discrete - table.extents.begin()]), advice);
  };
  if (flags.grid) refuse("--grid", "Evaluate at the rows of a file, or use --draws.");
  if (flags.clusters) refuse("--clusters", "Fit the other --columns.");
  if (flags.plot_required) refuse("--plot", "Fit the other --columns.");
  if (!flags.fit.bandwidth.empty()) refuse("--bandwidth", "Leave the flag out.");
}

}  // namespace estimate
