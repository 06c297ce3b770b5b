#pragma once

#include <concepts>

#include "../detail/core/polynomial.hpp"
#include "../detail/core/quadrature.hpp"
#include "../detail/core/text.hpp"
#include "../detail/core/vectors.hpp"
#include "concept.hpp"
#include "kernels.hpp"

namespace sdkde {

/// A `Kernel` with its type erased, scaled to mass 1 and unit variance in a given dimension.
/// Distances are in bandwidths, and k(r) = K(r) / K(0).
class RadialKernel {
 public:
  /// The kernel K in this dimension. It throws `InvalidInput` if K's shape is not a kernel's.
  template <Kernel K>
  static RadialKernel of(Index dimension) {
    RadialKernel kernel;
    kernel.dimension_ = dimension;
    kernel.gaussian_ = std::same_as<K, Gaussian>;
    kernel.exponential_ = std::same_as<K, Exponential>;
    kernel.evaluate_ = &evaluate_all<K>;
    kernel.differentiate_ = &differentiate_all<K>;
    if constexpr (CompactKernel<K>) kernel.radius_ = K::radius;
    const double log_mass = log_moment<K>(dimension - 1);
    const double log_second = log_moment<K>(dimension + 1);
    kernel.normalise(log_mass, log_second);
    if constexpr (CompactKernel<K> && requires { K::polynomial; }) {
      static_assert(std::size(K::polynomial) <= detail::Polynomial::capacity,
                    "a kernel's `polynomial` has at most 24 coefficients");
      kernel.adopt(K::polynomial);
    }
    // Along an axis, E x⁴ = 3 E r⁴ / (d (d + 2)).
    const auto d = static_cast<double>(dimension);
    const double ratio = std::exp(log_moment<K>(dimension + 3) + log_mass - 2 * log_second);
    kernel.kurtosis_ = kernel.gaussian_ ? 0 : std::min(3 * ratio * d / (d + 2) - 3, 10.0);
    return kernel;
  }

  /// The dimension that it is scaled for.
  Index dimension() const { return dimension_; }
  /// Whether it is `Gaussian`.
  bool is_gaussian() const { return gaussian_; }
  /// k(r) = exp(−decay · r) for the exponential kernel; 0 for any other.
  double decay() const { return exponential_ ? stretch_ : 0; }
  /// k as a polynomial in r / reach; of size 0 if the kernel states none.
  const detail::Polynomial& polynomial() const { return polynomial_; }
  /// Whether it is 0 beyond some distance.
  bool is_compact() const { return radius_ < detail::infinity; }

  /// log K(0).
  double log_peak() const { return log_peak_; }

  /// The excess kurtosis along an axis, up to 10.
  double kurtosis() const { return kurtosis_; }

  /// The distance from which the kernel is zero; infinite unless it is compact.
  double reach() const { return radius_ / stretch_; }

  /// The distance beyond which the sum of n kernels is below the tolerance times one kernel's peak.
  double reach_among(Index n, double tolerance) const {
    const double least = std::log(std::max(tolerance, 1e-16) / static_cast<double>(n)) - 1;
    double r = 1;
    while (r < reach() && log_at(r) > least) r *= 1.03;
    return std::min(r, reach());
  }

  /// Replaces each distance r by k(r) for a compact kernel, and by log k(r) otherwise.
  SDKDE_NOINLINE void evaluate(Span<double> r) const {
    evaluate_(r, stretch_);
    is_compact() ? detail::scale(r, 1 / height_) : detail::scale(r, 1, -height_);
  }

  /// Replaces each distance by the derivative of what `evaluate` gives.
  void differentiate(Span<double> r) const {
    differentiate_(r, stretch_);
    detail::scale(r, is_compact() ? stretch_ / height_ : stretch_);
  }

  /// log k(r).
  double log_at(double r) const {
    evaluate({&r, 1});
    return is_compact() ? std::log(r) : r;
  }

  /// log k from a squared distance.
  double log_at_square(double r2) const { return gaussian_ ? -r2 / 2 : log_at(std::sqrt(r2)); }

  /// A cheap upper bound on log k from a squared distance onwards.
  double log_bound(double r2) const {
    if (gaussian_) return -r2 / 2;
    if (is_compact()) return r2 * stretch_ * stretch_ > radius_ * radius_ ? -detail::infinity : 0;
    return exponential_ ? -stretch_ * std::sqrt(r2) : log_at(std::sqrt(r2));
  }

