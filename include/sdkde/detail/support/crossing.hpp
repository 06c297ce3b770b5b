// Which ends of a support the kernels cross, and what that costs.
#pragma once

#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "../../context.hpp"
#include "../core/normal.hpp"
#include "../sum/images.hpp"
#include "transforms.hpp"

namespace sdkde::detail {

inline Index count_closed(const std::vector<Axis>& axes) {
  return std::count_if(axes.begin(), axes.end(), [](const Axis& axis) { return !axis.is_real(); });
}

/// The sample's support, less the bounds that under a share `tolerance` of the kernels' mass
/// crosses. Those just cut the estimate off. An outside engine may hold other sources too, so with
/// one they are all kept.
inline std::vector<Axis> crossed_support(const Sample& centres, const Bandwidth& bandwidth,
                                         const RadialKernel& kernel, const Options& options) {
  if (count_closed(centres.support()) <= 3 || options.engine) return centres.support();
  const double tolerance = *options.tolerance;
  const VectorXd widths = bandwidth.widths();
  const double reach = kernel.reach_among(1, tolerance);
  const double least = tolerance / (4 * real(centres.dimension()));
  const auto end = [&](Index j, double bound, double side) {
    if (std::isinf(bound)) return bound;
    double mass = 0;
    for (Index i = 0; i < centres.size() && mass <= least; ++i) {
      const double distance = side * (centres.points()(i, j) - bound) / widths[j];
      if (distance < reach)
        mass += centres.weight(i) * (kernel.is_gaussian() ? normal_cdf(-distance) : 1);
    }
    return mass > least ? bound : -side * infinity;
  };
  std::vector<Axis> axes = centres.support();
  for (Index j = 0; j < centres.dimension(); ++j) {
    Axis& axis = axes[to_size(j)];
    if (!axis.is_bounded()) continue;
    const double lower = end(j, axis.lower(), 1);
    axis = Axis::bounded(lower, end(j, axis.upper(), -1));
  }
  return axes;
}

/// The centres folded into these axes, with the ends that their kernels cross as their support.
inline Sample on_support(const Sample& centres, const std::vector<Axis>& axes,
                         const Bandwidth& bandwidth, const RadialKernel& kernel,
                         const Options& options) {
  const Sample inside = folded(centres, axes);
  return inside.with_support(crossed_support(inside, bandwidth, kernel, options));
}

/// About how many images, itself included, a point of the sample has within the kernel's reach.
inline double mean_image_count(const Sample& sample, const Bandwidth& bandwidth, double reach) {
  const VectorXi rows = some_rows(sample.size(), 64);
  const VectorXd widths = bandwidth.widths();
  double sum = 0;
  for (const int row : RowList(rows)) {
    double count = 1;
    for (Index j = 0; j < sample.dimension(); ++j)
      count *= appearances(sample.axis(j), sample.points()(row, j), reach * widths[j]);
    sum += count;
  }
  return sum / real(rows.size());
}

/// An H that has no correlation on the closed axes, and is no wider than the given one in any
/// direction. Each axis' couplings b leave the precision matrix, and terms that outweigh them come
/// in: ρ times its diagonal entry, and b bᵀ / ρ, where ρ is the axis' multiple correlation.
SDKDE_ON_DEMAND SDKDE_SETUP Bandwidth decorrelated(const Bandwidth& bandwidth,
                                                   const std::vector<Axis>& axes) {
  const auto inverse_of = [](MatrixXd matrix) {
    const Bandwidth form = Bandwidth::full(std::move(matrix));
    MatrixXd inverse = identity(form.dimension());
    form.whiten(inverse);
    form.colour_gradient(inverse);
    return inverse;
  };
  MatrixXd precision = inverse_of(bandwidth.correlations());
  for (Index j = 0; j < precision.rows(); ++j) {
    if (axes[to_size(j)].is_real()) continue;
    VectorXd coupling = filled(precision.rows(), 0);
    for (Index k = 0; k < precision.rows(); ++k) {
      if (k != j) coupling[k] = std::exchange(precision(k, j), 0) / std::sqrt(precision(j, j));
      precision(j, k) = precision(k, j);
    }
    if (dot(coupling, coupling) == 0) continue;
    VectorXd reduced = coupling;
    Bandwidth::full(precision).whiten(as_row(reduced));
    const double rho = std::sqrt(dot(reduced, reduced));
    precision(j, j) *= 1 + rho;
    add_outer(precision, coupling, 1 / rho);
  }
  return Bandwidth::full(inverse_of(std::move(precision))).stretched(bandwidth.widths());
}

/// The bandwidth, without its correlations on closed axes where their images would be too many to
/// sum one by one.
inline Bandwidth usable(const Bandwidth& bandwidth, const Sample& sample,
                        const FitContext& context) {
  bandwidth.require_dimension(sample.dimension());
  if (bandwidth.is_diagonal() || count_closed(sample.support()) <= 3) return bandwidth;
  const std::vector<Axis> axes =
      crossed_support(sample, bandwidth, context.kernel(), context.options());
  const double reach = context.kernel().reach_among(sample.size(), *context.options().tolerance);
  const Index closed = count_closed(axes);
  if (closed <= 3 ||
      (closed <= 8 && mean_image_count(sample.with_support(axes), bandwidth, reach) <= 16))
    return bandwidth;
  context.note(Diagnostic::Kind::diagonal_bandwidth,
               "kernels cross the ends of many axes, so the bandwidth has no correlation on those");
  return decorrelated(bandwidth, axes);
}

}  // namespace sdkde::detail
