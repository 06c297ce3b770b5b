#pragma once

#include <algorithm>

#include "../../engine.hpp"

namespace sdkde::detail {

/// Whether the request is for the values on a grid in up to three dimensions. Far from the origin,
/// a grid's points are too coarsely rounded to count as evenly spaced.
inline bool is_even_grid(const Sources& sources, const Request& request) {
  const Grid* grid = request.grid;
  if (!grid || request.goal != Goal::sum || grid->dimension() > 3) return false;
  const VectorXd widths = sources.bandwidth.widths();
  for (Index j = 0; j < widths.size(); ++j) {
    const double farthest = std::max(-grid->lower()[j], grid->upper()[j]);
    if (!(sources.rounding * farthest / widths[j] < sources.tolerance / 8)) return false;
  }
  return true;
}

}  // namespace sdkde::detail
