// Samples and weights that are hard on the engines and the selectors.
#pragma once

#include <array>
#include <string>

#include "support/random.hpp"

namespace support {

inline const std::array<std::string, 7> data_kinds{
    "smooth", "outliers", "heavy tails", "far clusters", "ties", "spike", "box"};

inline Eigen::MatrixXd awkward(const std::string& kind, Eigen::Index n, Eigen::Index d,
                               Random& random) {
  Eigen::MatrixXd x = random.normals(n, d);
  for (Eigen::Index i = 0; i < n; ++i) {
    if (kind == "outliers" && i < 4) x.row(i) *= std::pow(1e3, i + 1);
    if (kind == "heavy tails") x.row(i) /= random.normal();
    if (kind == "far clusters") x.row(i).array() += 1e7 * static_cast<double>(i % 3);
    if (kind == "ties") x.row(i) = x.row(i).array().round();
    if (kind == "spike" && i % 16 != 0) x.row(i).setConstant(0.37);
    for (Eigen::Index j = 0; kind == "box" && j < d; ++j) x(i, j) = 2 * random.uniform();
  }
  return x;
}

/// Over six orders of magnitude, with some zeros.
inline Eigen::VectorXd awkward_weights(Eigen::Index n, Random& random) {
  Eigen::VectorXd weights(n);
  for (Eigen::Index i = 0; i < n; ++i) weights[i] = i % 50 == 7 ? 0 : std::exp(2 * random.normal());
  return weights;
}

}  // namespace support
