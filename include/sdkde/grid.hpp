#pragma once

#include <utility>

#include "detail/base/input.hpp"

namespace sdkde {

/// Evenly spaced points in a box, ends included. The first axis runs fastest.
class Grid {
 public:
  using Counts = Eigen::VectorX<Index>;

  /// 2 GiB of doubles.
  static constexpr Index max_size = Index{1} << 28;

  Grid(double lower, double upper, Index count)
      : Grid(Eigen::VectorXd::Constant(1, lower), Eigen::VectorXd::Constant(1, upper), count) {}

  template <PointSet Lower, PointSet Upper>
  Grid(const Lower& lower, const Upper& upper, Index points_per_axis)
      : Grid(lower, upper, Counts::Constant(detail::as_doubles(lower).size(), points_per_axis)) {}

  template <PointSet Lower, PointSet Upper, PointSet PerAxis>
  Grid(const Lower& lower, const Upper& upper, const PerAxis& counts)
      : lower_(detail::as_vector(lower, "the grid's `lower`")),
        upper_(detail::as_vector(upper, "the grid's `upper`")),
        counts_(checked(detail::as_vector(counts, "the grid's `counts`"))) {}

  const Eigen::VectorXd& lower() const { return lower_; }
  const Eigen::VectorXd& upper() const { return upper_; }
  const Counts& counts() const { return counts_; }
  Index dimension() const { return counts_.size(); }
  Index size() const { return counts_.prod(); }

  /// The distance between neighbours along each axis.
  Eigen::VectorXd spacing() const {
    return (upper_ - lower_).array() / (counts_.array() - 1).cast<double>();
  }

  /// The coordinates along one axis.
  Eigen::VectorXd axis(Index j) const {
    return Eigen::VectorXd::LinSpaced(counts_[j], lower_[j], upper_[j]);
  }

  /// All the points, or `count` of them from the `first`, a row each.
  Eigen::MatrixXd points() const { return points(0, size()); }
  Eigen::MatrixXd points(Index first, Index count) const {
    Eigen::MatrixXd rows = detail::large_matrix(count, dimension());
    Index stride = 1;
    for (Index j = 0; j < dimension(); stride *= counts_[j++]) {
      const Index last = counts_[j] - 1;
      const double step = (upper_[j] - lower_[j]) / static_cast<double>(last);
      Index k = first / stride % counts_[j];
      for (Index i = 0, repeats = first % stride; i < count; ++i) {
        rows(i, j) = k == last ? upper_[j] : lower_[j] + static_cast<double>(k) * step;
        if (++repeats < stride) continue;
        repeats = 0;
        k = k == last ? 0 : k + 1;
      }
    }
    return rows;
  }

 private:
  Counts checked(const Eigen::VectorXd& counts) const {
    using detail::text;
    if (counts.size() == 0 || lower_.size() != counts.size() || upper_.size() != counts.size()) {
      throw InvalidInput(text("the grid has ", lower_.size(), " lower ends, ", upper_.size(),
                              " upper ends and ", counts.size(),
                              " counts; give one for each axis"));
    }
    for (Index j = 0; j < counts.size(); ++j) {
      if (!(lower_[j] < upper_[j]) || !std::isfinite(upper_[j] - lower_[j])) {
        throw InvalidInput(text("the grid's axis ", j, " runs from ", lower_[j], " to ", upper_[j],
                                "; the ends must be finite and rising"),
                           {.column = j});
      }
      if (!(counts[j] >= 2) || counts[j] != std::floor(counts[j])) {
        throw InvalidInput(text("the grid's axis ", j, " has ", counts[j],
                                " points; it needs a whole number, at least 2"),
                           {.column = j});
      }
    }
    if (counts.prod() > static_cast<double>(max_size)) {
      throw InvalidInput(text("the grid has ", counts.prod(), " points and the limit is ", max_size,
                              "; use fewer points on each axis"));
    }
    return counts.cast<Index>();
  }

  Eigen::VectorXd lower_;
  Eigen::VectorXd upper_;
  Counts counts_;
};

}  // namespace sdkde
