#pragma once

#include "../../bandwidth/bandwidth.hpp"
#include "../../sample.hpp"
#include "../base/job.hpp"

namespace sdkde::detail {

/// x + H ŝ / 2, written over the scores.
inline Sample shift(const Sample& sample, MatrixXd scores, const Bandwidth& bandwidth,
                    const Job& job) {
  job.for_each_run(sample.size(), 8192, [&](Index first, Index count) {
    Rows rows = scores.middleRows(first, count);
    bandwidth.whiten_gradient(rows);
    bandwidth.colour(rows);
    rows = sample.points().middleRows(first, count) + rows / 2;
  });
  return sample.moved_to(std::move(scores));
}

}  // namespace sdkde::detail
