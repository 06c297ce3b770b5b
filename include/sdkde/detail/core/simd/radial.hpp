// Distances, and kernels that are functions of them. Loops run past `width` into the rows' padding.
#pragma once

#include "../polynomial.hpp"
#include "dispatch.hpp"

namespace sdkde::detail {

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vector attribute

/// x ← √x. Vector types have no square root, and four Newton steps for its inverse are as fast.
template <int Bytes>
SDKDE_INLINE void take_root(typename Simd<double, Bytes>::Vector& x) {
  using S = Simd<double, Bytes>;
  if constexpr (Bytes == 0) {
    x = typename S::Vector{std::sqrt(S::fold(x))};
  } else {
    auto y = reinterpret_cast<typename S::Vector>(std::uint64_t{0x5fe6eb50c7b537a9} -
                                                  (reinterpret_cast<typename S::Bits>(x) >> 1));
    const typename S::Vector half = x * 0.5;
    SDKDE_UNROLL
    for (int step = 0; step < 4; ++step) y *= 1.5 - half * y * y;
    x *= y;
  }
}

/// A polynomial kernel, written about its edge so that terms near it keep their digits: in
/// u = 1 − ρ², or else u = 1 − ρ, where ρ is the distance over the reach.
class EdgeProfile {
 public:
  explicit EdgeProfile(const Polynomial& profile)
      : takes_root_(!profile.is_even()),
        p_((takes_root_ ? profile : profile.in_squares()).about(1, -1)) {}

  /// Replaces each ρ² by the kernel's value.
  template <int Bytes, Index Count>
  SDKDE_INLINE void evaluate(typename Simd<double, Bytes>::Vector (&u)[Count]) const {
    typename Simd<double, Bytes>::Vector values[Count] = {};
    SDKDE_UNROLL
    for (Index v = 0; v < Count; ++v) {
      if (takes_root_) take_root<Bytes>(u[v]);
      u[v] = 1 - u[v];
      values[v] += p_.coefficients[p_.size - 1];
    }
    for (std::size_t k = p_.size - 1; k-- > 0;) {
      SDKDE_UNROLL
      for (Index v = 0; v < Count; ++v) values[v] = values[v] * u[v] + p_.coefficients[k];
    }
    SDKDE_UNROLL
    for (Index v = 0; v < Count; ++v) u[v] = u[v] > 0 ? values[v] : 0;
  }

 private:
  bool takes_root_;
  Polynomial p_;
};

/// |q − s|², from differences. Each q is `depth` numbers in a row, and each s a column.
struct SquaredDistances {
  const double* queries;
  const double* sources;
  double* out;
  Index stride;  // of the sources and the result
  Index rows;
  Index depth;
  Index width;

  template <int Bytes>
  SDKDE_INLINE void run() const {
    Index row = 0;
    for (; row + 4 <= rows; row += 4) strip<Bytes, 4, 2>(row);
    for (; row < rows; ++row) strip<Bytes, 1, 4>(row);
  }

  template <int Bytes, int Rows, int Vectors>
  SDKDE_INLINE void strip(Index row) const {
    using S = Simd<double, Bytes>;
    const SquaredDistances own = *this;  // a copy, which stores cannot alias
    for (Index column = 0; column < round_up(own.width, padding<double>);
         column += Vectors * S::lanes) {
      typename S::Vector sums[Rows * Vectors] = {};
      for (Index k = 0; k < own.depth; ++k) {
        SDKDE_UNROLL
        for (Index i = 0; i < Index{Rows} * Vectors; ++i) {
          typename S::Vector offset;
          S::load(offset, own.sources + k * own.stride + column + i % Vectors * S::lanes);
          offset -= own.queries[(row + i / Vectors) * own.depth + k];
          sums[i] += offset * offset;
        }
      }
      SDKDE_UNROLL
      for (Index i = 0; i < Index{Rows} * Vectors; ++i)
        S::store(sums[i],
                 own.out + (row + i / Vectors) * own.stride + column + i % Vectors * S::lanes);
    }
  }
};

/// For each row of squared distances, Σ weight · k.
struct PolynomialSums {
  const EdgeProfile& profile;
  double scale;  // from r² to ρ²
  const double* squares;
  const double* weights;
  double* sums;
  Index stride;
  Index rows;
  Index width;

  template <int Bytes>
  SDKDE_INLINE void run() const {
    using S = Simd<double, Bytes>;
    for (Index row = 0; row < rows; ++row) {
      typename S::Vector totals[2] = {};
      for (Index column = 0; column < width; column += 4 * S::lanes) {
        typename S::Vector values[4];
        SDKDE_UNROLL
        for (Index v = 0; v < 4; ++v) {
          S::load(values[v], squares + row * stride + column + v * S::lanes);
          values[v] *= scale;
        }
        profile.evaluate<Bytes, 4>(values);
        SDKDE_UNROLL
        for (Index v = 0; v < 4; ++v) {
          typename S::Vector weight;
          S::load(weight, weights + column + v * S::lanes);
          totals[v % 2] += weight * values[v];
        }
      }
      totals[0] += totals[1];
      sums[row] = S::fold(totals[0]);
    }
  }
};

/// Replaces each squared distance by log weight − decay · r.
struct DecayExponents {
  double decay;
  double* squares;
  const double* log_weights;
  Index stride;
  Index rows;
  Index width;

  template <int Bytes>
  SDKDE_INLINE void run() const {
    using S = Simd<double, Bytes>;
    const DecayExponents own = *this;
    for (Index row = 0; row < own.rows; ++row) {
      double* const at = own.squares + row * own.stride;
      for (Index column = 0; column < round_up(own.width, padding<double>); column += S::lanes) {
        typename S::Vector r;
        typename S::Vector exponent;
        S::load(r, at + column);
        S::load(exponent, own.log_weights + column);
        take_root<Bytes>(r);
        exponent -= own.decay * r;
        S::store(exponent, at + column);
      }
    }
  }
};

// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace sdkde::detail
