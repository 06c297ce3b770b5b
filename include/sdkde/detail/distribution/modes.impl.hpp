#pragma once

#include "../base/value_sort.hpp"
#include "../statistics/subsample.hpp"
#include "kernel_mixture.hpp"

namespace sdkde::detail {

/// Climbs from each row, by mean-shift steps stretched as Barzilai and Borwein (1988) do, and none
/// longer than half a bandwidth. In few dimensions all rows step to the end, so that one lattice
/// serves throughout; in more, those that have arrived drop out.
inline void climb(const KernelMixture& mixture, MatrixXd& points) {
  const MixtureParts& parts = mixture.parts();
  const Index count = points.rows();
  MatrixXd steps = MatrixXd::Zero(count, points.cols());  // in bandwidths, as are the gradients
  MatrixXd earlier = steps;
  ArrayXd stretch = ArrayXd::Constant(count, 0.5);
  VectorXi moving = all_rows(count);
  for (int round = 0; round < 500; ++round) {
    const MatrixXd scores = mixture.score(take_rows(points, moving));
    MatrixXd gradients = MatrixXd::Zero(count, points.cols());
    for (Index i = 0; i < moving.size(); ++i) gradients.row(moving[i]) = scores.row(i);
    MatrixXd slopes = MatrixXd::Ones(count, points.cols());
    for (Index j = 0; j < std::ssize(parts.domain.maps()); ++j) {
      const AxisMap& map = parts.domain.maps()[to_size(j)];
      for (Index i = 0; i < count; ++i) {
        slopes(i, j) = map.forward(points(i, j)).slope;
        const bool blocked =
            !map.axis.is_periodic() &&
            points(i, j) == (gradients(i, j) < 0 ? map.axis.lower() : map.axis.upper());
        gradients(i, j) *= blocked ? 0 : 1 / slopes(i, j);
      }
    }
    parts.bandwidth.whiten_gradient(gradients);
    for (Index i = 0; i < count; ++i) {
      const double curvature = steps.row(i).dot(earlier.row(i) - gradients.row(i));
      stretch[i] = std::min(curvature > 0 ? steps.row(i).squaredNorm() / curvature : infinity,
                            2 * stretch[i]);
      stretch[i] = std::min({stretch[i], 0.5 / gradients.row(i).norm(), 1e4});
      steps.row(i) = stretch[i] * gradients.row(i);
    }
    earlier = std::move(gradients);
    MatrixXd moves = steps;
    parts.bandwidth.colour(moves);
    points += moves.cwiseQuotient(slopes);
    for (Index j = 0; j < std::ssize(parts.domain.maps()); ++j) {
      const Axis& axis = parts.domain.maps()[to_size(j)].axis;
      for (double& x : points.col(j))
        x = axis.is_periodic() ? axis.fold(x) : std::clamp(x, axis.lower(), axis.upper());
    }
    std::vector<int> still;
    for (const int row : moving) {
      if (steps.row(row).cwiseAbs().maxCoeff() >= std::max(1e-7, 10 * *parts.options.tolerance))
        still.push_back(row);
    }
    if (still.empty()) break;
    if (points.cols() > 3) moving = as_rows(still);
  }
}

SDKDE_COMPILED MatrixXd modes(const KernelMixture& mixture) {
  const MixtureParts& parts = mixture.parts();
  MatrixXd points = thin(parts.centres, 1024).points();
  parts.domain.to_user(points);
  climb(mixture, points);

  const VectorXi order = ranking(mixture.log_pdf(points));
  const MatrixXd working = parts.domain.to_working(points, Job()).points();
  MatrixXd whitened = working.rowwise() - working.row(0);
  parts.bandwidth.whiten(whitened);
  const bool wraps = std::any_of(parts.domain.maps().begin(), parts.domain.maps().end(),
                                 [](const AxisMap& map) { return map.axis.is_periodic(); });
  const MatrixXd& places = wraps ? working : whitened;
  std::vector<int> kept;
  for (const int row : order) {
    MatrixXd offsets = take_rows(places, as_rows(kept)).rowwise() - places.row(row);
    for (Index j = 0; j < std::ssize(parts.domain.maps()); ++j) {
      const Axis& axis = parts.domain.maps()[to_size(j)].axis;
      for (double& offset : offsets.col(j))
        offset = axis.is_periodic() ? std::remainder(offset, axis.length()) : offset;
    }
    if (wraps) parts.bandwidth.whiten(offsets);
    if (kept.empty() || offsets.rowwise().norm().minCoeff() > 0.3) kept.push_back(row);
  }
  return take_rows(points, as_rows(kept));
}

}  // namespace sdkde::detail
