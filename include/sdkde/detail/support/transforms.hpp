// The transforms of all the axes together.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "../../sample.hpp"
#include "../../transform.hpp"
#include "../core/job.hpp"

namespace sdkde::detail {

/// One for each axis.
using Transforms = std::vector<Transform>;

inline bool has_steps(const Transforms& transforms) {
  return std::any_of(transforms.begin(), transforms.end(),
                     [](const Transform& t) { return !t.steps().empty(); });
}

/// Whether y = x on all of space.
inline bool is_trivial(const Transforms& transforms) {
  return std::all_of(transforms.begin(), transforms.end(),
                     [](const Transform& t) { return t.steps().empty() && t.domain().is_real(); });
}

inline std::vector<Axis> ranges_of(const Transforms& transforms) {
  std::vector<Axis> axes;
  for (const Transform& transform : transforms) axes.push_back(transform.range());
  return axes;
}

/// Moves a row from x to y and returns log |dy/dx|. Outside the support, and at infinity, it
/// returns −∞ and leaves some finite point of the range.
inline double enter(const Transforms& transforms, Rows points, Index row) {
  double log_slope = 0;
  for (Index j = 0; const Transform& transform : transforms) {
    double& x = points(row, j++);
    if (std::isinf(x) || !transform.domain().contains(x)) {
      x = std::clamp(0.0, transform.range().lower(), transform.range().upper());
      log_slope = -infinity;
      continue;
    }
    const Transform::Value value = transform.at(x);
    x = value.y;
    if (value.slope != 1) log_slope += std::log(std::min(value.slope, 1e308));
  }
  return log_slope;
}

/// The same for every row.
inline VectorXd enter(const Transforms& transforms, Rows points, const Job& job) {
  VectorXd log_slopes = new_vector(points.rows());
  job.silent().for_each_run(points.rows(), 1 << 13, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) log_slopes[i] = enter(transforms, points, i);
  });
  return log_slopes;
}

/// Moves every row from y to x.
inline void leave(const Transforms& transforms, Rows points) {
  for (Index j = 0; const Transform& transform : transforms) {
    const Span<double> values = points.col(j++);
    if (transform.steps().empty() && transform.domain().is_real()) continue;
    for (double& value : values) value = transform.inverse(value);
  }
}

/// The sample with every point mirrored or wrapped into these axes, which become its support.
inline Sample folded(const Sample& sample, const std::vector<Axis>& axes) {
  MatrixXd points;
  for (Index j = 0; j < std::ssize(axes); ++j) {
    const Axis& axis = axes[to_size(j)];
    if (sample.lower()[j] >= axis.lower() && sample.upper()[j] <= axis.upper()) continue;
    if (points.size() == 0) points = copy_of(sample.points());
    for (double& value : column(points, j)) value = axis.fold(value);
  }
  return (points.size() == 0 ? sample : sample.moved_to(std::move(points))).with_support(axes);
}

/// The sample in y, with the ranges as its support.
inline Sample transformed(const Transforms& transforms, const Sample& sample, const Job& job) {
  if (!has_steps(transforms)) return folded(sample, ranges_of(transforms));
  MatrixXd points = new_matrix(sample.size(), sample.dimension());
  job.silent().for_each_run(sample.size(), 1 << 13, [&](Index first, Index count) {
    for (Index j = 0; j < points.cols(); ++j) {
      for (Index i = first; i < first + count; ++i)
        points(i, j) = transforms[to_size(j)](sample.points()(i, j));
    }
  });
  return folded(sample.moved_to(std::move(points)), ranges_of(transforms));
}

}  // namespace sdkde::detail
