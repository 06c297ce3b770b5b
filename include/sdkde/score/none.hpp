#pragma once

#include "concept.hpp"

namespace sdkde {

/// ŝ = 0: nothing moves, which is the plain KDE.
struct NoScore {
  /// Says that nothing moves.
  ScoreTraits traits() const {
    return {.moves = false, .is_equivariant = true, .response = {{.gain = 0}}};
  }

  /// A row of zeros for each point.
  Eigen::MatrixXd score(const Eigen::MatrixXd& points, const Bandwidth& /*bandwidth*/) const {
    return detail::zeros(points.rows(), points.cols());
  }
};

}  // namespace sdkde
