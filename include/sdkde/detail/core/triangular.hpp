// Cholesky factors, and the linear maps that they define.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "dense.hpp"

namespace sdkde::detail {

/// Overwrites a symmetric matrix with its lower Cholesky factor, and returns its size. Unlike
/// Eigen's LLT it says where it fails: it returns the first column of which the earlier ones
/// explain all but a share `least`. Each block of columns takes in the earlier ones by one product.
inline Index factorise(Rows a, double least = 0) {
  constexpr Index block = 48;
  const Index d = a.rows();
  std::array<double, block> variances{};
  for (Index begin = 0; begin < d; begin += block) {
    const Index size = std::min(block, d - begin);
    for (Index j = 0; j < size; ++j) variances[to_size(j)] = std::abs(a(begin + j, begin + j));
    if (begin > 0) {
      const Points done = a.middle_rows(begin, d - begin).middle_cols(0, begin);
      const MatrixXd known = product(done, transposed(done.middle_rows(0, size)));
      for (Index j = 0; j < size; ++j) add({&a(begin, begin + j), d - begin}, column(known, j), -1);
    }
    for (Index j = begin; j < begin + size; ++j) {
      const Span<double> rest(&a(j, j), d - j);
      for (Index k = begin; k < j; ++k) add(rest, {&a(j, k), d - j}, -a(j, k));
      if (!(rest[0] > least * variances[to_size(j - begin)])) return j;
      scale(rest, 1 / std::sqrt(rest[0]));
      fill(a.col(j).segment(0, j), 0);
    }
  }
  return d;
}

/// A lower triangular matrix, or its transpose, inverse or both.
struct TriangularMap {
  Values diagonal;
  Points below;  ///< read below its diagonal; empty if that is all 0
  bool transposed;
  bool inverse;

  /// Maps each row in place. One row needs no allocation.
  SDKDE_NOINLINE void apply(Rows rows) const {
    const Index d = diagonal.size();
    if (rows.rows() == 1 && rows.outerStride() == 1) return apply_to_one({rows.data(), d});
    if (below.rows() >= 24) return apply_in_blocks(rows);
    constexpr Index run = 256;
    for (Index first = 0; first < rows.rows(); first += run)
      sweep(rows.middle_rows(first, std::min(run, rows.rows() - first)), 0, d);
  }

 private:
  /// In this order each column is met while those that it reads are still old (a product) or
  /// already new (an inverse).
  Index in_turn(Index step, Index begin, Index end) const {
    return inverse != transposed ? begin + step : end - 1 - step;
  }

  void apply_to_one(Span<double> v) const {
    for (Index step = 0; step < v.size(); ++step) {
      const Index j = in_turn(step, 0, v.size());
      const Index count = below.rows() == 0 ? 0 : v.size() - j - 1;
      const Values entries = count > 0 ? below.col(j).segment(j + 1, count) : Values();
      const Span<double> later = v.segment(j + 1, count);
      if (transposed) {
        v[j] = inverse ? (v[j] - dot(entries, later)) * (1 / diagonal[j])
                       : v[j] * diagonal[j] + dot(entries, later);
      } else {
        const double old = std::exchange(v[j], v[j] * (inverse ? 1 / diagonal[j] : diagonal[j]));
        add(later, entries, inverse ? -v[j] : old);
      }
    }
  }

  /// The part of the map among the columns [begin, end).
  void sweep(Rows rows, Index begin, Index end) const {
    for (Index step = 0; step < end - begin; ++step) {
      const Index j = in_turn(step, begin, end);
      if (!inverse) scale(rows.col(j), diagonal[j]);
      const Index last = below.rows() == 0 ? 0 : transposed ? end : j;
      for (Index k = transposed ? j + 1 : begin; k < last; ++k)
        add(rows.col(j), rows.col(k),
            (inverse ? -1 : 1) * (transposed ? below(k, j) : below(j, k)));
      if (inverse) scale(rows.col(j), 1 / diagonal[j]);
    }
  }

  /// In many dimensions, all but a few columns reach each block by one matrix product.
  void apply_in_blocks(Rows rows) const {
    constexpr Index block = 6;
    constexpr Index run = 96;
    const Index d = diagonal.size();
    const Index stride = round_up(std::min(run, rows.rows()), padding<double>) + 8;
    MatrixXd storage = zeros(stride, d + block);
    for (Index first = 0; first < rows.rows(); first += run) {
      const Index count = std::min(run, rows.rows() - first);
      const Rows panel = Rows(storage).middle_rows(0, count);
      copy(rows.middle_rows(first, count), panel);
      for (Index step = 0, blocks = divide_up(d, block); step < blocks; ++step) {
        const Index begin = block * in_turn(step, 0, blocks);
        const Index size = std::min(block, d - begin);
        const Index other = transposed ? begin + size : 0;
        if (!inverse) sweep(panel, begin, begin + size);
        dispatch(
            best_isa(),
            Product<double>{below.data() + (transposed ? begin * d + other : begin),
                            transposed ? d : 1, transposed ? 1 : d, &panel(0, other), &panel(0, d),
                            stride, size, transposed ? d - other : begin, count});
        for (Index j = 0; j < size; ++j)
          add(panel.col(begin + j), panel.col(d + j), inverse ? -1 : 1);
        if (inverse) sweep(panel, begin, begin + size);
      }
      copy(panel.middle_cols(0, d), rows.middle_rows(first, count));
    }
  }
};

}  // namespace sdkde::detail
