#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "../../diagnostics.hpp"
#include "../../part.hpp"
#include "../sum/kernel_sum.hpp"
#include "../support/transforms.hpp"

namespace sdkde::detail {

struct Choices;
struct Model;
struct Strata;

/// How a model was made, so that another can be made in the same way.
struct Recipe {
  Sample sample;
  std::function<Model(const Sample&, const Options&)> fit;

  Sample on_same_axes(const Sample& other) const {
    if (other.dimension() != sample.dimension())
      refuse({"`sample` has ", other.dimension(), " columns and the estimate has ",
              sample.dimension(), "; refit it to the same columns"});
    return other.support().empty() ? other.with_support(sample.support()) : other;
  }
};

/// All that a fit leaves. With y the transform of x,
///
///     p(x) = |dy/dx| Σₖ shareₖ Σᵢ wₖᵢ K_Hₖ(y − centreₖᵢ),
///
/// where each part's kernels are folded back at the ends of its support.
struct Model {
  Transforms transforms;
  Sample origins;  ///< the sample in y, before any shift
  std::vector<Part> parts;
  SummedKernel kernel;
  Options options;
  Diagnostics diagnostics{};
  /// For each row, log p(y) by an estimate that was fitted without it, or NaN. It may be empty.
  VectorXd held_out{};
  /// With discrete axes it has these in place of parts, and y is x.
  std::shared_ptr<const Strata> strata{};
  std::shared_ptr<const Recipe> recipe{};    ///< null unless it came straight from a fit
  std::shared_ptr<const Choices> choices{};  ///< the automatic method's, for a refit to start from

  Index dimension() const { return origins.dimension(); }

  /// The part with the largest share.
  const Part& heaviest() const {
    return *std::max_element(parts.begin(), parts.end(),
                             [](const Part& a, const Part& b) { return a.share < b.share; });
  }
};

/// For each row of the sample, the weighted mean of its centres, in y. A row with none stays put.
SDKDE_ON_DEMAND MatrixXd mean_centres(const Model& model) {
  if (model.parts.size() == 1 && model.parts[0].rows.size() == 0)
    return model.parts[0].centres.points();
  MatrixXd means = model.origins.points();
  VectorXd totals = filled(means.rows(), 0);
  for (const Part& part : model.parts) {
    for (Index i = 0; i < part.centres.size(); ++i) {
      const Index row = part.row_of(i);
      const double weight = part.share * part.centres.weight(i);
      if (row < 0 || weight == 0) continue;
      totals[row] += weight;
      for (Index j = 0; j < means.cols(); ++j) {
        const Axis& axis = model.transforms[to_size(j)].range();
        const double move = part.centres.points()(i, j) - means(row, j);
        means(row, j) += weight / totals[row] *
                         (axis.is_periodic() ? std::remainder(move, axis.length()) : move);
      }
    }
  }
  return means;
}

/// One H that stands for all the parts, in y. Its volume is their geometric mean, and its shape the
/// mean of their shapes, both weighted by the shares.
SDKDE_ON_DEMAND Bandwidth typical_bandwidth(const std::vector<Part>& parts) {
  const Bandwidth& first = parts[0].bandwidth;
  if (parts.size() == 1) return first;
  const Index d = first.dimension();
  const VectorXd unit = first.widths();  // in which no variance overflows
  VectorXd inverse_unit = unit;
  for (double& factor : Span<double>(inverse_unit)) factor = 1 / factor;
  MatrixXd shape = zeros(d, d);
  double log_volume = 0;
  double total = 0;
  bool is_diagonal = true;
  for (const Part& part : parts) {
    const VectorXd factors =
        filled(d, std::exp((first.log_volume() - part.bandwidth.log_volume()) / real(d)));
    add(shape, part.bandwidth.stretched(inverse_unit).stretched(factors).matrix(), part.share);
    log_volume += part.share * part.bandwidth.log_volume();
    total += part.share;
    is_diagonal = is_diagonal && part.bandwidth.is_diagonal();
  }
  for (Index j = 0; j < d && !is_diagonal; ++j) shape(j, j) *= 1 + 1e-12;  // against rounding
  const Bandwidth mean = Bandwidth::full(std::move(shape)).stretched(unit);
  return mean.scaled(std::exp((log_volume / total - mean.log_volume()) / real(d)));
}

/// A bandwidth in y, as it is seen in x at the median of the sample in y.
inline Bandwidth in_data_units(const Bandwidth& bandwidth, const Transforms& transforms,
                               const Sample& sample) {
  if (!has_steps(transforms)) return bandwidth;
  const VectorXi rows = some_rows(sample.size(), 255);
  VectorXd factors(sample.dimension());
  for (Index j = 0; j < factors.size(); ++j) {
    const Transform& transform = transforms[to_size(j)];
    factors[j] = 1 / transform.at(transform.inverse(median(take(sample.column(j), rows)))).slope;
  }
  return bandwidth.stretched(factors);
}

}  // namespace sdkde::detail
