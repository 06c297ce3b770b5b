#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "../../part.hpp"
#include "../statistics/quantile.hpp"
#include "../statistics/subsample.hpp"
#include "../support/crossing.hpp"
#include "../tuning.hpp"

namespace sdkde::detail {

/// A few wide kernels at the sample's middle, so that no new row is ever catastrophic. Their shares
/// fall as the cube of their widths, which leaves the variance almost alone. The widest comes
/// first.
SDKDE_ON_DEMAND std::vector<Part> tail_parts(const Sample& sample, const FitContext& context) {
  const Sample few = thin(sample, 2048);
  const Index d = few.dimension();
  MatrixXd middle(1, d);
  VectorXd deviations(d);
  for (Index j = 0; j < d; ++j) {
    const SortedValues sorted(few.column(j), few.weights());
    middle(0, j) = (sorted.quantile(0.5 - 1e-9) + sorted.quantile(0.5 + 1e-9)) / 2;
    const double range = sorted.quantile(0.98 + 1e-6) - sorted.quantile(0.02 - 1e-6);
    deviations[j] = (range > 0 ? range : sample.upper()[j] - sample.lower()[j]) / 4;
  }

  std::vector<Part> parts;
  constexpr std::array<double, 5> scales{1e4, 600, 60, 10, 2.5};
  for (const double scale : scales) {
    VectorXd widths(d);
    // Wider than this on a closed axis a kernel is no flatter, and has more images.
    for (Index j = 0; j < d; ++j)
      widths[j] = std::min({scale * deviations[j], sample.axis(j).length() / 2, 1e300});
    const double share =
        tuning::tail_weight / (sample.effective_size() + 1) * power(scales.back() / scale, 3);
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
