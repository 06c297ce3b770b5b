#pragma once

#include <utility>

#include "../detail/base/input.hpp"
#include "../detail/linear/triangular.hpp"

namespace sdkde {

/// The kernel's covariance H, held as its lower Cholesky factor: H = L Lᵀ.
class Bandwidth {
 public:
  using Rows = Eigen::Ref<Eigen::MatrixXd>;

  /// H = h² I.
  static Bandwidth isotropic(double h, Index dimension) {
    return diagonal(Eigen::VectorXd::Constant(dimension, h));
  }

  /// H = diag(h)².
  static Bandwidth diagonal(Eigen::VectorXd h, std::string_view name = "the bandwidth") {
    for (Index j = 0; j < h.size(); ++j) {
      if (h[j] > 0 && std::isnormal(h[j])) continue;
      throw InvalidInput(
          detail::text(name, " is ", h[j], " for column ", j, "; it must be positive and finite"),
          {.column = j});
    }
    return {std::move(h), {}};
  }

  /// H itself, symmetric and positive definite.
  static Bandwidth full(Eigen::MatrixXd matrix, std::string_view name = "the bandwidth") {
    require_symmetric(matrix, name);
    if (const auto column = detail::factorise(matrix, 1e-15)) {
      throw InvalidInput(detail::text(name, " matrix is not positive definite at column ", *column,
                                      "; pass a covariance matrix of full rank"),
                         {.column = column});
    }
    return from_factor(std::move(matrix));
  }

  /// H = L Lᵀ, from the lower triangle of L.
  static Bandwidth from_factor(Eigen::MatrixXd factor) {
    Bandwidth result = diagonal(factor.diagonal());
    for (Index j = 0; j < factor.cols(); ++j) factor.col(j).head(j + 1).setZero();
    if (!factor.isZero(0)) result.below_ = std::move(factor);
    return result;
  }

  Index dimension() const { return diagonal_.size(); }
  bool is_diagonal() const { return below_.size() == 0; }

  bool is_uncorrelated(Index axis) const {
    return is_diagonal() || (below_.row(axis).isZero(0) && below_.col(axis).isZero(0));
  }

  /// h, if H = h² I.
  std::optional<double> isotropic_width() const {
    if (!is_diagonal() || diagonal_.minCoeff() != diagonal_.maxCoeff()) return std::nullopt;
    return diagonal_[0];
  }

  void require_dimension(Index columns, std::string_view name = "the bandwidth") const {
    if (dimension() == columns) return;
    throw InvalidInput(
        detail::text(name, " has ", dimension(), " axes but the points have ", columns,
                     " columns; give one number, one for each column, or a d x d matrix"));
  }

  /// H.
  Eigen::MatrixXd matrix() const {
    Eigen::MatrixXd h = factor();
    colour(h);
    return h;
  }

  /// L.
  Eigen::MatrixXd factor() const {
    Eigen::MatrixXd l = is_diagonal() ? Eigen::MatrixXd::Zero(dimension(), dimension()) : below_;
    l.diagonal() = diagonal_;
    return l;
  }

  /// √H_jj: the kernel's standard deviation along each axis.
  Eigen::VectorXd widths() const {
    Eigen::VectorXd widths = diagonal_;
    for (Index j = 0; j < below_.rows(); ++j) {
      widths[j] *= std::sqrt(1 + (below_.row(j) / diagonal_[j]).squaredNorm());
    }
    return widths;
  }

  /// The standard deviation along each axis when the others are held fixed.
  Eigen::VectorXd conditional_widths() const {
    if (is_diagonal()) return diagonal_;
    Eigen::MatrixXd across = diagonal_.asDiagonal();
    whiten(across);
    return diagonal_.cwiseQuotient(across.rowwise().norm());
  }

  /// log det L.
  double log_volume() const {
    double sum = 0;
    for (const double pivot : diagonal_) sum += std::log(pivot);
    return sum;
  }

  /// The kernel widened by a factor c, so c² H.
  Bandwidth scaled(double c) const { return {diagonal(c * diagonal_).diagonal_, c * below_}; }

  // Each of these maps every row v in place.

  /// v ← L⁻¹ v: an offset in the user's units to one in bandwidths.
  void whiten(Rows rows) const { apply(rows, {.transposed = false, .inverse = true}); }
  /// v ← L v: back again.
  void colour(Rows rows) const { apply(rows, {.transposed = false, .inverse = false}); }
  /// v ← Lᵀ v: a gradient in the user's units to one in bandwidths.
  void whiten_gradient(Rows rows) const { apply(rows, {.transposed = true, .inverse = false}); }
  /// v ← L⁻ᵀ v: back again.
  void colour_gradient(Rows rows) const { apply(rows, {.transposed = true, .inverse = true}); }

 private:
  struct Form {
    bool transposed;
    bool inverse;
  };

  Bandwidth(Eigen::VectorXd diagonal, Eigen::MatrixXd below)
      : diagonal_(std::move(diagonal)), below_(std::move(below)) {}

  static void require_symmetric(const Eigen::MatrixXd& h, std::string_view name) {
    if (h.rows() != h.cols()) {
      throw InvalidInput(
          detail::text(name, " matrix is ", h.rows(), " x ", h.cols(), "; it must be square"));
    }
    detail::require_finite(h, name, "pass a covariance matrix");
    for (Index j = 0; j < h.cols(); ++j) {
      for (Index i = 0; i < j; ++i) {
        const double scale = std::sqrt(std::abs(h(i, i))) * std::sqrt(std::abs(h(j, j)));
        if (std::abs(h(i, j) - h(j, i)) <= 1e-6 * scale) continue;
        throw InvalidInput(detail::text(name, " matrix is not symmetric at row ", i, ", column ", j,
                                        "; pass a covariance, not a factor of it"),
                           {.row = i, .column = j});
      }
    }
  }

  void apply(Rows& rows, Form form) const {
    detail::TriangularMap{diagonal_, below_, form.transposed, form.inverse}.apply(rows);
  }

  Eigen::VectorXd diagonal_;
  Eigen::MatrixXd below_;  // the rest of L; empty when H is diagonal
};

}  // namespace sdkde
