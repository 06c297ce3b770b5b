#pragma once

#include <array>

#include "basics.hpp"

namespace sdkde::detail {

/// Σ cₖ xᵏ, held without allocation.
struct Polynomial {
  static constexpr std::size_t capacity = 24;

  std::array<double, capacity> coefficients{};
  std::size_t size = 0;

  double operator()(double x) const {
    double sum = 0;
    for (std::size_t k = size; k-- > 0;) sum = sum * x + coefficients[k];
    return sum;
  }

  /// p(origin + scale · x), by repeated synthetic division.
  Polynomial about(double origin, double scale) const {
    Polynomial moved = *this;
    double power = 1;
    for (std::size_t done = 0; done < size; ++done, power *= scale) {
      for (std::size_t k = size - 1; k > done; --k)
        moved.coefficients[k - 1] += origin * moved.coefficients[k];
      moved.coefficients[done] *= power;
    }
    return moved;
  }

  bool is_even() const {
    for (std::size_t k = 1; k < size; k += 2) {
      if (coefficients[k] != 0) return false;
    }
    return true;
  }

  /// An even polynomial as one in x².
  Polynomial in_squares() const {
    Polynomial half{{}, (size + 1) / 2};
    for (std::size_t k = 0; k < half.size; ++k) half.coefficients[k] = coefficients[2 * k];
    return half;
  }
};

}  // namespace sdkde::detail
