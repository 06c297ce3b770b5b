#pragma once

#include <sdkde/sdkde.hpp>
#include <vector>

namespace truth {

/// A selector that asks for a narrow part, and a wide and correlated one. Their memberships follow
/// the sine of the first coordinate. They overlap, and do not sum to 1.
struct TwoParts {
  static std::vector<sdkde::LocalBandwidth> in_dimension(Eigen::Index d) {
    Eigen::MatrixXd wide = Eigen::MatrixXd::Constant(d, d, 0.1);
    wide.diagonal().fill(0.25);
    const auto above = [](const Eigen::MatrixXd& points) -> Eigen::VectorXd {
      return points.col(0).array().sin().max(0) * 3;
    };
    const auto below = [](const Eigen::MatrixXd& points) -> Eigen::VectorXd {
      return points.col(0).unaryExpr([](double x) { return std::sin(x) < 0.8 ? 1.0 : 0.0; });
    };
    return {{sdkde::Bandwidth::isotropic(0.2, d), above}, {sdkde::Bandwidth::full(wide), below}};
  }

  std::vector<sdkde::LocalBandwidth> select(const sdkde::Sample& sample,
                                            const sdkde::FitContext& /*context*/) const {
    return in_dimension(sample.dimension());
  }
};

}  // namespace truth
