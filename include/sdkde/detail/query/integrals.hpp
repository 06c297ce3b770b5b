// Levels, entropy, divergence and the mass of a box, as means over even draws.
#pragma once

#include <algorithm>
#include <cmath>
#include <string_view>

#include "box.hpp"
#include "summaries.hpp"

namespace sdkde::detail {

/// The more a value of the density costs, the fewer draws are affordable. A part costs a fixed
/// amount, and more for each kernel where no lattice serves.
inline Index draws_to_evaluate(const Model& model) {
  constexpr double budget = 2e9;
  if (model.strata) return 1 << 15;
  const bool has_lattice = model.dimension() <= 2 && model.kernel.is_gaussian();
  double work = 0;
  for (const Part& part : model.parts)
    work += 1000 + (has_lattice ? 0 : real(part.centres.size() * (model.dimension() + 8)));
  return std::clamp<Index>(static_cast<Index>(budget / work), 1 << 14, integration_draws(model));
}

SDKDE_ON_DEMAND const VectorXd& log_pdf_at_draws(const Estimate& estimate) {
  return estimate.cached<VectorXd>(Estimate::log_pdf_at_draws, [&] {
    return log_pdf_of(estimate, even_draws(estimate, draws_to_evaluate(estimate.model)));
  });
}

inline void require_mass(double mass, std::string_view name = "`mass`") {
  if (!(mass > 0 && mass < 1))
    refuse({name, " is ", mass, "; it must lie between 0 and 1, such as 0.95"});
}

/// The region p ≥ level holds the mass P(p(X) ≥ level), so a level is a quantile of p at draws.
SDKDE_ON_DEMAND double log_level_of(const Estimate& estimate, double mass) {
  require_mass(mass);
  VectorXd logs = log_pdf_at_draws(estimate);
  return order_statistic(
      logs, std::min(logs.size() - 1, static_cast<Index>((1 - mass) * real(logs.size()))));
}

/// The mean of term(i, log p) over the draws. One that rounding has carried past the edge of a
/// compact kernel does not count.
inline double mean_over_draws(const VectorXd& logs, FunctionRef<double(Index)> term) {
  const auto counts = [&](Index i) { return logs[i] > -infinity; };
  return sum_over(logs.size(), [&](Index i) { return counts(i) ? term(i) : 0; }) /
         sum_over(logs.size(), [&](Index i) { return counts(i) ? 1.0 : 0; });
}

SDKDE_ON_DEMAND double entropy_of(const Estimate& estimate) {
  const VectorXd& logs = log_pdf_at_draws(estimate);
  return mean_over_draws(logs, [&](Index i) { return -logs[i]; });
}

SDKDE_ON_DEMAND double divergence_of(const Estimate& p, const Estimate& q) {
  if (p.model.dimension() != q.model.dimension())
    refuse({"`p` has ", p.model.dimension(), " axes and `q` has ", q.model.dimension(),
            "; a divergence needs the same axes"});
  for (Index j = 0; j < p.model.dimension(); ++j) {
    const Axis& a = p.model.transforms[to_size(j)].domain();
    const Axis& b = q.model.transforms[to_size(j)].domain();
    if (a.is_discrete() != b.is_discrete() || a.point_mass() != b.point_mass())
      refuse({"column ", j,
              " has probabilities in one estimate where the other has densities; give both the "
              "same kind of axis"},
             {.column = j});
  }
  const MatrixXd draws = even_draws(
      p, std::min({draws_to_evaluate(p.model), draws_to_evaluate(q.model), Index{1} << 16}));
  const VectorXd own = log_pdf_of(p, draws);
  const VectorXd other = log_pdf_of(q, draws);
  return std::max(0.0, mean_over_draws(own, [&](Index i) { return own[i] - other[i]; }));
}

/// The mass from `lower` to `upper` in one dimension, with both ends.
SDKDE_ON_DEMAND double mass_between(const Estimate& estimate, double lower, double upper) {
  const Axis& axis = estimate.model.transforms[0].domain();
  const Vector2 ends{axis.is_discrete() ? std::nextafter(lower, -infinity) : lower, upper};
  if (!axis.is_periodic() || axis.is_discrete()) {
    const VectorXd masses = cdf_of(estimate, as_column({ends.values, 2}));
    return std::max(0.0, masses[1] - masses[0]);
  }
  if (upper - lower >= axis.length()) return 1;
  const Vector2 wrapped{axis.fold(lower), axis.fold(upper)};
  const VectorXd masses = cdf_of(estimate, as_column({wrapped.values, 2}));
  return std::clamp(masses[1] - masses[0] + (wrapped[1] < wrapped[0] ? 1 : 0), 0.0, 1.0);
}

/// A box that is finite on one axis has its mass from that axis' cdf. Any other is integrated
/// kernel by kernel where that can be done, and else has its share of the draws. On a periodic axis
/// a box may run across the seam.
SDKDE_ON_DEMAND double probability_of(const Estimate& estimate, const VectorXd& lower,
                                      const VectorXd& upper) {
  const Model& model = estimate.model;
  const Index d = model.dimension();
  if (lower.size() != d || upper.size() != d)
    refuse({"the box has ", lower.size(), " lower and ", upper.size(), " upper ends in ", d,
            " dimensions; give one of each for each axis"});
  Axes finite;
  for (Index j = 0; j < d; ++j) {
    if (!(lower[j] <= upper[j]))
      refuse({"the box runs from ", lower[j], " to ", upper[j], " in column ", j,
              "; its ends must not fall"},
             {.column = j});
    if (lower[j] == upper[j] && std::isinf(lower[j])) return 0;
    if (std::isfinite(lower[j]) || std::isfinite(upper[j])) finite.push_back(j);
  }
  if (finite.empty()) return 1;
  if (d == 1) return mass_between(estimate, lower[0], upper[0]);
  if (finite.size() == 1 && model.kernel.is_gaussian())
    return mass_between(Estimate(marginal_of(model, finite)), lower[finite[0]], upper[finite[0]]);

  if (const auto mass = mass_in_box(model, finite, lower, upper, real(integration_draws(model))))
    return *mass;

  const MatrixXd draws = even_draws(estimate, integration_draws(model));
  VectorXd inside = filled(draws.rows(), 1);
  for (const Index j : finite) {
    const Axis& axis = model.transforms[to_size(j)].domain();
    const bool wraps = axis.is_periodic() && !axis.is_discrete();
    if (wraps && upper[j] - lower[j] >= axis.length()) continue;
    const Axis turn = wraps ? Axis::periodic(lower[j], lower[j] + axis.length()) : Axis::real();
    for (Index i = 0; i < draws.rows(); ++i)
      inside[i] *= turn.fold(draws(i, j)) >= lower[j] && turn.fold(draws(i, j)) <= upper[j] ? 1 : 0;
  }
  return sum(inside) / real(inside.size());
}

}  // namespace sdkde::detail
