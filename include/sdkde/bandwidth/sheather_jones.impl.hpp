#pragma once

#include <numeric>

#include "../detail/selection/spectrum.hpp"
#include "../detail/selection/survey.hpp"
#include "sheather_jones.hpp"

namespace sdkde {
namespace detail {

/// The root of h⁵ = 1 / (2 √π n R₂(g(h))) next to the oversmoothed bandwidth, where Rₖ(g) estimates
/// ∫ (p⁽ᵏ⁾)² through a Gaussian of width g. The constants are R's. None if the spectrum has no
/// root.
inline std::optional<double> solve_sheather_jones(const Spectrum& spectrum, double n) {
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
    if (pilot(lower) * spectrum.highest < 8) return std::nullopt;
    upper = lower;
  }
  for (int i = 0; i < 24; ++i)
    (too_wide(std::midpoint(lower, upper)) ? upper : lower) = std::midpoint(lower, upper);
  return lower;
}

/// `local` is the column's spread within its clusters, which stands in where they are far apart.
inline std::optional<double> sheather_jones(const Sample& sample, Index j, double local,
                                            const FitContext& context) {
  const Eigen::MatrixXd values = sample.points().col(j);
  const Sample column = sample.moved_to(values);
  const Quantiles quantiles(column, 0);
  const double range = quantiles.interquartile_range();
  const double scale = std::min(
      {Moments(column, context).deviation()[0], range > 0 ? range / 1.349 : infinity, 20 * local});
  const Frame frame{VectorXd::Constant(1, quantiles(0.5)), Bandwidth::isotropic(scale, 1)};
  const double period = std::min((column.upper()[0] - column.lower()[0]) / scale + 12, 400.0);
  for (Index cells = period < 40 ? 1 << 12 : 1 << 15; cells <= 1 << 21; cells *= 8) {
    const Spectrum spectrum(column, frame, {}, period, cells, {context.options(), "bandwidth"});
    if (const auto h = solve_sheather_jones(spectrum, column.effective_size())) return *h * scale;
  }
  return std::nullopt;
}

}  // namespace detail

SDKDE_COMPILED Bandwidth SheatherJones::select(const Sample& sample,
                                               const FitContext& context) const {
  using namespace detail;
  const std::optional<Survey> survey = Survey::of(sample, context);
  if (!survey) return rule_of_thumb(sample, context);
  // The sample as it stands gives R's value, unless its ties would fool the equation.
  const Untied& untied = survey->untied;
  const bool fooled = untied.has_atoms || untied.repetition > 1.9;
  const double n = (fooled ? untied.sample : sample).effective_size();
  const VectorXd local = survey->frame.shape.widths();
  VectorXd widths(sample.dimension());
  for (Index j = 0; j < widths.size(); ++j) {
    std::optional<double> h = fooled ? std::nullopt : sheather_jones(sample, j, local[j], context);
    if (!h || *h < untied.steps[j]) h = sheather_jones(untied.sample, j, local[j], context);
    if (!h)
      context.note(Diagnostic::Kind::rule_of_thumb,
                   text("the Sheather-Jones equation has no root for column ", j,
                        ", so its bandwidth is a rule of thumb"));
    widths[j] = h.value_or(local[j] * std::pow(n, -0.2)) *
                std::pow(n, 0.2 - 1 / (static_cast<double>(widths.size()) + 4));
  }
  return untied.above_rounding(Bandwidth::diagonal(widths), context);
}

}  // namespace sdkde
