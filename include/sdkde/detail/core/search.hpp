// Minimisation without derivatives.
#pragma once

#include <algorithm>

#include "function_ref.hpp"
#include "small.hpp"

namespace sdkde::detail {

/// The least of f near x, over x's first `size` coordinates and to within `precision`. It is a
/// pattern search: steps along each axis halve when none helps, and a parabola refines the last.
inline Vector3 descend(FunctionRef<double(const Vector3&)> f, Vector3 x, Index size, double step,
                       double precision) {
  constexpr int most_moves = 60;
  double least = f(x);
  for (int moves = 0; moves < most_moves;) {
    bool moved = false;
    Vector3 vertex = x;
    for (Index j = 0; j < size; ++j) {
      Vector3 offset;
      offset[j] = step;
      const double up = f(x + offset);
      const double down = up < least ? infinity : f(x - offset);
      if (std::min(up, down) < least) {
        x[j] += up < least ? step : -step;
        least = std::min(up, down);
        moved = true;
      } else if (const double curvature = up + down - 2 * least;
                 curvature > 0 && curvature < infinity) {
        vertex[j] += step * (down - up) / (2 * curvature);
      }
    }
    if (!moved && step <= precision) return vertex;
    moves += moved ? 1 : 0;
    step /= moved ? 1 : 2;
  }
  return x;
}

/// The least of f on [lower, upper]: a scan, so that no local minimum traps it, then a descent.
inline double minimise(FunctionRef<double(double)> f, double lower, double upper, double step,
                       double precision) {
  double best = upper;
  double least = infinity;
  for (int i = 0; upper - i * step >= lower; ++i) {
    if (const double value = f(upper - i * step); value < least) {
      least = value;
      best = upper - i * step;
    }
  }
  const auto inside = [&](const Vector3& x) {
    return x[0] == best ? least : x[0] < lower || x[0] > upper ? infinity : f(x[0]);
  };
  return descend(inside, {best}, 1, step / 2, precision)[0];
}

}  // namespace sdkde::detail
