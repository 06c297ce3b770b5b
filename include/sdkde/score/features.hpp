// The linear model behind `ScoreMatching`: ŝ(z) = ψ(z) W.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "../bandwidth.hpp"
#include "../detail/core/simd/exponential.hpp"

namespace sdkde::detail {

/// ψ(z) = (bumps, z, 1), where bump j is exp(−|z − cⱼ|² / 2σ²).
SDKDE_ON_DEMAND struct Features {
  MatrixXd centres;
  double width = 1;  ///< σ

  Index bumps() const { return centres.rows(); }
  Index size() const { return bumps() + centres.cols() + 1; }

  /// For a panel's worth of points.
  void evaluate(Points z, Rows out) const {
    std::array<double, Panel::capacity> bump{};
    double* const values = bump.data();
    for (Index j = 0; j < bumps(); ++j) {
      bump.fill(0);
      for (Index k = 0; k < z.cols(); ++k) {
        const double centre = centres(j, k);
        SDKDE_VECTORISE
        for (Index i = 0; i < z.rows(); ++i) values[i] += square(z(i, k) - centre);
      }
      for (double& value : bump) value = std::max(value * (-0.5 / square(width)), -100.0);
      double offset = 0;
      exponentiate_rows<double>(best_isa(), 0, {values, &offset, &offset, 0, 1, z.rows()});
      std::copy_n(values, z.rows(), out.col(j).data());
    }
    copy(z, out.middle_cols(bumps(), z.cols()));
    fill(out.col(size() - 1), 1);
  }

  MatrixXd operator()(Points z) const {
    MatrixXd values(z.rows(), size());
    for (Index first = 0; first < z.rows(); first += Panel::capacity) {
      const Index count = std::min(Panel::capacity, z.rows() - first);
      evaluate(z.middle_rows(first, count), Rows(values).middle_rows(first, count));
    }
    return values;
  }

  /// The kernel's norm on the bumps, and next to nothing on the linear part.
  MatrixXd penalty(double ridge) const {
    MatrixXd matrix = diagonal_matrix(filled(size(), 1e-9));
    const MatrixXd overlaps = (*this)(centres);
    for (Index j = 0; j < bumps(); ++j) {
      add(column(matrix, j).segment(0, bumps()), column(overlaps, j), ridge);
      matrix(j, j) += 1e-4 * ridge;
    }
    return matrix;
  }
};

/// Hyvärinen's loss is the quadratic tr(Wᵀ G W) + 2 tr(B W), with G = Σ w ψᵀψ and B = Σ w ∇ψ.
SDKDE_ON_DEMAND struct MatchingLoss {
  MatrixXd gram;    ///< G
  MatrixXd slopes;  ///< B, a row for each axis

  MatchingLoss(const Features<>& features, Points z, Values weights, const Job& job)
      : slopes(zeros(z.cols(), features.size())) {
    const auto write = [&](Index first, Rows rows) {
      features.evaluate(z.middle_rows(first, rows.rows()), rows);
      VectorXd roots = to_vector(weights.segment(first, rows.rows()));
      for (double& root : Span<double>(roots)) root = std::sqrt(root);
      for (Index j = 0; j < rows.cols(); ++j) multiply(rows.col(j), roots);
    };
    gram = gram_matrix(z.rows(), features.size(), write, job);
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

  void include(const MatchingLoss& other) {
    add(gram, other.gram);
    add(slopes, other.slopes);
  }

  /// Wᵀ = −B (G + penalty)⁻¹; empty unless that matrix is positive definite.
  MatrixXd solve(MatrixXd penalty) const {
    add(penalty, gram);
    if (factorise(penalty, 1e-15) < penalty.rows()) return {};
    const Bandwidth system = Bandwidth::from_factor(std::move(penalty));
    MatrixXd solution = slopes;
    scale(solution, -1);
    system.whiten(solution);
    system.colour_gradient(solution);
    return solution;
  }

  /// At Wᵀ.
  double at(const MatrixXd& solution) const {
    return solution.size() == 0
               ? infinity
               : dot(product(solution, gram), solution) + 2 * dot(slopes, solution);
  }
};

}  // namespace sdkde::detail
