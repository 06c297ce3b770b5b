#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "axis.hpp"
#include "detail/core/input.hpp"

namespace sdkde {

/// n finite points in d dimensions, with optional importance weights and an optional support. It
/// owns its data, never changes, and is cheap to copy.
class Sample {
 public:
  /// The largest weight must be at least this. Smaller ones have underflowed: Eigen's exp gives
  /// such numbers in place of 0.
  static constexpr double least_top_weight = 1e-305;

  /// Copies the points, which are one in each row. It throws `InvalidInput` unless all are finite.
  template <PointSet X>
  Sample(const X& points) : Sample(detail::to_matrix(points)) {}
  /// Takes the matrix over, without a copy.
  Sample(Eigen::MatrixXd&& points) : Sample(std::move(points), Eigen::VectorXd(), false) {}

  /// Points with a weight each. Weights are finite, not negative and not all zero. Their scale does
  /// not matter.
  template <PointSet X, PointSet W>
  Sample(const X& points, const W& weights)
      : Sample(detail::to_matrix(points), detail::as_vector(weights, "`weights`")) {}
  /// Takes the matrix and the weights over, without a copy.
  template <std::same_as<Eigen::MatrixXd> X>
  Sample(X&& points, Eigen::VectorXd&& weights)
      : Sample(std::forward<X>(points), std::move(weights), true) {}

  /// For weights that are known by their logarithms, at any size. −∞ is a weight of 0.
  template <PointSet X, PointSet W>
  static Sample from_log_weights(const X& points, const W& log_weights) {
    Eigen::VectorXd weights = detail::as_vector(log_weights, "`log_weights`");
    double top = std::numeric_limits<double>::lowest();
    for (Index i = 0; i < weights.size(); ++i) {
      if (!(weights[i] < detail::infinity)) {
        detail::refuse(
            {"`log_weights` has ", weights[i], " at row ", i, "; each must be a number or -inf"},
            {.row = i});
      }
      top = std::max(top, weights[i]);
    }
    detail::scale(weights, 1, -top);
    Sample sample(detail::to_matrix(points), detail::exponentials(std::move(weights)));
    sample.log_mean_weight_ += top;
    return sample;
  }

  /// Whether they have the same points and weights.
  bool operator==(const Sample& other) const {
    const auto same = [](Span<const double> a, Span<const double> b) {
      return a.size() == b.size() &&
             (a.data() == b.data() || std::equal(a.begin(), a.end(), b.begin()));
    };
    return size() == other.size() && same(points(), other.points()) &&
           same(unequal_weights(), other.unequal_weights());
  }

  /// The number of rows, n.
  Index size() const { return points().rows(); }
  /// The number of columns, d.
  Index dimension() const { return points().cols(); }
  /// The n × d matrix of points.
  const Eigen::MatrixXd& points() const { return table_->points; }
  /// A view of one column.
  Span<const double> column(Index j) const { return detail::column(points(), j); }

  /// The least value in each column.
  const Eigen::VectorXd& lower() const { return table_->lower; }
  /// The greatest value in each column.
  const Eigen::VectorXd& upper() const { return table_->upper; }

  /// False when all weights are equal.
  bool weighted() const { return weights_ != nullptr; }
  /// One row's weight. The weights sum to 1.
  double weight(Index row) const { return weights_ ? (*weights_)[row] : equal_weight_; }
  /// All the weights, which sum to 1.
  Eigen::VectorXd weights() const {
    return weights_ ? *weights_ : detail::filled(size(), equal_weight_);
  }
  /// A view of the weights; empty when they are all equal.
  Span<const double> unequal_weights() const {
    return weights_ ? Span<const double>(*weights_) : Span<const double>();
  }
  /// The logarithm of the mean weight, as the weights were given.
  double log_mean_weight() const { return log_mean_weight_; }

  /// How many independent rows of equal weight the sample is worth: Kish's 1 / Σ w², unless it was
  /// set by `with_effective_size`.
  double effective_size() const { return effective_size_; }

  /// The same rows, worth this many independent ones. Scores and selectors then take that on
  /// trust, and look for no chains or repeats.
  Sample with_effective_size(double size) const {
    detail::require_positive(size, "the effective size");
    Sample dependent = *this;
    dependent.effective_size_ = size;
    dependent.is_size_stated_ = true;
    return dependent;
  }

  /// Whether `with_effective_size` has been called.
  bool is_size_stated() const { return is_size_stated_; }

  /// An `Axis` for each column, or none for all of space.
  const std::vector<Axis>& support() const { return support_; }
  /// Column j's axis.
  Axis axis(Index j) const {
    return support_.empty() ? Axis::real() : support_[detail::to_size(j)];
  }

  /// Whether any axis is integer or categorical, or has a point mass.
  bool has_discrete_axes() const {
    return std::any_of(support_.begin(), support_.end(),
                       [](const Axis& axis) { return axis.is_discrete(); });
  }

