// Sums over every rank's sources, by passing the queries round the ranks.
#pragma once

#include <cmath>
#include <functional>
#include <utility>

#include "../../engine.hpp"
#include "communicator.hpp"

namespace sdkde::detail {

/// Partial sums that add across ranks: a row is log S, then ∇ log S if that is wanted.
inline void add_partial(Rows total, Points part) {
  for (Index i = 0; i < total.rows(); ++i) {
    if (part(i, 0) == -infinity) continue;
    total(i, 0) = log_add(total(i, 0), part(i, 0));
    const double share = std::exp(part(i, 0) - total(i, 0));
    for (Index j = 1; j < total.cols(); ++j)
      total(i, j) = std::lerp(total(i, j), part(i, j), share);
  }
}

inline MatrixXd no_partial(Index rows, Index columns) {
  MatrixXd none = zeros(rows, columns);
  fill(column(none, 0), -infinity);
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

/// Passes each rank's rows to all the others. While a rank hosts one slice the next is on its way.
/// host(visitors, between) gives a partial sum for each visitor, which is sent home and added to
/// `total`. Its job `between` keeps the transfers moving.
inline void go_round(const Communicator& world, Points rows, const Job& job,
                     FunctionRef<MatrixXd(Points, const Job&)> host, Rows total) {
  const VectorXd counts = world.gather(real(rows.rows()));
  const int last = world.size() - 1;
  MatrixXd visitors;
  MatrixXd arriving;
  MatrixXd answer;
  MatrixXd returned;
  for (Index slice = 0; slice < ring_slices && last > 0; ++slice) {
    const Slice own(rows.rows(), slice);
    for (int step = 0; step <= last; ++step) {
      world.together([&] {
        if (step == 0) visitors = copy_of(rows.middle_rows(own.first, own.size));
        const Slice next(static_cast<Index>(counts[world.neighbour(-step - 1)]), slice);
        arriving.resize(step < last ? next.size : 0, rows.cols());
        returned.resize(own.size, total.cols());
      });
      world.together([&] {
        Transfers passing(world);
        if (step < last) passing.swap(visitors, world.neighbour(1), arriving, world.neighbour(-1));
        const std::function<bool(const Progress&)> poll = [&](const Progress& progress) {
          passing.advance();
          job.step(slice, ring_slices).step(step - 1, last).report(progress.fraction);
          return true;
        };
        if (step > 0) answer = host(visitors, Job(static_cast<int>(job.threads()), poll, ""));
      });
      if (step > 0) {
        Transfers(world).swap(answer, world.neighbour(-step), returned, world.neighbour(step));
        add_partial(total.middle_rows(own.first, own.size), returned);
      }
      std::swap(visitors, arriving);
    }
  }
}

}  // namespace sdkde::detail
