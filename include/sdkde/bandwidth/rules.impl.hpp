#pragma once

#include "../detail/statistics/moments.hpp"
#include "rules.hpp"

namespace sdkde {

SDKDE_COMPILED Bandwidth Silverman::select(const Sample& sample, const FitContext& context) const {
  detail::require_positive(adjust, "Silverman's `adjust`");
  const detail::Moments moments(sample, context);
  const double n = sample.effective_size();
  const auto d = static_cast<double>(sample.dimension());
  if (d == 1)
    return Bandwidth::diagonal(adjust * 0.9 * std::pow(n, -0.2) * moments.robust_deviation());
  return moments.covariance().scaled(adjust * std::pow(n * (d + 2) / 4, -1 / (d + 4)));
}

SDKDE_COMPILED Bandwidth Scott::select(const Sample& sample, const FitContext& context) const {
  detail::require_positive(adjust, "Scott's `adjust`");
  detail::require_positive(factor.value_or(1), "Scott's `factor`");
  const auto d = static_cast<double>(sample.dimension());
  return detail::Moments(sample, context)
      .covariance()
      .scaled(adjust * factor.value_or(std::pow(sample.effective_size(), -1 / (d + 4))));
}

SDKDE_COMPILED Bandwidth RateOptimal::select(const Sample& sample,
                                             const FitContext& context) const {
  detail::require_positive(c, "RateOptimal's `c`");
  const auto d = static_cast<double>(sample.dimension());
  const double factor = c * std::pow(sample.effective_size(), -1 / (d + 8));
  return Bandwidth::diagonal(factor * detail::Moments(sample, context).robust_deviation());
}

}  // namespace sdkde
