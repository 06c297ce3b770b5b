#pragma once

#include "../../core/simd/exponential.hpp"
#include "../../core/views.hpp"

namespace sdkde::detail {

/// A query's coordinate on one axis, or an image of it, in bandwidths.
struct Image {
  double place;
  double direction;  ///< −1 in a mirror
};

/// One axis' factor Σ exp(−(s − image)² / 2) in each source's term. The nearest image's exponent
/// goes to `exponents`, and what the others add to `products`.
template <std::size_t Degree>
struct AxisFactor {
  Span<const Image> images;
  const double* sources;
  double* exponents;
  double* products;
  double* pulls;  ///< the derivative of the factor's logarithm; null if unwanted
  Index width;

  template <int Bytes>
  SDKDE_INLINE void run() const {
    using S = Simd<double, Bytes>;
    using Vector = typename S::Vector;
    const AxisFactor own = *this;  // a copy, which stores cannot alias
    for (Index i = 0; i < own.width; i += S::lanes) {
      Vector s;
      S::load(s, own.sources + i);
      Vector pull = s - own.images[0].place;
      Vector least = pull * pull;
      for (const Image& image : own.images.segment(1, own.images.size() - 1)) {
        const Vector r2 = (s - image.place) * (s - image.place);
        least = r2 < least ? r2 : least;
      }
      Vector value;
      if (own.images.size() > 1) {
        Vector sum = {};
        pull = sum;
        for (const Image& image : own.images) {
          const Vector offset = s - image.place;
          Vector term = (least - offset * offset) * 0.5;
          term = term < 0 ? term : 0;
          exponentiate<double, Degree, Bytes>(term);
          sum += term;
          if (own.pulls) pull += image.direction * offset * term;
        }
        sum =
            sum > 1 ? sum : 1;  // far out, a fused product can round the nearest image's term away
        if (own.pulls) pull /= sum;
        S::load(value, own.products + i);
        value *= sum;
        S::store(value, own.products + i);
      }
      S::load(value, own.exponents + i);
      value -= least * 0.5;
      S::store(value, own.exponents + i);
      if (own.pulls) S::store(pull, own.pulls + i);
    }
  }
};

}  // namespace sdkde::detail
