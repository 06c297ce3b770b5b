#pragma once

#include "../base/job.hpp"
#include "communicator.hpp"

namespace sdkde::detail {

/// Partial sums that add across ranks: a row is log S, then ∇ log S if that is wanted.
inline void add_partial(Rows total, const Points& part) {
  for (Index i = 0; i < total.rows(); ++i) {
    const double top = std::max(total(i, 0), part(i, 0));
    if (part(i, 0) == -infinity) continue;
    const double sum = top + std::log1p(std::exp(-std::abs(total(i, 0) - part(i, 0))));
    const double share = std::exp(part(i, 0) - sum);
    for (Index j = 1; j < total.cols(); ++j)
      total(i, j) = std::lerp(total(i, j), part(i, j), share);
    total(i, 0) = sum;
  }
}

inline MatrixXd no_partial(Index rows, Index columns) {
  MatrixXd none = MatrixXd::Zero(rows, columns);
  none.col(0).setConstant(-infinity);
  return none;
}

/// Rows travel in this many slices, so that a rank holds little besides its own.
inline constexpr Index ring_slices = 4;

struct Slice {
  Index first;
  Index size;

  Slice(Index rows, Index i)
      : first(rows * i / ring_slices), size(rows * (i + 1) / ring_slices - first) {}
};

/// A slice of the rows of the rank `step` places back. Step 0 is the rank's own.
struct Visit {
  const MatrixXd& visitors;
  Index slice;
  int step;
  Job job;
};

/// Passes each rank's rows `steps` places round the ring. While a rank hosts one slice the next is
/// on its way. The host gives a partial sum for each visitor, which is sent home and added to
/// `total`.
inline void go_round(const Communicator& world, const MatrixXd& rows, int steps,
                     const Options& options, std::string_view stage,
                     const std::function<MatrixXd(const Visit&)>& host, MatrixXd& total) {
  const VectorXd counts = world.gather(static_cast<double>(rows.rows()));
  MatrixXd visitors;
  MatrixXd arriving;
  MatrixXd answer;
  MatrixXd returned;
  for (Index slice = 0; slice < ring_slices; ++slice) {
    const Slice own(rows.rows(), slice);
    for (int step = 0; step <= steps; ++step) {
      world.together([&] {
        if (step == 0) visitors = rows.middleRows(own.first, own.size);
        const Slice next(static_cast<Index>(counts[world.neighbour(-step - 1)]), slice);
        arriving.resize(step < steps ? next.size : 0, rows.cols());
        returned.resize(own.size, total.cols());
      });
      world.together([&] {
        Transfers passing(world);
        if (step < steps) passing.swap(visitors, world.neighbour(1), arriving, world.neighbour(-1));
        Options polling = options;
        polling.progress = [&](const Progress& progress) {
          passing.advance();
          return !options.progress || options.progress(progress);
        };
        answer = host({visitors, slice, step,
                       Job(polling, stage).step(slice, ring_slices).step(step, steps + 1)});
      });
      Transfers(world).swap(answer, world.neighbour(-step), returned, world.neighbour(step));
      add_partial(total.middleRows(own.first, own.size), returned);
      std::swap(visitors, arriving);
    }
  }
}

}  // namespace sdkde::detail