  /// The same rows, with an `Axis` for each column. It throws `InvalidInput` at a value that its
  /// axis does not contain.
  Sample with_support(std::vector<Axis> support) const {
    if (!support.empty() && std::ssize(support) != dimension()) {
      detail::refuse({"`support` has ", support.size(), " axes for ", dimension(),
                      " columns; give one for each, with Axis::real() where there is no bound"});
    }
    bool is_all_space = true;
    for (Index j = 0; const Axis& axis : support) {
      require_inside(axis, j++);
      is_all_space = is_all_space && axis.is_real();
    }
    Sample bounded = *this;
    bounded.support_ = is_all_space ? std::vector<Axis>() : std::move(support);
    return bounded;
  }

  /// The same weights on other points, as many as these, and with no support.
  Sample moved_to(Eigen::MatrixXd points) const {
    if (points.rows() != size())
      detail::refuse({"moved_to needs ", size(), " rows, not ", points.rows()});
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

  Sample(Eigen::MatrixXd&& points, Eigen::VectorXd&& weights, bool has_weights)
      : table_(checked(std::move(points))),
        equal_weight_(1 / detail::real(size())),
        effective_size_(detail::real(size())) {
    if (has_weights) set_weights(std::move(weights));
  }

  static std::shared_ptr<const Table> checked(Eigen::MatrixXd points) {
    if (points.size() == 0) {
      detail::refuse({"`sample` is ", points.rows(), " x ", points.cols(),
                      "; it needs a row for each point, and at least one"});
    }
    detail::require_few_enough(points.rows(), "`sample`");
    Eigen::VectorXd lower(points.cols());
    Eigen::VectorXd upper(points.cols());
    for (Index j = 0; j < points.cols(); ++j) {
      const detail::Range range = detail::range_of(detail::column(points, j));
      if (!range.is_finite) detail::require_finite(points, "`sample`");
      lower[j] = range.lower;
      upper[j] = range.upper;
    }
    return std::make_shared<Table>(Table{std::move(points), std::move(lower), std::move(upper)});
  }

  void require_inside(const Axis& axis, Index j) const {
    if (!axis.is_discrete() && axis.contains(lower()[j]) && axis.contains(upper()[j])) return;
    Index i = 0;
    while (i < size() && axis.contains(points()(i, j))) ++i;
    if (i == size()) return;
    if (axis.is_integer() || axis.is_categorical()) {
      detail::refuse({"`sample` has ", points()(i, j), " at row ", i, ", column ", j,
                      ", which is not a whole number from ", axis.lower(), " to ", axis.upper(),
                      "; mend that row or change the axis"},
                     {.row = i, .column = j});
    }
    detail::refuse({"`sample` has ", points()(i, j), " at row ", i, ", column ", j,
                    axis.is_logarithmic() ? ", not strictly inside" : ", outside", " the bounds ",
                    axis.lower(), " to ", axis.upper(), "; drop that row or widen the bounds"},
                   {.row = i, .column = j});
  }

  void set_weights(Eigen::VectorXd weights) {
    using namespace detail;
    constexpr std::string_view hint = " (for logarithms, use Sample::from_log_weights)";
    if (weights.size() != size())
      refuse({"`weights` has ", weights.size(), " values for ", size(),
              " rows; give one for each row"});
    const Range range = range_of(weights);
    for (Index i = 0; i < size() && (!range.is_finite || range.lower < 0); ++i) {
      if (weights[i] >= 0 && std::isfinite(weights[i])) continue;
      refuse({"`weights` has ", weights[i], " at row ", i,
              "; weights must be finite and not negative", hint},
             {.row = i});
    }
    if (range.upper == 0) refuse({"`weights` are all 0; at least one must be positive", hint});
    if (range.upper < least_top_weight)
      refuse({"`weights` are at most ", range.upper, ", which has lost their ratios; rescale them",
              hint});

    log_mean_weight_ = std::log(range.upper);
    if (range.lower == range.upper) return;
    if (std::abs(sum(weights) - 1) < 1e-11) {  // left alone, so that saved weights keep their bits
      log_mean_weight_ = std::log(equal_weight_);
    } else {
      for (double& weight : Span<double>(weights)) weight /= range.upper;  // so the sum is finite
      const double total = sum(weights);
      scale(weights, 1 / total);
      log_mean_weight_ += std::log(total * equal_weight_);
    }
    effective_size_ = 1 / dot(weights, weights);
    weights_ = std::make_shared<Eigen::VectorXd>(std::move(weights));
  }

  std::shared_ptr<const Table> table_;
  std::shared_ptr<const Eigen::VectorXd> weights_;
  double equal_weight_;
  double effective_size_;
  bool is_size_stated_ = false;
  double log_mean_weight_ = 0;
  std::vector<Axis> support_;
};

}  // namespace sdkde
