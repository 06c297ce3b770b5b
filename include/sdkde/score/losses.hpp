// How good a score or a denoiser is, judged without knowing the truth.
#pragma once

#include "../detail/statistics/quantile.hpp"
#include "denoiser.hpp"

namespace sdkde {
namespace detail {

/// Per row, the mean of rᵀ (f(x + L r) − f(x − L r)) / 2 after `undo` has mapped the differences,
/// over probes r with E r rᵀ = I. Up to four dimensions the probes are the axes; above, they are
/// seeded random signs (Hutchinson, 1989).
SDKDE_ON_DEMAND VectorXd probe_trace(const PointMap& f, const MatrixXd& points,
                                     const Bandwidth& step, void (Bandwidth::*undo)(Rows) const) {
  const Index d = points.cols();
  const Index probes = std::min<Index>(d, 4);
  VectorXd trace = filled(points.rows(), 0);
  for (Index p = 0; p < probes; ++p) {
    MatrixXd probe = zeros(points.rows(), d);
    if (probes == d) fill(column(probe, p), 1);
    for (Index i = 0; probes < d && i < probe.size(); ++i)
      probe.data()[i] = hashed_uniform(i * probes + p) < 0.5 ? -0.5 : 0.5;
    const auto at = [&](double side) {
      MatrixXd moved = probe;
      step.colour(moved);
      scale(moved, side);
      add(moved, points);
      return f(moved);
    };
    MatrixXd change = at(1);
    add(change, at(-1), -1);
    (step.*undo)(change);
    multiply(change, probe);
    for (Index j = 0; j < d; ++j) add(trace, column(change, j), 0.5);
  }
  return trace;
}

/// A step for each axis that is small beside the sample's spread.
SDKDE_ON_DEMAND Bandwidth difference_step(const Sample& sample) {
  VectorXd spreads(sample.dimension());
  for (Index j = 0; j < spreads.size(); ++j) {
    const double middle = Quantiles(sample, j).interquartile_range();
    const double range = sample.upper()[j] - sample.lower()[j];
    spreads[j] = middle > 0 ? middle : range > 0 ? range : 1;
  }
  return Bandwidth::diagonal(spreads).scaled(1e-3);
}

/// f's own divergence, if it has one.
template <PointFunction F>
std::optional<VectorXd> exact_divergence(const F& f, const MatrixXd& points) {
  if constexpr (requires { f.divergence(points); }) {
    return f.divergence(points);
  } else {
    return std::nullopt;
  }
}

/// Through Tweedie's formula it is d + σ² ∇·s, if the noise is the same on every axis.
template <PointFunction F>
std::optional<VectorXd> exact_divergence(const Denoiser<F>& f, const MatrixXd& points) {
  const std::optional<double> sigma = f.noise().in_dimension(points.cols()).isotropic_width();
  std::optional<VectorXd> of_score = sigma ? exact_divergence(f.score(), points) : std::nullopt;
  if (of_score) scale(*of_score, square(*sigma), real(points.cols()));
  return of_score;
}

template <PointFunction F>
PointMap checked_map(const F& f, std::string_view name) {
  return [&f, name](const MatrixXd& points) {
    MatrixXd values = to_matrix(f(points));
    require_answer(values, points, name);
    return values;
  };
}

}  // namespace detail

/// Hyvärinen's loss, the mean of |ŝ|² + 2 ∇·ŝ. On data that ŝ was not fitted to, it estimates
/// E|ŝ − s|² − E|s|². It uses `score.divergence(points)` where there is one.
template <PointFunction F>
double score_matching_loss(const F& score, const Sample& sample) {
  const detail::PointMap map = detail::checked_map(score, "the score");
  std::optional<Eigen::VectorXd> divergence = detail::exact_divergence(score, sample.points());
  if (!divergence)
    divergence = detail::probe_trace(map, sample.points(), detail::difference_step(sample),
                                     &Bandwidth::whiten);
  Eigen::VectorXd terms = detail::squared_norms(map(sample.points()));
  detail::add(terms, *divergence, 2);
  return detail::dot(terms, sample.weights());
}

/// Stein's unbiased estimate of the denoiser's squared error E|f(x) − clean|², from noisy points
/// alone: the mean of |f(x) − x|² + 2 tr(Σ ∇f) − tr Σ.
template <PointFunction F>
double sure(const F& denoiser, const Sample& noisy, const Noise& noise) {
  constexpr double step = 1e-2;  // of the noise; coarse enough for a network in float
  const Eigen::MatrixXd& points = noisy.points();
  const Bandwidth spread = noise.in_dimension(points.cols());
  const detail::PointMap map = detail::checked_map(denoiser, "the denoiser");
  const std::optional<double> sigma = spread.isotropic_width();
  std::optional<Eigen::VectorXd> trace =
      sigma ? detail::exact_divergence(denoiser, points) : std::nullopt;
  const double unit = trace ? detail::square(*sigma) : 1 / (step * step);
  if (!trace)
    trace = detail::probe_trace(map, points, spread.scaled(step), &Bandwidth::whiten_gradient);
  Eigen::MatrixXd moves = map(points);
  detail::add(moves, points, -1);
  Eigen::VectorXd terms = detail::squared_norms(moves);
  detail::add(terms, *trace, 2 * unit);
  return detail::dot(terms, noisy.weights()) - detail::dot(spread.widths(), spread.widths());
}

}  // namespace sdkde
