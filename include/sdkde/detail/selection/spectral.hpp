#pragma once

#include "risk.hpp"
#include "search.hpp"

namespace sdkde::detail {

/// The bandwidth of least estimated risk, in the risk's frame: first a multiple of `shape`, and
/// then in 2-D any matrix near that.
inline Bandwidth least_risk(const Risk& risk, const Bandwidth& shape) {
  const Index d = shape.dimension();
  const Eigen::Matrix2d start =
      padded(shape.factor() * std::exp(-shape.log_volume() / static_cast<double>(d)));
  constexpr double step = 0.3;
  double widest = std::log(8 / risk.band());
  widest -=
      step * std::max(0.0, std::floor((widest - std::log(risk.widest_multiple(start))) / step));
  const double scale = minimise([&](double t) { return risk(std::exp(t) * start).error; },
                                widest - 4.5, widest, step, 0.02);
  if (d == 1) return Bandwidth::isotropic(std::exp(scale), 1);

  const auto factor = [&](const VectorXd& p) -> Eigen::Matrix2d {
    return start *
           Eigen::Matrix2d{{std::exp(p[0]), 0}, {2 * p[2] * std::exp(p[1]), std::exp(p[1])}};
  };
  const auto error = [&](const VectorXd& p) { return risk(factor(p)).error; };
  return Bandwidth::from_factor(
      factor(descend(error, Eigen::Vector3d(scale, scale, 0), 0.16, 0.04)));
}

}  // namespace sdkde::detail
