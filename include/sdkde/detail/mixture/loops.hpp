// The vector loops of EM, on the padded columns of panels. They run past `count` into the padding.
#pragma once

#include <array>

#include "../core/simd/exponential.hpp"
#include "gaussian_mixture.hpp"

namespace sdkde::detail {

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vector attribute

/// out = log_peak − |(x − mean) W|² / 2 − tr(Σ⁻¹ scatter) / 2. `offsets` is scratch space.
struct LogDensities {
  const Factored& component;
  const double* points;
  const double* scatter;  ///< may be null
  double* offsets;
  double* out;
  Index count;

  template <int Bytes>
  SDKDE_INLINE void run() const {
    using S = Simd<double, Bytes>;
    const Index d = component.mean.size();
    const Values mean = component.mean;
    const Points w = component.whitener;
    const LogDensities own = *this;  // a copy, which stores cannot alias
    for (Index first = 0; first < own.count; first += vectors * S::lanes) {
      typename S::Vector squares[vectors] = {};
      typename S::Vector value;
      for (Index j = 0; j < d; ++j) {
        SDKDE_UNROLL
        for (Index v = 0; v < vectors; ++v) {
          S::load(value, own.points + j * Panel::stride + first + v * S::lanes);
          value -= mean[j];
          S::store(value, own.offsets + (j * vectors + v) * S::lanes);
        }
      }
      Index j = 0;
      for (; j < d % 3; ++j) add_squares<Bytes, 1>(own.offsets, w, j, squares);
      for (; j < d; j += 3) add_squares<Bytes, 3>(own.offsets, w, j, squares);
      SDKDE_UNROLL
      for (Index v = 0; v < vectors; ++v) {
        for (j = 0; own.scatter && j < d * d; ++j) {
          S::load(value, own.scatter + j * Panel::stride + first + v * S::lanes);
          squares[v] += value * own.component.precision.data()[j];
        }
        value = own.component.log_peak - 0.5 * squares[v];
        S::store(value, own.out + first + v * S::lanes);
      }
    }
  }

  static constexpr Index vectors = 4;

  /// Those of some whitened coordinates, from j on. Several share each load of an offset.
  template <int Bytes, Index Count>
  static SDKDE_INLINE void add_squares(const double* offsets, Points w, Index j,
                                       typename Simd<double, Bytes>::Vector (&squares)[vectors]) {
    using S = Simd<double, Bytes>;
    typename S::Vector z[Count * vectors] = {};
    for (Index k = 0; k < j + Count; ++k) {
      SDKDE_UNROLL
      for (Index i = 0; i < Count * vectors; ++i) {
        typename S::Vector offset;
        S::load(offset, offsets + (k * vectors + i / Count) * S::lanes);
        z[i] += offset * w(k, j + i % Count);
      }
    }
    SDKDE_UNROLL
    for (Index i = 0; i < Count * vectors; ++i) squares[i / Count] += z[i] * z[i];
  }
};

/// Turns each point's log-densities under the components into shares that sum to 1, less the share
/// of a flat background. The mixture's density is exp(top) × total.
struct Shares {
  double* values;
  double* tops;
  double* totals;
  double background;
  Index components;
  Index count;

  template <int Bytes>
  SDKDE_INLINE void run() const {
    using S = Simd<double, Bytes>;
    const Shares own = *this;
    for (Index i = 0; i < own.count; i += S::lanes) {
      typename S::Vector top = {};
      typename S::Vector value;
      top += own.background;
      for (Index k = 0; k < own.components; ++k) {
        S::load(value, own.values + k * Panel::stride + i);
        top = value > top ? value : top;
      }
      typename S::Vector total = own.background - top;
      exponentiate<double, 5, Bytes>(total);
      for (Index k = 0; k < own.components; ++k) {
        S::load(value, own.values + k * Panel::stride + i);
        value -= top;
        value = value > -100 ? value : -100;  // so that no later product is subnormal
        exponentiate<double, 5, Bytes>(value);
        S::store(value, own.values + k * Panel::stride + i);
        total += value;
      }
      S::store(top, own.tops + i);
      S::store(total, own.totals + i);
      total = 1 / total;
      for (Index k = 0; k < own.components; ++k) {
        S::load(value, own.values + k * Panel::stride + i);
        value *= total;
        S::store(value, own.values + k * Panel::stride + i);
      }
    }
  }
};

/// offsets = (x − mean, 1), and weighted = that times share × count.
struct WeightedOffsets {
  Values mean;
  const double* points;
  const double* shares;
  const double* counts;
  double* offsets;
  double* weighted;
  Index count;

  template <int Bytes>
  SDKDE_INLINE void run() const {
    using S = Simd<double, Bytes>;
    const WeightedOffsets own = *this;
    for (Index i = 0; i < own.count; i += S::lanes) {
      typename S::Vector weight;
      typename S::Vector value;
      S::load(weight, own.shares + i);
      S::load(value, own.counts + i);
      weight *= value;
      for (Index j = 0; j < own.mean.size(); ++j) {
        S::load(value, own.points + j * Panel::stride + i);
        value -= own.mean[j];
        S::store(value, own.offsets + j * Panel::stride + i);
        value *= weight;
        S::store(value, own.weighted + j * Panel::stride + i);
      }
      S::store(weight, own.weighted + own.mean.size() * Panel::stride + i);
    }
  }
};

/// sum += share × value. A negligible share adds nothing, however large its value.
struct SharedSum {
  const double* shares;
  const double* values;
  double* sum;
  Index count;

  template <int Bytes>
  SDKDE_INLINE void run() const {
    using S = Simd<double, Bytes>;
    const SharedSum own = *this;
    for (Index i = 0; i < own.count; i += S::lanes) {
      typename S::Vector share;
      typename S::Vector value;
      typename S::Vector total;
      S::load(share, own.shares + i);
      S::load(value, own.values + i);
      S::load(total, own.sum + i);
      total += share * (share > 1e-40 ? value : 0);
      S::store(total, own.sum + i);
    }
  }
};

// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace sdkde::detail
