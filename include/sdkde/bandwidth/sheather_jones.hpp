#pragma once

#include <algorithm>
#include <cmath>

#include "../detail/preprocess/preprocessed.hpp"
#include "../detail/risk/spectrum.hpp"
#include "../score/concept.hpp"

namespace sdkde {

namespace detail {

/// The root of h⁵ = 1 / (2 √π n R₂(g(h))) next to the oversmoothed bandwidth, where Rₖ(g) estimates
/// ∫ (p⁽ᵏ⁾)² through a Gaussian of width g. The constants are R's. 0 if the spectrum has no root.
SDKDE_ON_DEMAND double solve_sheather_jones(const Spectrum<>& spectrum, double n) {
  const auto roughness = [&](int k, double g) {
    double sum = 0;
    for (const auto& [frequency, value, weight] : spectrum.terms) {
      if (frequency[0] * g > 9) break;
      sum += weight * power(frequency[0], 2 * k) * std::exp(-square(frequency[0] * g) / 2) *
             std::norm(value);
    }
    return spectrum.measure * sum * n / (n - 1);
  };
  const double alpha = 1.357 * std::pow(roughness(2, 1.24 * std::pow(n, -1.0 / 7)) /
                                            roughness(3, 1.23 * std::pow(n, -1.0 / 9)),
                                        1.0 / 7);
  const auto pilot = [&](double h) { return alpha * std::pow(h, 5.0 / 7); };
  const auto too_wide = [&](double h) {
    return 2 * std::sqrt(pi) * n * power(h, 5) * roughness(2, pilot(h)) > 1;
  };

  double upper = 1.144 * std::pow(n, -0.2);
  while (upper < 100 && !too_wide(upper)) upper *= 1.2;
  double lower = upper;
  for (; too_wide(lower); lower /= 1.2) {
    if (pilot(lower) * spectrum.highest < 8) return 0;
    upper = lower;
  }
  for (int i = 0; i < 24; ++i)
    (too_wide((lower + upper) / 2) ? upper : lower) = (lower + upper) / 2;
  return lower;
}

/// `local` is the column's spread within its clusters. Where they are far apart, 20 times that
/// stands in for the scale, so that the pilots do not blur them into one.
SDKDE_ON_DEMAND double sheather_jones(const Sample& sample, Index j, double local,
                                      const FitContext& context) {
  const Sample column = column_of(sample, j);
  const Quantiles quantiles(column, 0);
  const double range = quantiles.interquartile_range();
  const double scale = std::min(
      {Moments(column, context).deviation()[0], range > 0 ? range / 1.349 : infinity, 20 * local});
  const Whitening whitening{filled(1, quantiles(0.5)), Bandwidth::isotropic(scale, 1)};
  const double period = std::min((column.upper()[0] - column.lower()[0]) / scale + 12, 400.0);
  double h = 0;
  for (Index cells = period < 40 ? 1 << 12 : 1 << 15; cells <= 1 << 21 && h == 0; cells *= 8)
    h = solve_sheather_jones(
        {column, whitening, {}, period, cells, context.options().job("bandwidth")},
        column.effective_size());
  return h * scale;
}

}  // namespace detail

/// Sheather and Jones's (1991) solve-the-equation bandwidth for a plain KDE, as R's bw.SJ. Above
/// 1-D, each column's is carried from the rate n^(−1/5) to n^(−1/(d+4)).
struct SheatherJones {
  /// A diagonal H. A column whose equation has no root gets a rule of thumb, and a diagnostic.
  SDKDE_ON_DEMAND Bandwidth select(const Sample& sample, const FitContext& context) const {
    using namespace detail;
    const Preprocessed data = preprocessed(sample.with_support({}), context);
    if (!data.cleaned.is_enough()) return rule_of_thumb(sample, context);

    // The sample as it stands gives R's value, unless its ties would fool the equation.
    const Jittered& ties = data.cleaned.jittered;
    const bool is_repeated =
        ties.has_ties && sample.effective_size() > 1.9 * data.sample().effective_size();
    const VectorXd local = data.whitening.shape.widths();
    VectorXd widths(sample.dimension());
    for (Index j = 0; j < widths.size(); ++j) {
      const bool is_fooled = is_repeated || !std::isnan(ties.point_masses[j]);
      const double n = (is_fooled ? data.sample() : sample).effective_size();
      double h = is_fooled ? 0 : sheather_jones(sample, j, local[j], context);
      if (h <= ties.steps[j]) h = sheather_jones(data.sample(), j, local[j], context);
      if (h == 0) {
        context.note(Diagnostic::Kind::rule_of_thumb,
                     text({"the Sheather-Jones equation has no root for column ", j,
                           ", so its bandwidth is a rule of thumb"}),
                     j);
        h = local[j] * std::pow(n, -0.2);
      }
      widths[j] = h * std::pow(n, 0.2 - 1 / (real(widths.size()) + 4));
    }
    return above_rounding(Bandwidth::diagonal(widths), data.cleaned, context);
  }

  /// See `BandwidthSelector`.
  int rate_order(const ScoreTraits& /*score*/) const { return 4; }
};

}  // namespace sdkde
