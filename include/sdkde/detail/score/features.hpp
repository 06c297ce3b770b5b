// The linear model behind `ScoreMatching`: ŝ(z) = ψ(z) W.
#pragma once

#include <optional>
#include <vector>

#include "../../bandwidth/bandwidth.hpp"
#include "../linear/dense.hpp"

namespace sdkde::detail {

/// ψ(z) = (bumps, z, 1), where bump j is exp(−|z − cⱼ|² / 2σ²).
struct Features {
  MatrixXd centres;
  double width;  ///< σ

  Index bumps() const { return centres.rows(); }
  Index size() const { return bumps() + centres.cols() + 1; }

  void evaluate(const Points& z, Rows out) const {
    for (Index j = 0; j < bumps(); ++j) {
      auto bump = out.col(j).array();
      bump.setZero();
      for (Index k = 0; k < z.cols(); ++k) bump += (z.col(k).array() - centres(j, k)).square();
      bump = (bump * (-0.5 / square(width))).max(-100.0).exp();
    }
    out.middleCols(bumps(), z.cols()) = z;
    out.col(size() - 1).setOnes();
  }

  MatrixXd operator()(const Points& z) const {
    MatrixXd values(z.rows(), size());
    evaluate(z, values);
    return values;
  }
};

/// Hyvärinen's loss is the quadratic tr(Wᵀ G W) + 2 tr(B W), with G = Σ w ψᵀψ and B = Σ w ∇ψ.
struct MatchingLoss {
  MatrixXd gram;    ///< G
  MatrixXd slopes;  ///< B, a row for each axis

  MatchingLoss(const Features& features, const Points& z, const VectorXd& weights, const Job& job)
      : gram(gram_matrix(
            z.rows(), features.size(),
            [&](Index first, Rows rows) {
              features.evaluate(z.middleRows(first, rows.rows()), rows);
              const ArrayXd root = weights.segment(first, rows.rows()).cwiseSqrt();
              for (Index j = 0; j < rows.cols(); ++j) rows.col(j).array() *= root;
            },
            job)),
        slopes(MatrixXd::Zero(z.cols(), features.size())) {
    // A bump's gradient is itself times (c − z) / σ², and G holds those sums already.
    const Index bumps = features.bumps();
    const Index one = features.size() - 1;
    for (Index k = 0; k < z.cols(); ++k) {
      for (Index j = 0; j < bumps; ++j)
        slopes(k, j) =
            (features.centres(j, k) * gram(one, j) - gram(bumps + k, j)) / square(features.width);
      slopes(k, bumps + k) = gram(one, one);
    }
  }

  void add(const MatchingLoss& other) {
    gram += other.gram;
    slopes += other.slopes;
  }

  /// Wᵀ = −B (G + penalty)⁻¹, if that matrix is positive definite.
  std::optional<MatrixXd> solve(const MatrixXd& penalty) const {
    MatrixXd factor = gram + penalty;
    if (factorise(factor, 1e-15)) return std::nullopt;
    const Bandwidth system = Bandwidth::from_factor(std::move(factor));
    MatrixXd transposed = -slopes;
    system.whiten(transposed);
    system.colour_gradient(transposed);
    return transposed;
  }

  double at(const MatrixXd& transposed) const {
    return (product(transposed, gram) + 2 * slopes).cwiseProduct(transposed).sum();
  }
};

}  // namespace sdkde::detail
