// The standard normal distribution.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "basics.hpp"

namespace sdkde::detail {

inline double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

/// Its inverse, for 0 < p < 1. It starts from the approximation 26.2.22 of Abramowitz and Stegun,
/// which is right to 0.003, and one step of Halley's method brings that to about 10⁻⁷.
inline double normal_quantile(double p) {
  const double tail = std::min(p, 1 - p);
  const double t = std::sqrt(-2 * std::log(tail));
  const double z = (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t)) - t;
  const double step = (normal_cdf(z) - tail) * std::exp((z * z + log_two_pi) / 2);
  return std::copysign(z - step / (1 + z * step / 2), p - 0.5);
}

}  // namespace sdkde::detail
