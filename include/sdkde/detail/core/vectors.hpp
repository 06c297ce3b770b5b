// Arithmetic on spans.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "memory.hpp"
#include "simd/dispatch.hpp"

namespace sdkde::detail {

using Values = Span<const double>;

SDKDE_NOINLINE inline VectorXd to_vector(Values values) {
  VectorXd copy = new_vector(values.size());
  std::copy(values.begin(), values.end(), copy.data());
  return copy;
}

inline void fill(Span<double> values, double value) {
  SDKDE_VECTORISE
  for (double& entry : values) entry = value;
}

SDKDE_NOINLINE inline VectorXd filled(Index size, double value) {
  VectorXd vector = new_vector(size);
  fill(vector, value);
  return vector;
}

/// y ← a y + b.
SDKDE_NOINLINE inline void scale(Span<double> y, double a, double b = 0) {
  SDKDE_VECTORISE
  for (double& entry : y) entry = a * entry + b;
}

/// y ← y + a x.
SDKDE_NOINLINE inline void add(Span<double> y, Values x, double a = 1) {
  SDKDE_VECTORISE
  for (Index i = 0; i < y.size(); ++i) y[i] += a * x[i];
}

/// y ← y x, element by element.
SDKDE_NOINLINE inline void multiply(Span<double> y, Values x) {
  SDKDE_VECTORISE
  for (Index i = 0; i < y.size(); ++i) y[i] *= x[i];
}

inline VectorXd exponentials(VectorXd values) {
  for (double& value : Span<double>(values)) value = std::exp(value);
  return values;
}

/// Σ term(i), in four running sums that hide the latency of an addition.
template <class Term>
SDKDE_INLINE double sum_over(Index count, const Term& term) {
  std::array<double, 4> sums{};
  Index i = 0;
  for (; i + 4 <= count; i += 4) {
    SDKDE_UNROLL
    for (std::size_t k = 0; k < 4; ++k) sums[k] += term(i + static_cast<Index>(k));
  }
  for (Index k = 0; k < count % 4; ++k) sums[0] += term(i + k);
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

SDKDE_NOINLINE inline double sum(Values x) {
  return sum_over(x.size(), [x](Index i) { return x[i]; });
}

SDKDE_NOINLINE inline double dot(Values x, Values y) {
  return sum_over(x.size(), [x, y](Index i) { return x[i] * y[i]; });
}

struct Range {
  double lower;
  double upper;
  bool is_finite;  ///< false if a value is not, or if their sum overflows
};

struct RangeLoop {
  Values x;
  Range& range;

  template <int Bytes>
  SDKDE_INLINE void run() const {
    using S = Simd<double, Bytes>;
    typename S::Vector most = {};
    most += x[0];
    typename S::Vector least = most;
    typename S::Vector total = {};
    Index i = 0;
    for (; i + 2 * S::lanes <= x.size(); i += 2 * S::lanes) {
      typename S::Vector a;
      typename S::Vector b;
      S::load(a, &x[i]);
      S::load(b, &x[i + S::lanes]);
      total += a + b;
      const typename S::Vector low = a < b ? a : b;
      const typename S::Vector high = a > b ? a : b;
      least = least < low ? least : low;
      most = most > high ? most : high;
    }
    least = -least;
    double rest = S::fold(total);
    Range found{-S::template fold<true>(least), S::template fold<true>(most), true};
    for (; i < x.size(); ++i) {
      found = {std::min(found.lower, x[i]), std::max(found.upper, x[i]), true};
      rest += x[i];
    }
    range = {found.lower, found.upper, std::isfinite(rest)};
  }
};

/// Of at least one value.
SDKDE_NOINLINE inline Range range_of(Values x) {
  Range range{};
  dispatch<32>(best_isa(), RangeLoop{x, range});
  return range;
}

/// The position of the first of the largest values.
inline Index arg_max(Values x) { return std::max_element(x.begin(), x.end()) - x.begin(); }
inline double largest(Values x) { return x[arg_max(x)]; }
inline double smallest(Values x) { return *std::min_element(x.begin(), x.end()); }

/// The value that would stand at this position if they were sorted. It reorders them.
SDKDE_NOINLINE inline double order_statistic(Span<double> values, Index position) {
  std::nth_element(values.begin(), &values[position], values.end());
  return values[position];
}

inline double median(VectorXd values) {
  const Index n = values.size();
  return order_statistic(values, n / 2) / 2 + order_statistic(values, (n - 1) / 2) / 2;
}

}  // namespace sdkde::detail
