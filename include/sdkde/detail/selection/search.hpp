#pragma once

#include <functional>

#include "../base/basics.hpp"

namespace sdkde::detail {

/// The least of f near x, to within `precision`, by a pattern search: steps along each axis that
/// halve when none of them helps, and a parabola through the last.
inline VectorXd descend(const std::function<double(const VectorXd&)>& f, VectorXd x, double step,
                        double precision) {
  double least = f(x);
  for (int moves = 0; moves < 60;) {
    bool moved = false;
    VectorXd vertex = x;
    for (Index j = 0; j < x.size(); ++j) {
      const VectorXd offset = step * VectorXd::Unit(x.size(), j);
      const double up = f(x + offset);
      const double down = up < least ? infinity : f(x - offset);
      if (std::min(up, down) < least) {
        x += up < least ? offset : VectorXd(-offset);
        least = std::min(up, down);
        moved = true;
      } else if (const double bend = up + down - 2 * least; bend > 0 && bend < infinity) {
        vertex[j] += step * (down - up) / (2 * bend);
      }
    }
    if (!moved && step <= precision) return vertex;
    moves += moved ? 1 : 0;
    step /= moved ? 1 : 2;
  }
  return x;
}

/// The least of f on [lower, upper]: a scan, so that no local minimum traps it, then a descent.
inline double minimise(const std::function<double(double)>& f, double lower, double upper,
                       double step, double precision) {
  double best = upper;
  double least = infinity;
  for (int i = 0; upper - i * step >= lower; ++i) {
    if (const double value = f(upper - i * step); value < least) {
      least = value;
      best = upper - i * step;
    }
  }
  const auto inside = [&](const VectorXd& x) {
    return x[0] == best ? least : x[0] < lower || x[0] > upper ? infinity : f(x[0]);
  };
  return descend(inside, VectorXd::Constant(1, best), step / 2, precision)[0];
}

}  // namespace sdkde::detail
