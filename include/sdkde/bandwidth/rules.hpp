// Rules of thumb. In each, n is Kish's effective size.
#pragma once

#include "../context.hpp"

namespace sdkde {

/// In 1-D, h = 0.9 min(sd, IQR / 1.34) n^(−1/5), as R's bw.nrd0. Above, as SciPy: the covariance
/// times the square of (n (d + 2) / 4)^(−1/(d+4)).
struct Silverman {
  double adjust = 1;  ///< multiplies h, as in R

  SDKDE_COMPILED Bandwidth select(const Sample& sample, const FitContext& context) const;
};

/// The covariance times the square of n^(−1/(d+4)), as SciPy.
struct Scott {
  /// Multiplies h, as seaborn's `bw_adjust`.
  double adjust = 1;
  /// In place of n^(−1/(d+4)), as a number for SciPy's `bw_method`.
  std::optional<double> factor{};

  SDKDE_COMPILED Bandwidth select(const Sample& sample, const FitContext& context) const;
};

/// The SD-KDE paper's rule: h = c min(sd, IQR / 1.34) n^(−1/(d+8)) on each axis.
struct RateOptimal {
  double c = 0.4;

  SDKDE_COMPILED Bandwidth select(const Sample& sample, const FitContext& context) const;
};

}  // namespace sdkde

#ifndef SDKDE_SEPARATE_COMPILATION
#include "rules.impl.hpp"
#endif
