#pragma once

#include "basics.hpp"
#include "function_ref.hpp"

namespace sdkde::detail {

/// log ∫ exp(f(t)) dt over the real line, for an f with one peak in [−40, 40]; infinite if the
/// integrand does not die out. The trapezoid rule converges geometrically on smooth integrands,
/// and t = peak + sinh(u) / 16 resolves a narrow peak and a long tail together.
inline double log_integral(FunctionRef<double(double)> f) {
  double peak = 0;
  double top = f(peak);
  for (const double step : {1.0, 1.0 / 40}) {
    const double centre = peak;
    for (int i = -40; i <= 40; ++i) {
      if (const double value = f(centre + i * step); value > top) {
        top = value;
        peak = centre + i * step;
      }
    }
  }
  const auto term = [&](double u) {
    return std::exp(f(peak + std::sinh(u) / 16) - top) * std::cosh(u);
  };
  constexpr double edge = 8;
  if (term(edge) + term(-edge) > 1e-9) return infinity;

  double mean = 0;  // of the terms so far
  for (int count = 1; count <= 1 << 16; count *= 2) {
    double sum = 0;
    for (int i = 0; i < count; ++i) sum += term(edge * ((2.0 * i + 1) / count - 1));
    const double change = (sum / count - mean) / 2;
    mean += change;
    if (count >= 64 && std::abs(change) < 1e-13 * mean) break;
  }
  return top + std::log(mean * 2 * edge / 16);
}

}  // namespace sdkde::detail
