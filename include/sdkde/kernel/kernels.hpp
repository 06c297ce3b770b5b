// The built-in kernels. Each states only its shape; see `Kernel`.
#pragma once

#include <array>

#include "../detail/core/basics.hpp"

namespace sdkde {
namespace detail {

/// log Γ(k / 2) for whole k ≥ 1. std::lgamma writes to a global, so threads cannot share it.
inline double log_gamma_of_half(Index k) {
  double sum = k % 2 == 1 ? std::log(pi) / 2 : 0;
  for (Index j = k - 2; j > 0; j -= 2) sum += std::log(static_cast<double>(j) / 2);
  return sum;
}

/// (1 − rᵃ)ᵇ for r < 1.
template <int A, int B>
requires(A > 0 && B >= 0) struct PowerKernel {
  static constexpr double radius = 1;
  static constexpr auto polynomial = [] {
    std::array<double, A * B + 1> terms{1};
    for (std::size_t j = 1; j <= B; ++j)
      terms[A * j] = -terms[A * (j - 1)] * static_cast<double>(B + 1 - j) / static_cast<double>(j);
    return terms;
  }();
  static double profile(double r) { return power(1 - power(r, A), B); }
  static double slope(double r) { return -A * B * power(r, A - 1) * power(1 - power(r, A), B - 1); }

  /// Beta((k + 1) / a, b + 1) / a.
  static double log_moment(Index k) {
    double moment = 1 / static_cast<double>(k + 1);
    for (Index j = 1; j <= B; ++j) {
      moment *= static_cast<double>(A * j) / static_cast<double>(k + 1 + A * j);
    }
    return std::log(moment);
  }
};

}  // namespace detail

/// The default kernel, exp(−r² / 2).
struct Gaussian {
  /// The logarithm of the shape.
  static double log_profile(double r) { return -r * r / 2; }
  /// The derivative of `log_profile`.
  static double slope(double r) { return -r; }
  /// log ∫ rᵏ profile(r) dr.
  static double log_moment(Eigen::Index k) {
    return static_cast<double>(k - 1) * std::numbers::ln2 / 2 + detail::log_gamma_of_half(k + 1);
  }
};

/// The kernel exp(−r).
struct Exponential {
  /// The logarithm of the shape.
  static double log_profile(double r) { return -r; }
  /// The derivative of `log_profile`.
  static double slope(double /*r*/) { return -1; }
  /// log ∫ rᵏ profile(r) dr.
  static double log_moment(Eigen::Index k) { return detail::log_gamma_of_half(2 * k + 2); }
};

/// The kernel that is flat for r < 1.
struct Uniform : detail::PowerKernel<1, 0> {};
/// The kernel 1 − r.
struct Triangular : detail::PowerKernel<1, 1> {};
/// The kernel 1 − r².
struct Epanechnikov : detail::PowerKernel<2, 1> {};
/// The kernel (1 − r²)².
struct Biweight : detail::PowerKernel<2, 2> {};
/// The kernel (1 − r²)³.
struct Triweight : detail::PowerKernel<2, 3> {};
/// The kernel (1 − r³)³.
struct Tricube : detail::PowerKernel<3, 3> {};

/// The kernel cos r, for r < π / 2.
struct Cosine {
  /// Where the shape reaches 0.
  static constexpr double radius = std::numbers::pi / 2;
  /// The Taylor series, to double precision.
  static constexpr auto polynomial = [] {
    std::array<double, 21> terms{1};
    for (std::size_t k = 2; k < terms.size(); k += 2)
      terms[k] = -terms[k - 2] / static_cast<double>(k * (k - 1));
    return terms;
  }();

  /// The shape.
  static double profile(double r) { return std::cos(r); }
  /// The derivative of `profile`.
  static double slope(double r) { return -std::sin(r); }

  /// log ∫ rᵏ profile(r) dr. The integral is ∫ (radius − u)ᵏ sin u du, summed term by term.
  static double log_moment(Eigen::Index k) {
    double sum = 0;
    double term = -1;
    for (Eigen::Index j = k + 1; j < k + 30; j += 2)
      sum += term *= -radius * radius / static_cast<double>(j * (j + 1));
    return static_cast<double>(k) * std::log(radius) + std::log(sum);
  }
};

}  // namespace sdkde
