#pragma once

#include <concepts>

namespace sdkde {

/// A kernel that is zero from `radius` on. `profile` is called for 0 ≤ r < radius.
template <class K>
concept CompactKernel = requires(double r) {
  { K::radius } -> std::convertible_to<double>;
  { K::profile(r) } -> std::convertible_to<double>;
};

/// A kernel that is positive everywhere, given by its logarithm so that far tails stay right.
template <class K>
concept UnboundedKernel = requires(double r) {
  { K::log_profile(r) } -> std::convertible_to<double>;
};

/// A radial shape that never rises with r, at any height and width: the library scales it to mass
/// 1 and unit variance on each axis. Three members are optional:
///
///     slope(r)       the derivative of `profile` or `log_profile`
///     log_moment(k)  log ∫ rᵏ profile(r) dr, for whole k ≥ 0
///     polynomial     a compact profile's coefficients of r⁰, r¹, ..., which make its sums faster
template <class K>
concept Kernel = CompactKernel<K> || UnboundedKernel<K>;

}  // namespace sdkde
