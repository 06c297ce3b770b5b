#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "../core/sort.hpp"
#include "../statistics/subsample.hpp"
#include "evaluator.hpp"

namespace sdkde::detail {

/// Finds local maxima by climbing from centres. Each climber measures its steps in the bandwidths
/// of the part that it started from.
SDKDE_ON_DEMAND class ModeSearch {
 public:
  ModeSearch(const Model& model, const Evaluator& evaluator)
      : model_(model), evaluator_(evaluator) {
    constexpr double most_climbers = 1024;
    constexpr double least_share = 1e-3;  // below which a part is a tail
    std::vector<double> starts;
    for (const Part& part : model.parts) {
      if (part.share < least_share && &part != &model.heaviest()) continue;
      const Sample few =
          thin(part.centres, static_cast<Index>(std::ceil(most_climbers * part.share)));
      const MatrixXd columns = transposed(few.points());
      for (const double value : Values(columns)) starts.push_back(value);
      bandwidths_.resize(bandwidths_.size() + to_size(few.size()), &part.bandwidth);
    }
    const Index d = model.dimension();
    points_ = transposed({starts.data(), d, std::ssize(bandwidths_), d});
    leave(model.transforms, points_);
    climb();
  }

  /// From these points in x, in steps of this bandwidth in y.
  ModeSearch(const Model& model, const Evaluator& evaluator, MatrixXd starts,
             const Bandwidth& bandwidth)
      : model_(model),
        evaluator_(evaluator),
        bandwidths_(to_size(starts.rows()), &bandwidth),
        points_(std::move(starts)) {
    climb();
  }

  /// Where each climber ended.
  const MatrixXd& summits() const { return points_; }

  /// Highest first, without those that lie within a fraction of a bandwidth of a higher one.
  MatrixXd distinct() const {
    MatrixXd y = points_;
    enter(model_.transforms, y, Job());
    const VectorXi order = falling_order(evaluator_.log_pdf(points_));
    std::vector<int> kept;
    for (const int row : RowList(order)) {
      const VectorXd widths = bandwidths_[to_size(row)]->widths();
      if (std::none_of(kept.begin(), kept.end(),
                       [&](int other) { return coincide(y, row, other, widths); }))
        kept.push_back(row);
    }
    return take_rows(points_, kept);
  }

 private:
  const Transform& transform(Index j) const { return model_.transforms[to_size(j)]; }

  bool coincide(Points y, Index a, Index b, Values widths) const {
    constexpr double nearest = 0.3;  // bandwidths
    const PointBuffer offset(y.cols());
    for (const Index row : {a, b}) {
      for (Index j = 0; j < y.cols(); ++j) {
        const Axis& axis = transform(j).range();
        const double gap = axis.is_periodic() ? std::remainder(y(a, j) - y(b, j), axis.length())
                                              : y(a, j) - y(b, j);
        if (std::abs(gap) > nearest * widths[j]) return false;
        offset.values()[j] = gap;
      }
      bandwidths_[to_size(row)]->whiten(offset.row());
      if (dot(offset.values(), offset.values()) > square(nearest)) return false;
    }
    return true;
  }

  /// In few dimensions all climbers step to the end, so that one lattice serves throughout. In
  /// more, those that have arrived drop out.
  void climb() {
    constexpr int most_rounds = 500;
    const double precision = std::max(1e-7, 10 * *model_.options.tolerance);
    steps_ = gradients_ = zeros(points_.cols(), points_.rows());
    stretches_ = filled(points_.rows(), 0.5);
    VectorXi moving = all_rows(points_.rows());
    for (int round = 0; round < most_rounds; ++round) {
      const MatrixXd scores = evaluator_.score(take_rows(points_, moving));
      std::vector<int> still;
      for (Index i = 0; i < moving.size(); ++i) {
        if (step(moving[i], row_of(scores, i)) >= precision) still.push_back(moving[i]);
      }
      if (still.empty()) break;
      if (points_.cols() > 3) moving = to_rows(still);
    }
  }

  /// A mean-shift step in y, stretched as Barzilai and Borwein (1988) do, and no longer than half
  /// a bandwidth. Returns its length.
  double step(Index row, VectorXd gradient) {
    const Index d = gradient.size();
    VectorXd y(d);
    for (Index j = 0; j < d; ++j) {
      const Axis& axis = transform(j).domain();
      const Transform::Value value = transform(j).at(points_(row, j));
      const bool is_blocked =
          !axis.is_periodic() && points_(row, j) == (gradient[j] < 0 ? axis.lower() : axis.upper());
      gradient[j] *= is_blocked ? 0 : 1 / value.slope;
      y[j] = value.y;
    }
    const Bandwidth& bandwidth = *bandwidths_[to_size(row)];
    bandwidth.whiten_gradient(as_row(gradient));
    if (!std::isfinite(dot(gradient, gradient))) return 0;  // beyond double precision
    const Span<double> last = column(steps_, row);
    const double curvature = dot(last, column(gradients_, row)) - dot(last, gradient);
    double& stretch = stretches_[row];
    stretch = std::min({curvature > 0 ? dot(last, last) / curvature : infinity, 2 * stretch,
                        0.5 / std::sqrt(dot(gradient, gradient)), 1e4});
    std::copy_n(gradient.data(), d, &gradients_(0, row));
    scale(gradient, stretch);
    std::copy_n(gradient.data(), d, last.data());

    bandwidth.colour(as_row(gradient));
    for (Index j = 0; j < d; ++j) {
      const Axis& range = transform(j).range();
      const Axis& domain = transform(j).domain();
      const double next = y[j] + gradient[j];
      points_(row, j) = range.contains(next)   ? transform(j).inverse(next)
                        : next < range.lower() ? domain.lower()
                                               : domain.upper();
    }
    return std::sqrt(dot(last, last));
  }

  const Model& model_;
  const Evaluator& evaluator_;
  std::vector<const Bandwidth*> bandwidths_;
  MatrixXd points_;     // in x
  MatrixXd steps_;      // a column for each climber: its last step, in bandwidths
  MatrixXd gradients_;  // and the gradient before that step
  VectorXd stretches_;
};

}  // namespace sdkde::detail
