// A matrix product on 16-bit integers. One AVX2 instruction makes sixteen of their products, where
// it makes eight in float.
#pragma once

#include <cstdint>

#include "dispatch.hpp"

namespace sdkde::detail {

/// Two 16-bit integers, which are neighbours along the axis that a product sums over.
using IntegerPair = std::uint32_t;

constexpr IntegerPair pair_of(int low, int high) {
  return (static_cast<IntegerPair>(low) & 0xffff) | static_cast<IntegerPair>(high) << 16;
}

#ifdef SDKDE_AVX2

using Floats = Simd<float, 32>;
using Integers = std::int32_t __attribute__((vector_size(32), aligned(4), may_alias));
using Shorts = std::int16_t __attribute__((vector_size(32)));

/// A bit for each lane in which a comparison holds.
SDKDE_AVX2 SDKDE_INLINE unsigned lanes_of(const Integers& comparison) {
  return static_cast<unsigned>(
      __builtin_ia32_movmskps256(reinterpret_cast<Floats::Vector>(comparison)));
}

/// Sixteen points side by side: for each pair of their coordinates in turn, that of every point.
inline constexpr Index panel_width = 16;

/// The dot products of sixteen points A with the points of several panels B, a row for each of A.
/// A is a panel too if `RowStride` is 1, and otherwise has each point's pairs together. Sums wrap
/// round, so only the results must fit in 32 bits.
template <Index RowStride>
struct IntegerProduct {
  const IntegerPair* a;
  const IntegerPair* b;
  Index pairs;
  Index width;  ///< how many points B has
  std::int32_t* out;
  Index out_stride;

  SDKDE_AVX2 void run() const {
    const IntegerProduct own = *this;  // a copy, which stores cannot alias
    for (Index column = 0; column < own.width; column += panel_width) {
      own.block<6>(0, column);
      own.block<5>(6, column);
      own.block<5>(11, column);
    }
  }

 private:
  template <Index Rows>
  SDKDE_AVX2 SDKDE_INLINE void block(Index row, Index column) const {
    Floats::Bits sums[Rows][2] = {};  // NOLINT(modernize-avoid-c-arrays): see products.hpp
    const IntegerPair* left = a + row * RowStride;
    const auto* right = reinterpret_cast<const Integers*>(b + column * pairs);
    for (const Integers* end = right + 2 * pairs; right != end; right += 2) {
      SDKDE_UNROLL
      for (Index i = 0; i < 2 * Rows; ++i) {
        const Floats::Bits factor = Floats::Bits{} + left[i / 2 * RowStride];
        sums[i / 2][i % 2] += reinterpret_cast<Floats::Bits>(__builtin_ia32_pmaddwd256(
            reinterpret_cast<Shorts>(factor), reinterpret_cast<Shorts>(right[i % 2])));
      }
      left += RowStride == 1 ? panel_width : 1;
    }
    SDKDE_UNROLL
    for (Index i = 0; i < 2 * Rows; ++i) {
      reinterpret_cast<Integers*>(out + (row + i / 2) * out_stride + column)[i % 2] =
          reinterpret_cast<Integers>(sums[i / 2][i % 2]);
    }
  }
};

#endif

}  // namespace sdkde::detail
