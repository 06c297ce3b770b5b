#pragma once

#include <cmath>
#include <utility>

#include "dense.hpp"

namespace sdkde::detail {

/// The eigenvalues and eigenvectors of A Aᵀ, for a square A of full rank, in no order. Pairs of A's
/// columns are rotated until all are orthogonal (Hestenes, 1958). Eigen's solver would take longer
/// to compile than all of the mixtures' code.
struct Eigenpairs {
  VectorXd values;
  MatrixXd vectors;

  explicit Eigenpairs(MatrixXd a) : values(a.cols()), vectors(std::move(a)) {
    constexpr int most_sweeps = 30;
    for (Index j = 0; j < values.size(); ++j)
      values[j] = dot(column(vectors, j), column(vectors, j));
    for (int sweep = 0, rotations = 1; sweep < most_sweeps && rotations > 0; ++sweep) {
      rotations = 0;
      for (Index j = 1; j < values.size(); ++j) {
        for (Index k = 0; k < j; ++k) rotations += rotate(j, k) ? 1 : 0;
      }
    }
    for (Index j = 0; j < values.size(); ++j) {
      values[j] = dot(column(vectors, j), column(vectors, j));
      scale(column(vectors, j), 1 / std::sqrt(values[j]));
    }
  }

 private:
  bool rotate(Index j, Index k) {
    const Span<double> u = column(vectors, j);
    const Span<double> v = column(vectors, k);
    const double overlap = dot(u, v);
    if (!(square(overlap) > 1e-18 * std::abs(values[j] * values[k]))) return false;
    const double cotangent = (values[k] - values[j]) / (2 * overlap);
    const double t =
        std::copysign(1.0, cotangent) / (std::abs(cotangent) + std::hypot(1, cotangent));
    const double c = 1 / std::hypot(1, t);
    SDKDE_VECTORISE
    for (Index i = 0; i < u.size(); ++i) {
      const double old = u[i];
      u[i] = c * (old - t * v[i]);
      v[i] = c * (v[i] + t * old);
    }
    values[j] -= t * overlap;
    values[k] += t * overlap;
    return true;
  }
};

}  // namespace sdkde::detail
