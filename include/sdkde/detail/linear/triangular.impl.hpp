#pragma once

#include "dense.hpp"
#include "triangular.hpp"

namespace sdkde::detail {

/// Each block of columns takes in all the earlier ones by one matrix product.
SDKDE_COMPILED std::optional<Index> factorise(MatrixXd& a, double least) {
  constexpr Index block = 48;
  const Index d = a.rows();
  std::array<double, block> variances{};
  for (Index begin = 0; begin < d; begin += block) {
    const Index size = std::min(block, d - begin);
    for (Index j = 0; j < size; ++j) variances[to_size(j)] = std::abs(a(begin + j, begin + j));
    if (begin > 0) {
      a.block(begin, begin, d - begin, size) -=
          product(a.bottomLeftCorner(d - begin, begin), a.block(begin, 0, size, begin).transpose());
    }
    for (Index j = begin; j < begin + size; ++j) {
      for (Index k = begin; k < j; ++k) a.col(j).tail(d - j) -= a(j, k) * a.col(k).tail(d - j);
      if (!(a(j, j) > least * variances[to_size(j - begin)])) return j;
      const double pivot = std::sqrt(a(j, j));
      a.col(j).tail(d - j) /= pivot;
      a.col(j).head(j).setZero();
    }
  }
  return std::nullopt;
}

SDKDE_COMPILED void TriangularMap::apply(Rows& rows) const {
  if (below.rows() >= 24) return apply_in_blocks(rows);
  constexpr Index run = 256;
  for (Index first = 0; first < rows.rows(); first += run) {
    sweep(&rows(first, 0), rows.outerStride(), std::min(run, rows.rows() - first), 0,
          diagonal.size());
  }
}

/// The part of the map among the columns [begin, end). It meets each column while those that it
/// reads are still old (a product) or already new (an inverse).
SDKDE_COMPILED void TriangularMap::sweep(double* rows, Index stride, Index count, Index begin,
                                         Index end) const {
  const auto column = [=](Index j) { return ArrayXd::Map(rows + j * stride, count); };
  for (Index step = 0; step < end - begin; ++step) {
    const Index j = runs_forwards() ? begin + step : end - 1 - step;
    if (!inverse) column(j) *= diagonal[j];
    const Index last = below.size() == 0 ? 0 : transposed ? end : j;
    for (Index k = transposed ? j + 1 : begin; k < last; ++k) {
      const double entry = transposed ? below(k, j) : below(j, k);
      column(j) += (inverse ? -entry : entry) * column(k);
    }
    if (inverse) column(j) *= 1 / diagonal[j];
  }
}

/// In many dimensions, all but a few columns reach each block by one matrix product.
SDKDE_COMPILED void TriangularMap::apply_in_blocks(Rows& rows) const {
  constexpr Index block = 6;
  constexpr Index run = 96;
  const Index d = diagonal.size();
  const Index stride = round_up(std::min(run, rows.rows()), padding<double>) + 8;
  Arena arena;
  Eigen::Map<MatrixXd> panel(arena.take<double>(stride * (d + block)).data(), stride, d + block);
  panel.setZero();
  for (Index first = 0; first < rows.rows(); first += run) {
    const Index count = std::min(run, rows.rows() - first);
    panel.topLeftCorner(count, d) = rows.middleRows(first, count);
    for (Index step = 0, blocks = divide_up(d, block); step < blocks; ++step) {
      const Index begin = block * (runs_forwards() ? step : blocks - 1 - step);
      const Index size = std::min(block, d - begin);
      const Index other = transposed ? begin + size : 0;
      if (!inverse) sweep(panel.data(), stride, count, begin, begin + size);
      dispatch(best_isa(),
               Product<double>{below.data() + (transposed ? begin * d + other : begin),
                               transposed ? d : 1, transposed ? 1 : d, &panel(0, other),
                               &panel(0, d), stride, size, transposed ? d - other : begin, count});
      panel.block(0, begin, count, size) += (inverse ? -1.0 : 1.0) * panel.block(0, d, count, size);
      if (inverse) sweep(panel.data(), stride, count, begin, begin + size);
    }
    rows.middleRows(first, count) = panel.topLeftCorner(count, d);
  }
}

}  // namespace sdkde::detail
