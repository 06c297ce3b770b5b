#pragma once

#include "../detail/statistics/quantile.hpp"
#include "losses.hpp"

namespace sdkde::detail {

SDKDE_COMPILED VectorXd probe_trace(const PointMap& f, const MatrixXd& points,
                                    const Bandwidth& step, void (Bandwidth::*undo)(Rows) const) {
  const Index d = points.cols();
  const Index probes = std::min<Index>(d, 4);
  VectorXd trace = VectorXd::Zero(points.rows());
  for (Index p = 0; p < probes; ++p) {
    MatrixXd probe = MatrixXd::Zero(points.rows(), d);
    if (probes == d) {
      probe.col(p).setOnes();
    } else {
      for (Index i = 0; i < probe.size(); ++i)
        probe(i) = hashed_uniform(i * probes + p) < 0.5 ? -0.5 : 0.5;
    }
    MatrixXd offsets = probe;
    step.colour(offsets);
    MatrixXd change = f(points + offsets) - f(points - offsets);
    (step.*undo)(change);
    trace += change.cwiseProduct(probe).rowwise().sum() / 2;
  }
  return trace;
}

SDKDE_COMPILED Bandwidth difference_step(const Sample& sample) {
  VectorXd scale(sample.dimension());
  for (Index j = 0; j < scale.size(); ++j) {
    const double middle = Quantiles(sample, j).interquartile_range();
    const double range = sample.upper()[j] - sample.lower()[j];
    scale[j] = middle > 0 ? middle : range > 0 ? range : 1;
  }
  return Bandwidth::diagonal(1e-3 * scale);
}

}  // namespace sdkde::detail
