#pragma once

#include <algorithm>
#include <cmath>

#include "loops.hpp"

namespace sdkde::detail {

/// Which component each of a panel's points belongs to: the E-step, and the heart of the score.
SDKDE_ON_DEMAND class Posterior {
 public:
  Posterior(Index dimension, Index most_components)
      : d_(dimension),
        points_(d_),
        scatter_(d_ <= 2 ? d_ * d_ : 0),
        offsets_(d_),
        mapped_(d_),
        shares_(most_components),
        totals_(2) {}

  /// `scatter`, if it has columns, holds each point's covariance, where it stands for a cell.
  /// `background` is the log-density of a flat extra component, which takes what no other explains.
  void evaluate(Span<const Factored> components, Points points, Points scatter = {},
                double background = -infinity) {
    count_ = points.rows();
    copy(points, points_.rows(count_));
    copy(scatter, scatter_.rows(count_));
    for (Index k = 0; k < components.size(); ++k) {
      dispatch(best_isa(), LogDensities{components[k], points_.column(0),
                                        scatter.cols() > 0 ? scatter_.column(0) : nullptr,
                                        offsets_.column(0), shares_.column(k), count_});
    }
    dispatch(best_isa(), Shares{shares_.column(0), totals_.column(0), totals_.column(1),
                                std::max(background, -1e300), components.size(), count_});
  }

  Index count() const { return count_; }
  const Panel& points() const { return points_; }
  const Panel& scatter() const { return scatter_; }

  /// Component k's share of each point.
  Values share(Index k) const { return {shares_.column(k), count_}; }
  /// The mixture's log-density at point i.
  double log_density(Index i) const {
    return totals_.column(0)[i] + std::log(totals_.column(1)[i]);
  }

  /// (x − mean) m, valid until the next call.
  const Panel& mapped(const Factored& component, Points m) {
    for (Index j = 0; j < d_; ++j) {
      const double* const x = points_.column(j);
      double* const offset = offsets_.column(j);
      const double mean = component.mean[j];
      SDKDE_VECTORISE
      for (Index i = 0; i < count_; ++i) offset[i] = x[i] - mean;
    }
    mapped_.set_product(offsets_, m, count_);
    return mapped_;
  }

 private:
  Index d_;
  Index count_ = 0;
  Panel points_;
  Panel scatter_;
  Panel offsets_;
  Panel mapped_;
  Panel shares_;
  Panel totals_;
};

/// Calls visit(posterior, first, run) on each panel's worth of the points, in parallel.
SDKDE_ON_DEMAND void for_each_panel(Points points, Index components, const Job& job,
                                    FunctionRef<void(Posterior<>&, Index, Points)> visit) {
  const Index step =
      Panel::capacity *
      std::clamp<Index>(points.rows() / (Panel::capacity * 4 * job.threads()), 2, 32);
  job.for_each_run(points.rows(), step, [&](Index begin, Index size) {
    Posterior<> posterior(points.cols(), components);
    for (Index first = begin; first < begin + size; first += Panel::capacity)
      visit(posterior, first,
            points.middle_rows(first, std::min(Panel::capacity, begin + size - first)));
  });
}

}  // namespace sdkde::detail
