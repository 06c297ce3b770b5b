#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>
#include <utility>

#include "detail/core/input.hpp"
#include "detail/core/triangular.hpp"

namespace sdkde {

/// The kernel's covariance H, held as its lower Cholesky factor: H = L Lᵀ.
class Bandwidth {
 public:
  /// H = h² I.
  static Bandwidth isotropic(double h, Index dimension) {
    return diagonal(detail::filled(dimension, h));
  }

  /// H = diag(h)². Errors call it by `name`.
  static Bandwidth diagonal(Eigen::VectorXd h, std::string_view name = "the bandwidth") {
    for (Index j = 0; j < h.size(); ++j) {
      if (h[j] > 0 && std::isnormal(h[j])) continue;
      detail::refuse({name, " is ", h[j], " for column ", j, "; it must be positive and finite"},
                     {.column = j});
    }
    return {std::move(h), {}};
  }

  /// H itself, symmetric and positive definite.
  static Bandwidth full(Eigen::MatrixXd matrix, std::string_view name = "the bandwidth") {
    require_symmetric(matrix, name);
    if (const Index j = detail::factorise(matrix, 1e-15); j < matrix.cols()) {
      detail::refuse({name, " matrix is not positive definite at column ", j,
                      "; pass a covariance matrix of full rank"},
                     {.column = j});
    }
    return from_factor(std::move(matrix));
  }

  /// H = L Lᵀ, from the lower triangle of L.
  static Bandwidth from_factor(Eigen::MatrixXd factor) {
    Bandwidth result = diagonal(detail::diagonal_of(factor));
    for (Index j = 0; j < factor.cols(); ++j) detail::fill({&factor(0, j), j + 1}, 0);
    const detail::Values entries = factor;
    if (std::any_of(entries.begin(), entries.end(), [](double entry) { return entry != 0; }))
      result.below_ = std::move(factor);
    return result;
  }

  /// The number of axes, d.
  Index dimension() const { return diagonal_.size(); }
  /// Whether H has no covariance between any two axes.
  bool is_diagonal() const { return below_.size() == 0; }

  /// Whether H has no covariance between this axis and any other.
  bool is_uncorrelated(Index axis) const {
    for (Index k = 0; k < below_.rows(); ++k) {
      if (below_(axis, k) != 0 || below_(k, axis) != 0) return false;
    }
    return true;
  }

  /// h, if H = h² I.
  std::optional<double> isotropic_width() const {
    if (!is_diagonal() || detail::smallest(diagonal_) != detail::largest(diagonal_))
      return std::nullopt;
    return diagonal_[0];
  }

  /// Throws `InvalidInput` unless it has this many axes. The message calls it by `name`.
  void require_dimension(Index columns, std::string_view name = "the bandwidth") const {
    if (dimension() == columns) return;
    detail::refuse({name, " has ", dimension(), " axes but the points have ", columns,
                    " columns; give one number, one for each column, or a d x d matrix"});
  }

  /// The d × d covariance matrix H.
  Eigen::MatrixXd matrix() const {
    Eigen::MatrixXd h = factor();
    colour(h);
    return h;
  }

  /// The lower Cholesky factor L.
  Eigen::MatrixXd factor() const {
    Eigen::MatrixXd l = detail::diagonal_matrix(diagonal_);
    if (!is_diagonal()) detail::add(l, below_);
    return l;
  }

  /// L's diagonal.
  const Eigen::VectorXd& pivots() const { return diagonal_; }

  /// √H_jj: the kernel's standard deviation along each axis.
  SDKDE_NOINLINE Eigen::VectorXd widths() const {
    Eigen::VectorXd widths = diagonal_;
    for (Index j = 0; j < below_.rows(); ++j) {
      double ratio = 1;  // of H_jj to L_jj², which cannot overflow as H_jj can
      for (Index k = 0; k < j; ++k) ratio += detail::square(below_(j, k) / diagonal_[j]);
      widths[j] *= std::sqrt(ratio);
    }
    return widths;
  }

  /// The standard deviation along each axis when the others are held fixed.
  Eigen::VectorXd conditional_widths() const {
    if (is_diagonal()) return diagonal_;
    Eigen::MatrixXd across = detail::diagonal_matrix(diagonal_);
    whiten(across);
    Eigen::VectorXd widths = detail::squared_norms(across);
    for (Index j = 0; j < widths.size(); ++j) widths[j] = diagonal_[j] / std::sqrt(widths[j]);
    return widths;
  }

  /// log det L.
  double log_volume() const {
    double sum = 0;
    for (const double pivot : detail::Values(diagonal_)) sum += std::log(pivot);
    return sum;
  }

  /// The kernel widened by a factor c, so c² H.
  SDKDE_NOINLINE Bandwidth scaled(double c) const {
    return stretched(detail::filled(dimension(), c));
  }

  /// The kernel widened by a factor of its own along each axis.
  Bandwidth stretched(Span<const double> factors) const {
    Eigen::VectorXd pivots = diagonal_;
    detail::multiply(pivots, factors);
    Bandwidth result = diagonal(std::move(pivots));
    result.below_ = detail::copy_of(below_);
    for (Index j = 0; j < below_.cols(); ++j)
      detail::multiply(detail::column(result.below_, j), factors);
    return result;
  }

  /// The correlation matrix of H.
  Eigen::MatrixXd correlations() const {
    Eigen::VectorXd factors = widths();
    for (double& factor : Span<double>(factors)) factor = 1 / factor;
    return stretched(factors).matrix();
  }

  /// Maps each row v to L⁻¹ v: an offset in the data's units to one in bandwidths.
  void whiten(Rows rows) const { map(false, true).apply(rows); }
  /// Maps each row v to L v, which undoes `whiten`.
  void colour(Rows rows) const { map(false, false).apply(rows); }
  /// Maps each row v to Lᵀ v: a gradient in the data's units to one in bandwidths.
  void whiten_gradient(Rows rows) const { map(true, false).apply(rows); }
  /// Maps each row v to L⁻ᵀ v, which undoes `whiten_gradient`.
  void colour_gradient(Rows rows) const { map(true, true).apply(rows); }

 private:
  Bandwidth(Eigen::VectorXd diagonal, Eigen::MatrixXd below)
      : diagonal_(std::move(diagonal)), below_(std::move(below)) {}

  static void require_symmetric(Points h, std::string_view name) {
    if (h.rows() != h.cols())
      detail::refuse({name, " matrix is ", h.rows(), " x ", h.cols(), "; it must be square"});
    detail::require_finite(h, name, "pass a covariance matrix");
    for (Index j = 0; j < h.cols(); ++j) {
      for (Index i = 0; i < j; ++i) {
        const double scale = std::sqrt(std::abs(h(i, i))) * std::sqrt(std::abs(h(j, j)));
        if (std::abs(h(i, j) - h(j, i)) <= 1e-6 * scale) continue;
        detail::refuse({name, " matrix is not symmetric at row ", i, ", column ", j,
                        "; pass a covariance, not a factor of it"},
                       {.row = i, .column = j});
      }
    }
  }

  detail::TriangularMap map(bool transposed, bool inverse) const {
    return {diagonal_, below_, transposed, inverse};
  }

  Eigen::VectorXd diagonal_;
  Eigen::MatrixXd below_;  // the rest of L; empty when H is diagonal
};

}  // namespace sdkde
