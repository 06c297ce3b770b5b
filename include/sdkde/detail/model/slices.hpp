// Marginals and conditionals of a model of Gaussian kernels, which are again such models.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "../core/sort.hpp"
#include "../statistics/subsample.hpp"
#include "../support/crossing.hpp"
#include "model.hpp"

namespace sdkde::detail {

using Axes = std::vector<Index>;

inline void require_axes(const Axes& axes, Index dimension) {
  if (axes.empty()) refuse({"`axes` is empty; name at least one"});
  for (const Index axis : axes) {
    if (axis < 0 || axis >= dimension || std::count(axes.begin(), axes.end(), axis) > 1)
      refuse({"`axes` names ", axis, "; each must lie from 0 to ", dimension - 1,
              ", and be named once"});
  }
}

inline MatrixXd take_columns(Points matrix, const Axes& axes) {
  MatrixXd taken = new_matrix(matrix.rows(), std::ssize(axes));
  for (Index k = 0; k < taken.cols(); ++k)
    copy(matrix.middle_cols(axes[to_size(k)], 1), Rows(taken).middle_cols(k, 1));
  return taken;
}

/// H on the given axes, in their order. It goes through correlations, which cannot overflow.
SDKDE_ON_DEMAND Bandwidth take_axes(const Bandwidth& bandwidth, const Axes& axes) {
  const VectorXd widths = to_vector(take_columns(transposed(bandwidth.widths()), axes));
  if (bandwidth.is_diagonal()) return Bandwidth::diagonal(widths);
  return Bandwidth::full(
             take_columns(transposed(take_columns(bandwidth.correlations(), axes)), axes))
      .stretched(widths);
}

/// The model's transforms and origins on some of its axes, with no parts yet.
SDKDE_ON_DEMAND Model without_parts(const Model& joint, const Axes& axes) {
  Transforms transforms;
  for (const Index axis : axes) transforms.push_back(joint.transforms[to_size(axis)]);
  return {std::move(transforms),
          joint.origins.moved_to(take_columns(joint.origins.points(), axes)),
          {},
          joint.kernel.in_dimension(std::ssize(axes)),
          joint.options,
          joint.diagnostics};
}

/// Adds a part whose centres lie within the model's ranges.
SDKDE_ON_DEMAND void add_part(Model& model, Part part) {
  part.centres = on_support(part.centres, ranges_of(model.transforms), part.bandwidth, model.kernel,
                            model.options);
  model.parts.push_back(std::move(part));
}

SDKDE_ON_DEMAND Model marginal(const Model& joint, const Axes& axes) {
  require_axes(axes, joint.dimension());
  Model model = without_parts(joint, axes);
  for (const Part& part : joint.parts)
    add_part(model, {part.centres.moved_to(take_columns(part.centres.points(), axes)),
                     take_axes(part.bandwidth, axes), part.share, part.rows});
  return model;
}

/// One part's kernels where some axes are fixed. With those axes first, H = L Lᵀ, and a kernel's
/// whitened offset u on them, its weight gains exp(−|u|² / 2) / det L₁₁, its centre moves by L₂₁ u,
/// and its factor is L₂₂. Each image of the fixed point on a correlated axis gives one more slice.
SDKDE_ON_DEMAND class Slicer {
 public:
  struct Slice {
    const Part* part;
    MatrixXd centres;
    VectorXd log_weights;
    Bandwidth bandwidth;
  };

  /// `order` has the fixed axes first, and `y` their values.
  Slicer(const Part& part, const Axes& order, VectorXd y, std::vector<Slice>& slices)
      : part_(part),
        order_(order),
        y_(std::move(y)),
        ordered_(take_axes(part.bandwidth, order)),
        widths_(ordered_.widths()),
        log_weights_(part.centres.size()),
        slices_(slices) {
    for (Index i = 0; i < log_weights_.size(); ++i)
      log_weights_[i] = std::log(part.share * part.centres.weight(i));
    for (Index k = 0; k < y_.size(); ++k) {
      scale(log_weights_, 1, -std::log(ordered_.pivots()[k]));
      if (ordered_.is_uncorrelated(k)) weigh_along(k);
    }
    slice_from(0);
  }

 private:
  static constexpr double reach = 9;  // bandwidths, beyond which a Gaussian is lost in rounding

  Values centres(Index k) const { return part_.centres.column(order_[to_size(k)]); }
  Axis axis(Index k) const { return part_.centres.axis(order_[to_size(k)]); }

  /// An uncorrelated axis' images change only the weights.
  void weigh_along(Index k) {
    for (Index i = 0; i < log_weights_.size(); ++i) {
      const auto term = [&](double place) {
        return -square((centres(k)[i] - place) / widths_[k]) / 2;
      };
      double sum = term(y_[k]);
      for_each_image(axis(k), y_[k], reach * widths_[k],
                     [&](double place, double) { sum = log_add(sum, term(place)); });
      log_weights_[i] += sum;
    }
  }

  void slice_from(Index k) {
    if (k == y_.size()) return slice();
    slice_from(k + 1);
    if (ordered_.is_uncorrelated(k)) return;
    const double y = y_[k];
    for_each_image(axis(k), y, reach * widths_[k], [&](double place, double) {
      y_[k] = place;
      slice_from(k + 1);
    });
    y_[k] = y;
  }

  void slice() {
    const Index given = y_.size();
    const Index free = ordered_.dimension() - given;
    MatrixXd offsets = zeros(log_weights_.size(), given + free);
    for (Index k = 0; k < given; ++k) {
      for (Index i = 0; !ordered_.is_uncorrelated(k) && i < offsets.rows(); ++i)
        offsets(i, k) = y_[k] - centres(k)[i];
    }
    ordered_.whiten(offsets);
    fill({&offsets(0, given), offsets.rows() * free}, 0);
    VectorXd logs = log_weights_;
    add(logs, squared_norms(offsets), -0.5);
    ordered_.colour(offsets);
    for (Index k = given; k < offsets.cols(); ++k) add(column(offsets, k), centres(k));
    const MatrixXd factor = ordered_.factor();
    slices_.push_back({&part_, copy_of(Points(offsets).middle_cols(given, free)), std::move(logs),
                       Bandwidth::from_factor(copy_of(
                           Points(factor).middle_rows(given, free).middle_cols(given, free)))});
  }

  const Part& part_;
  const Axes& order_;
  VectorXd y_;
  Bandwidth ordered_;
  VectorXd widths_;
  VectorXd log_weights_;
  std::vector<Slice>& slices_;
};

/// Adds a part whose centres may lie beyond the model's bounds. A kernel that is mirrored back in
/// has its correlations on that axis reversed, so those kernels become a part of their own.
SDKDE_ON_DEMAND void add_mirrored(Model& model, const Part& part, Index first_axis = 0) {
  for (Index j = first_axis; j < model.dimension(); ++j) {
    const Axis& axis = model.transforms[to_size(j)].range();
    if (!axis.is_bounded() || part.bandwidth.is_uncorrelated(j)) continue;
    VectorXi is_reversed(part.centres.size());
    for (Index i = 0; const double y : part.centres.column(j))
      is_reversed[i++] = is_mirrored(axis, y) ? 1 : 0;
    const SortedRows sides = sort_by_key(is_reversed, 2);
    if (sides.of(1).empty()) continue;
    MatrixXd factor = part.bandwidth.factor();
    for (const Index side : {0, 1}) {
      const RowList centres = sides.of(side);
      VectorXi rows(centres.size());
      for (Index i = 0; i < rows.size(); ++i) rows[i] = static_cast<int>(part.row_of(centres[i]));
      if (const double share = sum(take(part.weights(), centres)); share > 0)
        add_mirrored(
            model, {subsample(part.centres, centres), Bandwidth::from_factor(factor), share, rows},
            j + 1);
      for (Index k = 0; k < factor.rows(); ++k)
        (k < j ? factor(j, k) : factor(k, j)) *= k == j ? 1 : -1;
    }
    return;
  }
  add_part(model, part);
}

/// Checks a conditional's arguments, and returns the axes that it leaves free.
inline Axes free_axes(const Model& joint, const Axes& axes, const VectorXd& values) {
  const Index given = std::ssize(axes);
  require_axes(axes, joint.dimension());
  if (given == joint.dimension()) refuse({"`axes` names every axis; leave at least one free"});
  if (values.size() != given)
    refuse({"`values` has ", values.size(), " for ", given, " axes; give one for each"});
  require_finite(values, "`values`", "pass finite numbers");
  for (Index k = 0; k < given; ++k) {
    if (!joint.transforms[to_size(axes[to_size(k)])].domain().contains(values[k]))
      refuse({"`values` has ", values[k], " at row ", k, ", outside the support of column ",
              axes[to_size(k)], "; pass a value within it"},
             {.row = k, .column = axes[to_size(k)]});
  }
  Axes free;
  for (Index j = 0; j < joint.dimension(); ++j) {
    if (std::count(axes.begin(), axes.end(), j) == 0) free.push_back(j);
  }
  return free;
}

/// A row's weight becomes that of its kernels, and its place theirs.
SDKDE_ON_DEMAND void follow_parts(Model& model) {
  VectorXd weights = filled(model.origins.size(), 0);
  for (const Part& part : model.parts) {
    for (Index i = 0; i < part.centres.size(); ++i) {
      if (part.row_of(i) >= 0) weights[part.row_of(i)] += part.share * part.centres.weight(i);
    }
  }
  if (largest(weights) > 1e-290)
    model.origins = folded({mean_centres(model), std::move(weights)}, ranges_of(model.transforms));
}

SDKDE_ON_DEMAND Model conditional(const Model& joint, const Axes& axes, const VectorXd& values) {
  const Axes free = free_axes(joint, axes, values);
  VectorXd y = values;
  for (Index k = 0; k < y.size(); ++k) y[k] = joint.transforms[to_size(axes[to_size(k)])](y[k]);
  Axes order = axes;
  for (const Index j : free) order.push_back(j);

  std::vector<Slicer<>::Slice> slices;
  for (const Part& part : joint.parts) Slicer<>(part, order, y, slices);
  double top = -infinity;
  for (const auto& slice : slices) top = std::max(top, largest(slice.log_weights));
  if (!std::isfinite(top))
    refuse({"`values` lie too far from the sample for double precision; pass nearer ones"});

  Model model = without_parts(joint, free);
  double total = 0;
  for (auto& [part, centres, log_weights, bandwidth] : slices) {
    scale(log_weights, 1, -top);
    VectorXd weights = exponentials(std::move(log_weights));
    const double share = sum(weights);
    if (largest(weights) < 1e-290) continue;
    total += share;
    add_mirrored(model, {{std::move(centres), std::move(weights)}, bandwidth, share, part->rows});
  }

  for (Part& part : model.parts) part.share /= total;
  follow_parts(model);
  return model;
}

}  // namespace sdkde::detail
