#pragma once

#include <cmath>

#include "detail/core/input.hpp"

namespace sdkde {

/// Evenly spaced points in a box, ends included. The first axis runs fastest.
class Grid {
 public:
  /// A number of points for each axis.
  using Counts = Eigen::VectorX<Index>;

  /// The most points that a grid can have. A double for each takes 2 GiB.
  static constexpr Index max_size = Index{1} << 28;

  /// `count` points on a line.
  Grid(double lower, double upper, Index count)
      : lower_(detail::filled(1, lower)), upper_(detail::filled(1, upper)) {
    set_counts(detail::filled(1, detail::real(count)));
  }

  /// A box between two corners, with the same number of points on each axis.
  template <PointSet Lower, PointSet Upper>
  Grid(const Lower& lower, const Upper& upper, Index points_per_axis)
      : lower_(detail::as_vector(lower, "the grid's `lower`")),
        upper_(detail::as_vector(upper, "the grid's `upper`")) {
    set_counts(detail::filled(lower_.size(), detail::real(points_per_axis)));
  }

  /// A box between two corners, with a number of points for each axis.
  template <PointSet Lower, PointSet Upper, PointSet PerAxis>
  Grid(const Lower& lower, const Upper& upper, const PerAxis& counts)
      : lower_(detail::as_vector(lower, "the grid's `lower`")),
        upper_(detail::as_vector(upper, "the grid's `upper`")) {
    set_counts(detail::as_vector(counts, "the grid's `counts`"));
  }

  /// The lower corner.
  const Eigen::VectorXd& lower() const { return lower_; }
  /// The upper corner.
  const Eigen::VectorXd& upper() const { return upper_; }
  /// The number of points on each axis, at least 2.
  const Counts& counts() const { return counts_; }
  /// The number of axes.
  Index dimension() const { return counts_.size(); }
  /// The number of points in all.
  Index size() const { return size_; }

  /// The distance between neighbours along each axis.
  Eigen::VectorXd spacing() const {
    Eigen::VectorXd steps(dimension());
    for (Index j = 0; j < dimension(); ++j) steps[j] = step(j);
    return steps;
  }

  /// The coordinates along one axis.
  Eigen::VectorXd axis(Index j) const {
    if (j < 0 || j >= dimension())
      detail::refuse({"`axis` is ", j, "; it must lie from 0 to ", dimension() - 1});
    Eigen::VectorXd values(counts_[j]);
    write_axis(j, 1, 0, values);
    return values;
  }

  /// All the points, a row each.
  Eigen::MatrixXd points() const { return points(0, size()); }

  /// `count` of the points, from the `first`.
  Eigen::MatrixXd points(Index first, Index count) const {
    Eigen::MatrixXd rows = detail::new_matrix(count, dimension());
    for (Index j = 0, stride = 1; j < dimension(); stride *= counts_[j++])
      write_axis(j, stride, first, detail::column(rows, j));
    return rows;
  }

 private:
  double step(Index j) const { return (upper_[j] - lower_[j]) / detail::real(counts_[j] - 1); }

  /// Each coordinate stands `stride` times in turn.
  void write_axis(Index j, Index stride, Index first, Span<double> values) const {
    const Index last = counts_[j] - 1;
    const double spacing = step(j);
    Index k = first / stride % counts_[j];
    for (Index repeats = first % stride; double& value : values) {
      value = k == last ? upper_[j] : lower_[j] + detail::real(k) * spacing;
      if (++repeats < stride) continue;
      repeats = 0;
      k = k == last ? 0 : k + 1;
    }
  }

  void set_counts(Span<const double> counts) {
    using detail::refuse;
    if (counts.empty() || lower_.size() != counts.size() || upper_.size() != counts.size()) {
      refuse({"the grid has ", lower_.size(), " lower ends, ", upper_.size(), " upper ends and ",
              counts.size(), " counts; give one for each axis"});
    }
    double size = 1;
    for (Index j = 0; j < counts.size(); size *= counts[j++]) {
      if (!(lower_[j] < upper_[j]) || !std::isfinite(upper_[j] - lower_[j])) {
        refuse({"the grid's axis ", j, " runs from ", lower_[j], " to ", upper_[j],
                "; the ends must be finite and rising"},
               {.column = j});
      }
      if (!(counts[j] >= 2) || counts[j] != std::floor(counts[j])) {
        refuse({"the grid's axis ", j, " has ", counts[j],
                " points; it needs a whole number, at least 2"},
               {.column = j});
      }
    }
    if (size > detail::real(max_size))
      refuse({"the grid has ", size, " points and the limit is ", max_size,
              "; use fewer points on each axis"});
    size_ = static_cast<Index>(size);
    counts_.resize(counts.size());
    for (Index j = 0; j < counts.size(); ++j) counts_[j] = static_cast<Index>(counts[j]);
  }

  Eigen::VectorXd lower_;
  Eigen::VectorXd upper_;
  Counts counts_;
  Index size_ = 0;
};

}  // namespace sdkde
