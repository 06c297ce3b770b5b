// From scores to moves, and back.
#pragma once

#include <utility>

#include "../bandwidth.hpp"
#include "../detail/core/job.hpp"
#include "../sample.hpp"

namespace sdkde::detail {

/// Turns each ŝ into H ŝ / 2.
inline MatrixXd half_step(MatrixXd scores, const Bandwidth& bandwidth, const Job& job) {
  job.for_each_run(scores.rows(), 4096, [&](Index first, Index count) {
    const Rows rows = Rows(scores).middle_rows(first, count);
    bandwidth.whiten_gradient(rows);
    bandwidth.colour(rows);
    for (Index j = 0; j < rows.cols(); ++j) scale(rows.col(j), 0.5);
  });
  return scores;
}

/// The ŝ whose half step is each move.
inline MatrixXd implied_score(MatrixXd moves, const Bandwidth& bandwidth) {
  bandwidth.whiten(moves);
  bandwidth.colour_gradient(moves);
  scale(moves, 2);
  return moves;
}

/// The sample's rows, each with its move added. It has no support.
inline Sample displaced(const Sample& sample, MatrixXd moves, const Job& job = {}) {
  job.silent().for_each_run(moves.size(), 1 << 16, [&](Index first, Index count) {
    add(Span<double>(moves).segment(first, count), Values(sample.points()).segment(first, count));
  });
  return sample.moved_to(std::move(moves));
}

}  // namespace sdkde::detail
