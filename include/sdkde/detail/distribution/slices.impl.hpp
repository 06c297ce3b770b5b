// Marginals and conditionals of a mixture of Gaussian kernels, which are again such mixtures.
#pragma once

#include "../support/images.hpp"
#include "kernel_mixture.hpp"

namespace sdkde::detail {

inline void require_axes(const std::vector<Index>& axes, Index dimension) {
  if (axes.empty()) throw InvalidInput("`axes` is empty; name at least one");
  for (const Index axis : axes) {
    if (axis >= 0 && axis < dimension && std::count(axes.begin(), axes.end(), axis) == 1) continue;
    throw InvalidInput(text("`axes` names ", axis, "; each must lie from 0 to ", dimension - 1,
                            ", and be named once"));
  }
}

inline MatrixXd take_columns(const MatrixXd& matrix, const std::vector<Index>& axes) {
  MatrixXd taken(matrix.rows(), std::ssize(axes));
  for (Index k = 0; k < taken.cols(); ++k) taken.col(k) = matrix.col(axes[to_size(k)]);
  return taken;
}

/// H on the given axes, in their order. It goes through correlations, which cannot overflow.
inline Bandwidth take_axes(const Bandwidth& bandwidth, const std::vector<Index>& axes) {
  const VectorXd widths = take_columns(bandwidth.widths().transpose(), axes).transpose();
  if (bandwidth.is_diagonal()) return Bandwidth::diagonal(widths);
  const MatrixXd unit =
      take_columns(bandwidth.factor().transpose(), axes) * widths.cwiseInverse().asDiagonal();
  return Bandwidth::from_factor(widths.asDiagonal() *
                                Bandwidth::full(unit.transpose().lazyProduct(unit)).factor());
}

inline Domain take_axes(const Domain& domain, const std::vector<Index>& axes) {
  std::vector<AxisMap> maps(axes.size());
  std::transform(axes.begin(), axes.end(), maps.begin(),
                 [&](Index axis) { return domain.map(axis); });
  return Domain(std::move(maps));
}

SDKDE_COMPILED MixtureParts marginal(const MixtureParts& joint, const std::vector<Index>& axes) {
  require_axes(axes, joint.centres.dimension());
  return {joint.centres.moved_to(take_columns(joint.centres.points(), axes)),
          joint.origins.moved_to(take_columns(joint.origins.points(), axes)),
          take_axes(joint.bandwidth, axes),
          RadialKernel::of<Gaussian>(std::ssize(axes)),
          take_axes(joint.domain, axes),
          joint.options,
          joint.diagnostics};
}

/// For each centre on one axis, log Σ exp(−u² / 2) over y and its images, at u widths from it.
inline ArrayXd log_folded_terms(const Axis& axis, double y, const VectorXd& centres, double width) {
  ArrayXd logs = -((centres.array() - y) / width).square() / 2;
  for_each_image(axis, y, 9 * width, [&](double image, bool /*is_reversed*/) {
    for (Index i = 0; i < logs.size(); ++i) {
      const double term = -square((centres[i] - image) / width) / 2;
      logs[i] = std::max(logs[i], term) + std::log1p(std::exp(-std::abs(logs[i] - term)));
    }
  });
  return logs;
}

/// With the given axes first, H = L Lᵀ, and a kernel's whitened offset u on those axes, its weight
/// gains exp(−|u|² / 2), its centre moves by L₂₁ u, and its factor is L₂₂.
SDKDE_COMPILED MixtureParts conditional(const MixtureParts& joint, const std::vector<Index>& axes,
                                        const VectorXd& values) {
  const Index d = joint.centres.dimension();
  const Index given = std::ssize(axes);
  require_axes(axes, d);
  if (given == d) throw InvalidInput("`axes` names every axis; leave at least one free");
  if (values.size() != given)
    throw InvalidInput(
        text("`values` has ", values.size(), " for ", given, " axes; give one for each"));
  require_finite(values, "`values`", "pass finite numbers");
  std::vector<Index> order = axes;
  for (Index j = 0; j < d; ++j) {
    if (std::find(axes.begin(), axes.end(), j) == axes.end()) order.push_back(j);
  }
  const std::vector<Index> free(order.begin() + given, order.end());
  const Bandwidth ordered = take_axes(joint.bandwidth, order);

  std::vector<AxisMap> fixed(to_size(d));
  for (const Index axis : axes) {  // an uncorrelated axis' images change only the weights
    if (!joint.bandwidth.is_uncorrelated(axis)) fixed[to_size(axis)] = joint.domain.map(axis);
  }
  const Sample sources =
      Domain(std::move(fixed))
          .mirrored(joint.centres, joint.bandwidth, joint.kernel, *joint.options.tolerance)
          .sample;

  const VectorXd widths = joint.bandwidth.widths();
  MatrixXd offsets = MatrixXd::Zero(sources.size(), d);
  ArrayXd logs = ArrayXd::Zero(sources.size());
  for (Index k = 0; k < given; ++k) {
    const AxisMap map = joint.domain.map(axes[to_size(k)]);
    if (!map.axis.contains(values[k])) {
      throw InvalidInput(text("`values` has ", values[k], " at row ", k,
                              ", outside that axis' support; pass a value within it"),
                         {.row = k});
    }
    const Index axis = axes[to_size(k)];
    const double y = map.forward(values[k]).value;
    if (!joint.bandwidth.is_uncorrelated(axis)) {
      offsets.col(k) = y - sources.points().col(axis).array();
    } else {
      logs += log_folded_terms(map.axis, y, sources.points().col(axis), widths[axis]);
    }
  }
  ordered.whiten(offsets);
  offsets.rightCols(d - given).setZero();
  logs -= offsets.rowwise().squaredNorm().array() / 2;
  for (Index i = 0; i < logs.size(); ++i) logs[i] += std::log(sources.weight(i));
  if (!std::isfinite(logs.maxCoeff()))
    throw InvalidInput(
        "`values` lie too far from the sample for double precision; pass nearer ones");
  ordered.colour(offsets);
  const Sample centres(take_columns(sources.points(), free) + offsets.rightCols(d - given),
                       exponentials(logs - logs.maxCoeff()));
  return {centres,
          centres,
          Bandwidth::from_factor(ordered.factor().bottomRightCorner(d - given, d - given)),
          RadialKernel::of<Gaussian>(d - given),
          take_axes(joint.domain, free),
          joint.options,
          joint.diagnostics};
}

}  // namespace sdkde::detail
