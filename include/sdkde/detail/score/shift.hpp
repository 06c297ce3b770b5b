#pragma once

#include "../../bandwidth/bandwidth.hpp"
#include "../../sample.hpp"
#include "../base/job.hpp"

namespace sdkde::detail {

/// x + H ŝ / 2, written over the scores.
inline Sample shift(const Sample& sample, MatrixXd scores, const Bandwidth& bandwidth,
                    const Job& job) {
  const VectorXd widths = bandwidth.widths();
  job.for_each_run(sample.size(), 8192, [&](Index first, Index count) {
    Rows rows = scores.middleRows(first, count);
    for (Index j = 0; bandwidth.is_diagonal() && j < rows.cols(); ++j)  // in one pass
      rows.col(j) =
          sample.points().col(j).segment(first, count) + rows.col(j) * widths[j] * (widths[j] / 2);
    if (bandwidth.is_diagonal()) return;
    bandwidth.whiten_gradient(rows);
    bandwidth.colour(rows);
    rows = sample.points().middleRows(first, count) + rows / 2;
  });
  return sample.moved_to(std::move(scores));
}

}  // namespace sdkde::detail
