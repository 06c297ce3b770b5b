// Row-wise maxima and exponentials. Loops run past `width` into the rows' padding.
#pragma once

#include <array>
#include <concepts>

#include "dispatch.hpp"

namespace sdkde::detail {

/// A near-minimax polynomial for 2ˣ on [−½, ½]: the Taylor series in y = 2x, with its leading
/// terms traded one by one for Chebyshev polynomials (Lanczos's economisation).
template <std::size_t Degree>
requires(Degree < 16) constexpr std::array<double, Degree + 1> exp2_polynomial() {
  std::array<double, 17> series{1};
  for (std::size_t k = 1; k < series.size(); ++k) {
    series[k] = series[k - 1] * std::numbers::ln2 / 2 / static_cast<double>(k);
  }
  for (std::size_t n = series.size() - 1; n > Degree; --n) {
    double term = series[n];  // runs through the monic T_n, times the leading coefficient
    for (std::size_t k = n; k >= 2; k -= 2) {
      term *= -static_cast<double>(k * (k - 1)) / static_cast<double>(n * n - (k - 2) * (k - 2));
      series[k - 2] -= term;
    }
  }
  std::array<double, Degree + 1> polynomial{};
  for (std::size_t k = 0; k <= Degree; ++k) polynomial[k] = series[k] * static_cast<double>(1 << k);
  return polynomial;
}

/// The relative error of the rough exponential, of degree 5. The fine one has degree 11.
inline constexpr double rough_exp_error = 1.2e-7;

/// Exponents are held above this, and so far above the subnormals, which are slow.
template <std::floating_point T>
inline constexpr T least_exponent = sizeof(T) == 4 ? -50 : -600;

/// x ← eˣ = 2ⁿ 2ᶠ. Adding `rounder` leaves the whole part n in the low bits, from where a shift
/// moves it into the exponent. A hot loop may pass `least` as a variable, because gcc then takes
/// one instruction for the maximum and not two.
template <std::floating_point T, std::size_t Degree, int Bytes>
SDKDE_INLINE void exponentiate(typename Simd<T, Bytes>::Vector& x, T least = least_exponent<T>) {
#ifdef __clang__
#pragma clang fp reassociate(off)
#endif
  using S = Simd<T, Bytes>;
  using Vector = typename S::Vector;
  x = x > least ? x : least;
  if constexpr (Bytes == 0) {
    x = Vector{std::exp(S::fold(x))};
  } else {
    constexpr auto polynomial = exp2_polynomial<Degree>();
    constexpr int mantissa = std::numeric_limits<T>::digits - 1;
    constexpr T rounder = T{1.5} * static_cast<T>(std::uint64_t{1} << mantissa);
    const Vector rounded = x * std::numbers::log2e_v<T> + rounder;
    const Vector f = x * std::numbers::log2e_v<T> - (rounded - rounder);
    x = f * static_cast<T>(polynomial[Degree]) + static_cast<T>(polynomial[Degree - 1]);
    SDKDE_UNROLL
    for (std::size_t k = 2; k <= Degree; ++k) x = x * f + static_cast<T>(polynomial[Degree - k]);
    using Bits = typename S::Bits;
    x = reinterpret_cast<Vector>(reinterpret_cast<Bits>(x) +
                                 (reinterpret_cast<Bits>(rounded) << mantissa));
  }
}

template <std::floating_point T>
struct RowMaxima {
  const T* values;
  T* maxima;
  Index stride;
  Index rows;
  Index width;

  template <int Bytes>
  SDKDE_INLINE void run() const {
    using S = Simd<T, Bytes>;
    for (Index row = 0; row < rows; ++row) {
      const T* from = values + row * stride;
      typename S::Vector even;
      typename S::Vector odd;
      S::load(even, from);
      S::load(odd, from + S::lanes);
      for (Index k = 2 * S::lanes; k < width; k += 2 * S::lanes) {
        typename S::Vector next;
        S::load(next, from + k);
        even = even > next ? even : next;
        S::load(next, from + k + S::lanes);
        odd = odd > next ? odd : next;
      }
      even = even > odd ? even : odd;
      maxima[row] = S::template fold<true>(even);
    }
  }
};

/// Replaces each value v of a row by exp(v − offset), and sums the row. The offset must bring those
/// that matter near to 1.
template <std::floating_point T, std::size_t Degree>
struct RowExponentials {
  T* values;
  const T* offsets;
  T* sums;
  Index stride;
  Index rows;
  Index width;

  template <int Bytes>
  SDKDE_INLINE void run() const {
    using S = Simd<T, Bytes>;
    const Index end = width;
    for (Index row = 0; row < rows; ++row) {
      T* at = values + row * stride;
      const T offset = offsets[row];
      typename S::Vector even = {};
      typename S::Vector odd = {};
      for (Index k = 0; k < end; k += 2 * S::lanes) {
        step<Bytes>(at + k, offset, even);
        step<Bytes>(at + k + S::lanes, offset, odd);
      }
      even += odd;
      sums[row] = S::fold(even);
    }
  }

  template <int Bytes>
  static SDKDE_INLINE void step(T* at, T offset, typename Simd<T, Bytes>::Vector& sum) {
    using S = Simd<T, Bytes>;
    typename S::Vector x;
    S::load(x, at);
    x -= offset;
    exponentiate<T, Degree, Bytes>(x);
    S::store(x, at);
    sum += x;
  }
};

/// Adds exp(v + its row's shift) to the sum of each value's column. A column's sum is in units of
/// the exponential of its top, which is the largest exponent that it has had.
template <std::floating_point T>
struct ColumnExponentials {
  const T* values;
  const T* shifts;
  T* tops;
  T* sums;
  Index stride;
  Index rows;
  Index width;

  template <int Bytes>
  SDKDE_INLINE void run() const {
    using S = Simd<T, Bytes>;
    constexpr std::size_t degree = sizeof(T) == 4 ? 5 : 11;
    for (Index k = 0; k < width; k += S::lanes) {
      typename S::Vector x;
      typename S::Vector shrink;
      typename S::Vector sum;
      S::load(shrink, tops + k);
      typename S::Vector top = shrink;
      for (Index row = 0; row < rows; ++row) {
        S::load(x, values + row * stride + k);
        x += shifts[row];
        top = top > x ? top : x;
      }
      shrink -= top;
      const auto has_risen = shrink < 0;  // e⁰ is not exact, and its error must not compound
      exponentiate<T, degree, Bytes>(shrink);
      S::load(sum, sums + k);
      sum = has_risen ? sum * shrink : sum;
      for (Index row = 0; row < rows; ++row) {
        S::load(x, values + row * stride + k);
        x = (x + shifts[row]) - top;
        exponentiate<T, degree, Bytes>(x);
        sum += x;
      }
      S::store(top, tops + k);
      S::store(sum, sums + k);
    }
  }
};

/// By the cheaper exponential that is well within the tolerance.
template <std::floating_point T>
void exponentiate_rows(Isa isa, double tolerance, const RowExponentials<T, 5>& loop) {
  if (sizeof(T) == 4 || tolerance >= 6 * rough_exp_error) return dispatch(isa, loop);
  if constexpr (sizeof(T) == 8) {
    const auto [values, offsets, sums, stride, rows, width] = loop;
    dispatch(isa, RowExponentials<T, 11>{values, offsets, sums, stride, rows, width});
  }
}

}  // namespace sdkde::detail
