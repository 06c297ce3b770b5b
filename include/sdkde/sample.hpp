#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "axis.hpp"
#include "detail/base/input.hpp"
#include "detail/base/range.hpp"

namespace sdkde {

/// n finite points in d dimensions, with optional importance weights. It owns its data, never
/// changes, and is cheap to copy.
class Sample {
 public:
  /// Weights that are all smaller have underflowed: Eigen's exp gives such numbers in place of 0.
  static constexpr double least_top_weight = 1e-305;

  template <PointSet X>
  Sample(const X& points) : Sample(detail::to_matrix(points)) {}

  Sample(Eigen::MatrixXd&& points)
      : table_(checked(std::move(points))), effective_size_(static_cast<double>(size())) {}

  /// Weights are finite, not negative and not all zero. Their scale does not matter.
  template <PointSet X, PointSet W>
  Sample(const X& points, const W& weights) : Sample(points) {
    set_weights(detail::as_vector(weights, "`weights`"));
  }

  /// For weights that are known by their logarithms, at any size. −∞ is a weight of 0.
  template <PointSet X, PointSet W>
  static Sample from_log_weights(const X& points, const W& log_weights) {
    Eigen::VectorXd weights = detail::as_vector(log_weights, "`log_weights`");
    double top = std::numeric_limits<double>::lowest();
    for (Index i = 0; i < weights.size(); ++i) {
      if (!(weights[i] < detail::infinity)) {
        throw InvalidInput(detail::text("`log_weights` has ", weights[i], " at row ", i,
                                        "; each must be a number or -inf"),
                           {.row = i});
      }
      top = std::max(top, weights[i]);
    }
    for (double& weight : weights) weight = std::exp(weight - top);
    Sample sample(points, weights);
    sample.log_mean_weight_ += top;
    return sample;
  }

  Index size() const { return points().rows(); }
  Index dimension() const { return points().cols(); }
  const Eigen::MatrixXd& points() const { return table_->points; }

  /// The least and the greatest value in each column.
  const Eigen::VectorXd& lower() const { return table_->lower; }
  const Eigen::VectorXd& upper() const { return table_->upper; }

  /// False when all weights are equal.
  bool weighted() const { return weights_ != nullptr; }

  /// The weights sum to 1.
  double weight(Index row) const { return weights_ ? (*weights_)[row] : 1 / effective_size_; }
  Eigen::VectorXd weights() const {
    return weights_ ? *weights_ : Eigen::VectorXd::Constant(size(), 1 / effective_size_);
  }

  /// The logarithm of the mean weight, as the weights were given.
  double log_mean_weight() const { return log_mean_weight_; }

  /// Kish's effective size, 1 / Σ w².
  double effective_size() const { return effective_size_; }

  /// An `Axis` for each column, or none for all of space.
  const std::vector<Axis>& support() const { return support_; }

  Sample with_support(std::vector<Axis> support) const {
    if (!support.empty() && std::ssize(support) != dimension()) {
      throw InvalidInput(
          detail::text("`support` has ", support.size(), " axes for ", dimension(),
                       " columns; give one for each, with Axis::real() where there is no bound"));
    }
    for (Index j = 0; j < std::ssize(support); ++j) require_inside(support[detail::to_size(j)], j);
    Sample bounded = *this;
    bounded.support_ = std::move(support);
    return bounded;
  }

  /// The same weights on other points, as many as these, and with no support.
  Sample moved_to(Eigen::MatrixXd points) const {
    if (points.rows() != size()) {
      throw InvalidInput(detail::text("moved_to needs ", size(), " rows, not ", points.rows()));
    }
    Sample moved = *this;
    moved.support_.clear();
    moved.table_ = checked(std::move(points));
    return moved;
  }

 private:
  struct Table {
    Eigen::MatrixXd points;
    Eigen::VectorXd lower;
    Eigen::VectorXd upper;
  };

  static std::shared_ptr<const Table> checked(Eigen::MatrixXd points) {
    if (points.size() == 0) {
      throw InvalidInput(detail::text("`sample` is ", points.rows(), " x ", points.cols(),
                                      "; it needs a row for each point, and at least one"));
    }
    detail::require_few_enough(points.rows(), "`sample`");
    Eigen::VectorXd lower(points.cols());
    Eigen::VectorXd upper(points.cols());
    for (Index j = 0; j < points.cols(); ++j) {
      const detail::Range range = detail::range_of(points.col(j).data(), points.rows());
      if (!range.is_finite) detail::require_finite(points, "`sample`");
      lower[j] = range.lower;
      upper[j] = range.upper;
    }
    return std::make_shared<Table>(Table{std::move(points), std::move(lower), std::move(upper)});
  }

  void require_inside(const Axis& axis, Index j) const {
    if (axis.contains(lower()[j]) && axis.contains(upper()[j])) return;
    Index i = 0;
    while (axis.contains(points()(i, j))) ++i;
    throw InvalidInput(detail::text("`sample` has ", points()(i, j), " at row ", i, ", column ", j,
                                    ", outside the bounds ", axis.lower(), " to ", axis.upper(),
                                    "; drop that row or widen the bounds"),
                       {.row = i, .column = j});
  }

  void set_weights(Eigen::VectorXd weights) {
    constexpr std::string_view hint = " (for logarithms, use Sample::from_log_weights)";
    if (weights.size() != size()) {
      throw InvalidInput(detail::text("`weights` has ", weights.size(), " values for ", size(),
                                      " rows; give one for each row"));
    }
    for (Index i = 0; i < size(); ++i) {
      if (weights[i] >= 0 && std::isfinite(weights[i])) continue;
      throw InvalidInput(detail::text("`weights` has ", weights[i], " at row ", i,
                                      "; weights must be finite and not negative", hint),
                         {.row = i});
    }
    const double largest = weights.maxCoeff();
    if (largest == 0)
      throw InvalidInput(detail::text("`weights` are all 0; at least one must be positive", hint));
    if (largest < least_top_weight) {
      throw InvalidInput(detail::text("`weights` are at most ", largest,
                                      ", which has lost their ratios; rescale them", hint));
    }
    log_mean_weight_ = std::log(largest) + std::log((weights / largest).mean());
    if (weights.minCoeff() == largest) return;
    if (!(std::abs(weights.sum() - 1) < 1e-11)) {  // so that saved weights come back to the bit
      weights /= largest;                          // first, so that the sum cannot overflow
      weights /= weights.sum();
    }
    effective_size_ = 1 / weights.squaredNorm();
    weights_ = std::make_shared<Eigen::VectorXd>(std::move(weights));
  }

  std::shared_ptr<const Table> table_;
  std::shared_ptr<const Eigen::VectorXd> weights_;
  double effective_size_;
  double log_mean_weight_ = 0;
  std::vector<Axis> support_;
};

}  // namespace sdkde
