#pragma once

#include "../statistics/subsample.hpp"
#include "kernel_mixture.hpp"

namespace sdkde::detail {

/// Climbs from each row, by mean-shift steps stretched as Barzilai and Borwein (1988) do, and none
/// longer than half a bandwidth. All rows step together, so that one lattice serves throughout.
inline void climb(const KernelMixture& mixture, MatrixXd& points) {
  const MixtureParts& parts = mixture.parts();
  const Index count = points.rows();
  MatrixXd steps = MatrixXd::Zero(count, points.cols());  // in bandwidths, as are the gradients
  MatrixXd earlier = steps;
  ArrayXd stretch = ArrayXd::Constant(count, 0.5);
  for (int round = 0; round < 500; ++round) {
    MatrixXd gradients = mixture.score(points);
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
    if (steps.cwiseAbs().maxCoeff() < std::max(1e-7, 10 * *parts.options.tolerance)) break;
  }
}

SDKDE_COMPILED MatrixXd modes(const KernelMixture& mixture) {
  const MixtureParts& parts = mixture.parts();
  MatrixXd points = thin(parts.centres, 1024).points();
  parts.domain.to_user(points);
  climb(mixture, points);

  const VectorXd heights = mixture.log_pdf(points);
  VectorXi order = all_rows(points.rows());
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return heights[a] > heights[b]; });
  const MatrixXd working = parts.domain.to_working(points, Job()).points();
  std::vector<int> kept;
  for (const int row : order) {
    MatrixXd offsets = take_rows(working, as_rows(kept)).rowwise() - working.row(row);
    for (Index j = 0; j < std::ssize(parts.domain.maps()); ++j) {
      const Axis& axis = parts.domain.maps()[to_size(j)].axis;
      for (double& offset : offsets.col(j))
        offset = axis.is_periodic() ? std::remainder(offset, axis.length()) : offset;
    }
    parts.bandwidth.whiten(offsets);
    if (kept.empty() || offsets.rowwise().norm().minCoeff() > 0.3) kept.push_back(row);
  }
  return take_rows(points, as_rows(kept));
}

}  // namespace sdkde::detail
