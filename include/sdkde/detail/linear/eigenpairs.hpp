#pragma once

#include <Eigen/Eigenvalues>

#include "../base/basics.hpp"

namespace sdkde::detail {

/// Of a symmetric matrix, in rising order.
struct Eigenpairs {
  VectorXd values;
  MatrixXd vectors;

  explicit Eigenpairs(const MatrixXd& matrix) {
    const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(matrix);
    values = solver.eigenvalues();
    vectors = solver.eigenvectors();
  }
};

}  // namespace sdkde::detail
