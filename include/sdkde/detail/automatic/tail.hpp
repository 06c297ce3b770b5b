#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "../../bandwidth/concept.hpp"
#include "../../part.hpp"
#include "../statistics/quantile.hpp"
#include "../statistics/subsample.hpp"
#include "../support/crossing.hpp"
#include "../tuning.hpp"

namespace sdkde::detail {

/// For a column in which one row has nearly all the weight: the weighted root mean square distance
/// from that row, or the rows' mean spacing if that is more.
inline double spread_about(const Sample& sample, Index j, double centre) {
  const Values x = sample.column(j);
  const double range = sample.upper()[j] - sample.lower()[j];
  const double variance = sum_over(
      x.size(), [&](Index i) { return sample.weight(i) * square((x[i] - centre) / range); });
  return range * std::max(std::sqrt(variance), 1 / real(sample.size() + 3));
}

/// A few wide kernels at the sample's middle, so that no new row is ever catastrophic. Their shares
/// fall as the cube of their widths, which leaves the variance almost alone. The widest comes
/// first.
SDKDE_ON_DEMAND SDKDE_SETUP std::vector<Part> tail_parts(const Sample& sample,
                                                         const SelectionContext& context) {
  const Sample few = thin(sample, 2048);
  const Index d = few.dimension();
  MatrixXd middle(1, d);
  VectorXd deviations(d);
  for (Index j = 0; j < d; ++j) {
    const SortedValues sorted(few.column(j), few.weights());
    middle(0, j) = (sorted.quantile(0.5 - 1e-9) + sorted.quantile(0.5 + 1e-9)) / 2;
    const double range = sorted.quantile(0.98 + 1e-6) - sorted.quantile(0.02 - 1e-6);
    deviations[j] = range > 0 ? range / 4 : spread_about(sample, j, middle(0, j));
  }

  std::vector<Part> parts;
  for (const double scale : tuning::tail_scales) {
    VectorXd widths(d);
    for (Index j = 0; j < d; ++j) {
      // A wider kernel would be no flatter on a closed axis, and would ruin the mean on a log axis.
      const Axis& domain = Access::state(context).transforms[to_size(j)].domain();
      const bool is_log = domain.is_logarithmic() && std::isinf(domain.length());
      widths[j] =
          std::min({(is_log ? 1.5 : scale) * deviations[j], sample.axis(j).length() / 2, 1e300});
    }
    const double share = tuning::tail_rows / (sample.effective_size() + 1) *
                         power(tuning::tail_scales.back() / scale, 3);
    if (!parts.empty() &&
        std::equal(widths.data(), widths.data() + d, parts.back().bandwidth.pivots().data())) {
      parts.back().share += share;
      continue;
    }
    const Bandwidth bandwidth = Bandwidth::diagonal(std::move(widths));
    parts.push_back(
        {on_support(middle, sample.support(), bandwidth, context.kernel(), context.options()),
         bandwidth, share, all_rows(1, -1)});
  }
  return parts;
}

}  // namespace sdkde::detail
