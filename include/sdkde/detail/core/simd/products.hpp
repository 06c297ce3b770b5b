// Two small matrix products that keep their accumulators in registers. Matrices are row-major,
// and their rows are padded: loops run past `width` to a whole number of vectors.
#pragma once

#include "dispatch.hpp"

namespace sdkde::detail {

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vector attribute

/// C = A B, or C += A B. A is rows × depth with any strides; B and C have rows of `width`.
template <std::floating_point T>
struct Product {
  const T* a;
  Index a_row_stride;
  Index a_column_stride;
  const T* b;
  T* c;
  Index stride;  // of B and C
  Index rows;
  Index depth;
  Index width;
  bool accumulate = false;

  template <int Bytes>
  SDKDE_INLINE void run() const {
    for (Index column = 0; column < width; column += 2 * Simd<T, Bytes>::lanes) {
      Index row = 0;
      // Eight rows go faster as five and three.
      for (; row + 6 <= rows && row + 8 != rows; row += 6) block<Bytes, 6>(row, column);
      for (; row + 5 <= rows; row += 5) block<Bytes, 5>(row, column);
      for (; row + 3 <= rows; row += 3) block<Bytes, 3>(row, column);
      for (; row < rows; ++row) block<Bytes, 1>(row, column);
    }
  }

  template <int Bytes, int Rows>
  SDKDE_INLINE void block(Index row, Index column) const {
    using S = Simd<T, Bytes>;
    typename S::Vector sums[Rows][2] = {};
    const T* left = a + row * a_row_stride;
    const T* right = b + column;
    for (Index k = 0; k < depth; ++k, left += a_column_stride, right += stride) {
      typename S::Vector low;
      typename S::Vector high;
      S::load(low, right);
      S::load(high, right + S::lanes);
      SDKDE_UNROLL
      for (Index r = 0; r < Rows; ++r) {
        sums[r][0] += left[r * a_row_stride] * low;
        sums[r][1] += left[r * a_row_stride] * high;
      }
    }
    const Index step = stride;
    const bool adds = accumulate;
    T* out = c + row * step + column;
    SDKDE_UNROLL
    for (Index i = 0; i < 2 * Index{Rows}; ++i) {
      T* to = out + i / 2 * step + i % 2 * S::lanes;
      typename S::Vector value = {};
      if (adds) S::load(value, to);
      value = adds ? value + sums[i / 2][i % 2] : sums[i / 2][i % 2];
      S::store(value, to);
    }
  }
};

/// C = A Bᵀ: the dot product of each row of A with each row of B. C is a_rows × b_rows.
template <std::floating_point T>
struct DotProducts {
  const T* a;
  const T* b;
  T* c;
  Index stride;  // of A and B
  Index a_rows;
  Index b_rows;
  Index width;
  bool is_symmetric = false;  ///< if so, some entries below the diagonal are left unset

  template <int Bytes>
  SDKDE_INLINE void run() const {
    Index j = 0;
    for (; j + 4 <= b_rows; j += 4) strip<Bytes, 4>(j);
    for (; j < b_rows; ++j) strip<Bytes, 1>(j);
  }

  template <int Bytes, int Columns>
  SDKDE_INLINE void strip(Index j) const {
    const Index end = is_symmetric ? j + Columns : a_rows;
    Index i = 0;
    for (; i + 3 <= a_rows && i < end; i += 3) block<Bytes, 3, Columns>(i, j);
    for (; i < end; ++i) block<Bytes, 1, Columns>(i, j);
  }

  template <int Bytes, int Rows, int Columns>
  SDKDE_INLINE void block(Index i, Index j) const {
    using S = Simd<T, Bytes>;
    typename S::Vector sums[Rows][Columns] = {};
    for (Index k = 0; k < width; k += S::lanes) {
      typename S::Vector left[Rows];
      SDKDE_UNROLL
      for (Index r = 0; r < Rows; ++r) S::load(left[r], a + (i + r) * stride + k);
      SDKDE_UNROLL
      for (Index s = 0; s < Columns; ++s) {
        typename S::Vector right;
        S::load(right, b + (j + s) * stride + k);
        SDKDE_UNROLL
        for (Index r = 0; r < Rows; ++r) sums[r][s] += left[r] * right;
      }
    }
    SDKDE_UNROLL
    for (Index r = 0; r < Rows; ++r) {
      SDKDE_UNROLL
      for (Index s = 0; s < Columns; ++s) {
        const typename S::Vector sum = sums[r][s];
        c[(i + r) * b_rows + j + s] = S::fold(sum);
      }
    }
  }
};

// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace sdkde::detail
