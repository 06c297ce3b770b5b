// Rules of thumb. In each, n is Kish's effective size.
#pragma once

#include <cmath>
#include <optional>

#include "../detail/statistics/moments.hpp"
#include "../score/concept.hpp"

namespace sdkde {

/// Silverman's rule of thumb. In 1-D, h = 0.9 min(sd, IQR / 1.34) n^(−1/5), as in R's `bw.nrd0`. In
/// more dimensions H is the covariance times (n (d + 2) / 4)^(−2/(d+4)), as in SciPy.
struct Silverman {
  double adjust = 1;  ///< multiplies h, as in R

  /// The rule's H, where n is the sample's effective size.
  SDKDE_ON_DEMAND Bandwidth select(const Sample& sample, const FitContext& context) const {
    detail::require_positive(adjust, "Silverman's `adjust`");
    const detail::Moments moments(sample, context);
    const double n = sample.effective_size();
    const double d = detail::real(sample.dimension());
    if (d == 1)
      return Bandwidth::diagonal(moments.robust_deviation())
          .scaled(adjust * 0.9 * std::pow(n, -0.2));
    return moments.covariance().scaled(adjust * std::pow(n * (d + 2) / 4, -1 / (d + 4)));
  }

  /// See `BandwidthSelector`.
  int rate_order(const ScoreTraits& /*score*/) const { return 4; }
};

/// Scott's rule of thumb. H is the covariance times the square of n^(−1/(d+4)), as in SciPy.
struct Scott {
  /// Multiplies h, as seaborn's `bw_adjust`.
  double adjust = 1;
  /// In place of n^(−1/(d+4)), as a number for SciPy's `bw_method`.
  std::optional<double> factor{};

  /// The rule's H, where n is the sample's effective size.
  SDKDE_ON_DEMAND Bandwidth select(const Sample& sample, const FitContext& context) const {
    detail::require_positive(adjust, "Scott's `adjust`");
    detail::require_positive(factor.value_or(1), "Scott's `factor`");
    const double by_rule =
        std::pow(sample.effective_size(), -1 / (detail::real(sample.dimension()) + 4));
    return detail::Moments(sample, context).covariance().scaled(adjust * factor.value_or(by_rule));
  }

  /// See `BandwidthSelector`. It is 0 if `factor` is given, because H then does not change with n.
  int rate_order(const ScoreTraits& /*score*/) const { return factor ? 0 : 4; }
};

/// The SD-KDE paper's rule: h = c min(sd, IQR / 1.34) n^(−1/(d+8)) on each axis.
struct RateOptimal {
  double c = 0.4;  ///< multiplies h

  /// The rule's H, where n is the sample's effective size.
  SDKDE_ON_DEMAND Bandwidth select(const Sample& sample, const FitContext& context) const {
    detail::require_positive(c, "RateOptimal's `c`");
    return Bandwidth::diagonal(detail::Moments(sample, context).robust_deviation())
        .scaled(c * std::pow(sample.effective_size(), -1 / (detail::real(sample.dimension()) + 8)));
  }

  /// See `BandwidthSelector`.
  int rate_order(const ScoreTraits& /*score*/) const { return 8; }
};

}  // namespace sdkde