 private:
  RadialKernel() = default;

  template <Kernel K>
  static double shape(double r) {
    if constexpr (CompactKernel<K>) {
      return r < K::radius ? K::profile(r) : 0;
    } else {
      return K::log_profile(r);
    }
  }

  template <Kernel K>
  static double slope(double r) {
    if constexpr (CompactKernel<K>) {
      if (r >= K::radius) return 0;
    }
    if constexpr (requires { K::slope(r); }) {
      return K::slope(r);
    } else {
      double step = 1e-5 * r;
      if constexpr (CompactKernel<K>) step = std::min(step, (K::radius - r) / 2);
      return step > 0 ? (shape<K>(r + step) - shape<K>(r - step)) / (2 * step) : 0;
    }
  }

  template <Kernel K>
  static void evaluate_all(Span<double> r, double stretch) {
    for (double& value : r) value = shape<K>(value * stretch);
  }

  template <Kernel K>
  static void differentiate_all(Span<double> r, double stretch) {
    for (double& value : r) value = slope<K>(value * stretch);
  }

  template <Kernel K>
  static double log_moment(Index k) {
    if constexpr (requires { K::log_moment(k); }) {
      return K::log_moment(k);
    } else {
      return detail::log_integral([power = static_cast<double>(k + 1)](double t) {
        if constexpr (CompactKernel<K>) {  // r = radius / (1 + e⁻ᵗ)
          const double log_r = std::log(K::radius) - std::log1p(std::exp(-t));
          const double r = std::min(std::exp(log_r), K::radius * (1 - 1e-15));
          return power * log_r - std::log1p(std::exp(t)) + std::log(std::max(0.0, shape<K>(r)));
        } else {  // r = eᵗ
          return power * t + shape<K>(std::exp(t));
        }
      });
    }
  }

  /// With m_k = ∫ rᵏ profile(r) dr, the mass is m_{d−1} times the unit sphere's area
  /// 2 π^(d/2) / Γ(d/2), and the variance on each axis is m_{d+1} / (d m_{d−1}).
  void normalise(double log_mass, double log_second) {
    const auto d = static_cast<double>(dimension_);
    const double log_stretch = gaussian_ ? 0 : (log_second - log_mass - std::log(d)) / 2;
    const double log_area =
        std::numbers::ln2 + d / 2 * std::log(detail::pi) - detail::log_gamma_of_half(dimension_);
    stretch_ = std::exp(log_stretch);
    std::array<double, 32> probe{};
    for (double step = 0; double& r : probe) r = 3 * std::sqrt(d) * step++ / 31;
    evaluate_(probe, stretch_);
    height_ = probe[0];
    log_peak_ =
        (is_compact() ? std::log(height_) : height_) + d * log_stretch - log_area - log_mass;
    if (!std::isfinite(log_peak_)) {
      detail::refuse({"the kernel has no finite peak, mass and variance in ", d,
                      " dimensions; its profile must be bounded and fall faster"});
    }
    bool falls = !is_compact() || probe.back() >= 0;
    for (std::size_t i = 1; i < probe.size(); ++i) falls = falls && probe[i] <= probe[i - 1];
    if (!falls) {
      throw InvalidInput("the kernel's profile must never rise with r, nor fall below 0");
    }
  }

  void adopt(Span<const double> coefficients) {
    for (const double c : coefficients) polynomial_.coefficients[polynomial_.size++] = c / height_;
    polynomial_ = polynomial_.about(0, radius_);
    for (const double share : {0.1, 0.5, 0.9}) {
      if (!(std::abs(polynomial_(share) - std::exp(log_at(share * reach()))) < 1e-12))
        throw InvalidInput("the kernel's `polynomial` differs from its `profile`; mend or drop it");
    }
  }

  Index dimension_ = 0;
  bool gaussian_ = false;
  bool exponential_ = false;
  detail::Polynomial polynomial_;
  double radius_ = detail::infinity;  // in the profile's own units
  double stretch_ = 1;                // of those in a bandwidth
  double height_ = 0;                 // the profile, or its logarithm, at 0
  double log_peak_ = 0;
  double kurtosis_ = 0;
  void (*evaluate_)(Span<double>, double) = nullptr;
  void (*differentiate_)(Span<double>, double) = nullptr;
};

}  // namespace sdkde
