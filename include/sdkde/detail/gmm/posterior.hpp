#pragma once

#include <span>

#include "../linear/dense.hpp"
#include "../simd/exponential.hpp"
#include "gaussian_mixture.hpp"

namespace sdkde::detail {

/// Which component each of a panel's points belongs to: the E-step, and the heart of the score.
class Posterior {
 public:
  using Column = Eigen::Map<ArrayXd, Eigen::Aligned16>;

  Posterior(Index dimension, Index most_components)
      : d_(dimension),
        offsets_(dimension),
        scratch_(dimension),
        shares_(most_components),
        totals_(2),
        zeros_(VectorXd::Zero(most_components)),
        unused_(most_components) {}

  /// `scatter`, if not empty, holds each point's covariance, where it stands for a cell of points.
  /// `background` is the log-density of a flat extra component, which takes what no other explains.
  void evaluate(std::span<const Prepared> components, const Points& points, const Points& scatter,
                double background = -infinity) {
    count_ = points.rows();
    const Index size = std::ssize(components);
    Column top = column(totals_, 0);
    top.setConstant(std::max(background, -1e300));
    for (Index k = 0; k < size; ++k) {
      log_density(components[to_size(k)], points, scatter, share(k));
      top = top.max(share(k));
    }
    for (Index k = 0; k < size; ++k) share(k) -= top;
    exponentiate(size);
    Column sum = column(totals_, 1);
    sum = share(0);
    for (Index k = 1; k < size; ++k) sum += share(k);
    if (background > -infinity) sum += (background - top).max(-600.0).exp();
  }

  /// Component k's share of each point is share(k) / total().
  Column share(Index k) const { return column(shares_, k); }
  Column total() const { return column(totals_, 1); }

  /// The mixture's log-density is log_unit() + log total().
  Column log_unit() const { return column(totals_, 0); }

  /// x − mean, valid until the next call.
  const Panel& offsets(const Prepared& component, const Points& points) {
    for (Index j = 0; j < d_; ++j) column(offsets_, j) = points.col(j).array() - component.mean[j];
    return offsets_;
  }

  /// (x − mean) m, valid until the next call.
  const Panel& mapped(const Prepared& component, const Points& points, const MatrixXd& m) {
    scratch_.set_product(offsets(component, points), m, count_);
    return scratch_;
  }

  Column column(const Panel& panel, Index j) const { return {panel.column(j), count_}; }

 private:
  void log_density(const Prepared& component, const Points& points, const Points& scatter,
                   Column out) {
    const auto offset = [&](Index j) { return points.col(j).array() - component.mean[j]; };
    const MatrixXd& w = component.whitener;
    if (d_ == 1) {
      out = component.log_peak - 0.5 * (w(0, 0) * offset(0)).square();
    } else {
      const Panel& z = mapped(component, points, w);
      out = component.log_peak - 0.5 * column(z, 0).square();
      for (Index j = 1; j < d_; ++j) out -= 0.5 * column(z, j).square();
    }
    for (Index j = 0; j < scatter.cols(); ++j)
      out -= 0.5 * component.precision(j) * scatter.col(j).array();
  }

  void exponentiate(Index size) {
    dispatch(best_isa(), RowExponentials<double, 5>{shares_.column(0), zeros_.data(),
                                                    unused_.data(), Panel::stride, size, count_});
  }

  Index d_;
  Index count_ = 0;
  Panel offsets_;
  Panel scratch_;
  Panel shares_;
  Panel totals_;
  VectorXd zeros_;
  VectorXd unused_;
};

}  // namespace sdkde::detail
