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
    const auto points = sample.points().middleRows(first, count);
    if (bandwidth.is_diagonal()) {  // in one pass
      for (Index j = 0; j < rows.cols(); ++j)
        rows.col(j) = points.col(j) + rows.col(j) * widths[j] * (widths[j] / 2);
    } else {
      bandwidth.whiten_gradient(rows);
      bandwidth.colour(rows);
      rows = points + rows / 2;
    }
  });
  return sample.moved_to(std::move(scores));
}

}  // namespace sdkde::detail
