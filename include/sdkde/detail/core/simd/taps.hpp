#pragma once

#include <concepts>

#include "../views.hpp"
#include "dispatch.hpp"

namespace sdkde::detail {

/// One term of a filter.
template <std::floating_point T>
struct Tap {
  Index offset;
  T weight;
};

/// out[i] = Σ weight · in[i + offset] over the taps. It runs past `count` by less than `overrun`.
template <std::floating_point T>
struct Correlation {
  static constexpr Index overrun = 256 / sizeof(T);

  Span<const Tap<T>> taps;
  const T* in;
  T* out;
  Index count;

  template <int Bytes>
  SDKDE_INLINE void run() const {
    using S = Simd<T, Bytes>;
    for (Index i = 0; i < count; i += 8 * S::lanes) {
      typename S::Vector sums[8] = {};  // NOLINT(modernize-avoid-c-arrays): see products.hpp
      for (const Tap<T>& tap : taps) {
        SDKDE_UNROLL
        for (Index v = 0; v < 8; ++v) {
          typename S::Vector value;
          S::load(value, in + i + tap.offset + v * S::lanes);
          sums[v] += tap.weight * value;
        }
      }
      SDKDE_UNROLL
      for (Index v = 0; v < 8; ++v) S::store(sums[v], out + i + v * S::lanes);
    }
  }
};

}  // namespace sdkde::detail
