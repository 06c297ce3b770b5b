// Dense matrices on the dispatched loops, which Eigen's own cannot use without -march.
#pragma once

#include <algorithm>

#include "job.hpp"
#include "rows.hpp"
#include "simd/products.hpp"

namespace sdkde::detail {

inline MatrixXd diagonal_matrix(Values diagonal) {
  MatrixXd matrix = zeros(diagonal.size(), diagonal.size());
  for (Index j = 0; j < diagonal.size(); ++j) matrix(j, j) = diagonal[j];
  return matrix;
}

inline MatrixXd identity(Index size) { return diagonal_matrix(filled(size, 1)); }

inline VectorXd diagonal_of(Points matrix) {
  VectorXd diagonal(matrix.rows());
  for (Index j = 0; j < diagonal.size(); ++j) diagonal[j] = matrix(j, j);
  return diagonal;
}

inline MatrixXd transposed(Points matrix) {
  MatrixXd result(matrix.cols(), matrix.rows());
  for (Index j = 0; j < matrix.cols(); ++j) {
    for (Index i = 0; i < matrix.rows(); ++i) result(j, i) = matrix(i, j);
  }
  return result;
}

/// A ← A + c v vᵀ.
inline void add_outer(Rows a, Values v, double c) {
  for (Index j = 0; j < v.size(); ++j) add(a.col(j), v, c * v[j]);
}

/// A v.
inline VectorXd times(Points a, Values v) {
  VectorXd result = filled(a.rows(), 0);
  for (Index j = 0; j < v.size(); ++j) add(result, a.col(j), v[j]);
  return result;
}

/// A run of rows of a tall matrix, in padded columns that start as zeros.
class Panel {
 public:
  static constexpr Index capacity = 256;
  static constexpr Index stride = capacity + 8;

  explicit Panel(Index columns) : data_(stride * columns), columns_(columns) { clear(); }

  void clear() { fill({data_.data(), stride * columns_}, 0); }
  Rows rows(Index count) const { return {data_.data(), count, columns_, stride}; }
  double* column(Index j) const { return data_.data() + j * stride; }

  /// Zeroes the rows that `cross` reads beyond the first `count`.
  void end_at(Index count) {
    for (Index j = 0; j < columns_; ++j) std::fill_n(column(j) + count, 8, 0.0);
  }

  /// this = from · m, on the first `count` rows.
  void set_product(const Panel& from, Points m, Index count) {
    dispatch(best_isa(), Product<double>{m.data(), m.outerStride(), 1, from.column(0), column(0),
                                         stride, m.cols(), m.rows(), count});
  }

  /// out = thisᵀ · other, over the first `count` rows. One of the two must end there, and `other`
  /// must be this one with its rows scaled, so that the result is symmetric.
  void cross(const Panel& other, Index count, MatrixXd& out) const {
    out.resize(columns_, columns_);
    dispatch(best_isa(), DotProducts<double>{other.column(0), column(0), out.data(), stride,
                                             columns_, columns_, count, true});
    const Rows result = out;
    for (Index j = 1; j < columns_; ++j) {
      for (Index i = 0; i < j; ++i) result(i, j) = result(j, i);
    }
  }

 private:
  AlignedArray<double> data_;
  Index columns_;
};

/// A B.
inline MatrixXd product(Points a, Points b) {
  MatrixXd result = zeros(a.rows(), b.cols());
  if (a.rows() * a.cols() <= 64) {  // too small to repay the panels
    for (Index j = 0; j < b.cols(); ++j) {
      for (Index k = 0; k < a.cols(); ++k) add(column(result, j), a.col(k), b(k, j));
    }
    return result;
  }
  Panel in(a.cols());
  Panel out(b.cols());
  for (Index first = 0; first < a.rows(); first += Panel::capacity) {
    const Index count = std::min(Panel::capacity, a.rows() - first);
    copy(a.middle_rows(first, count), in.rows(count));
    out.set_product(in, b, count);
    copy(out.rows(count), Rows(result).middle_rows(first, count));
  }
  return result;
}

/// AᵀA for a tall A, where write(first, rows) gives a run of its rows. Each share of the rows has a
/// sum of its own, so a share has more rows than columns, and the sums take less memory than A.
inline MatrixXd gram_matrix(Index rows, Index columns, FunctionRef<void(Index, Rows)> write,
                            const Job& job) {
  const Index least = std::max<Index>(columns > 16 ? 512 : 2048, 2 * columns);
  const Index step = round_up(std::max(divide_up(rows, 2 * job.threads()), least), Panel::capacity);
  MatrixXd sums = zeros(columns * columns, divide_up(rows, step));
  job.for_each_run(rows, step, [&](Index begin, Index size) {
    Panel panel(columns);
    MatrixXd part;
    for (Index first = begin; first < begin + size; first += Panel::capacity) {
      const Index count = std::min(Panel::capacity, begin + size - first);
      write(first, panel.rows(count));
      panel.end_at(count);
      panel.cross(panel, count, part);
      add(column(sums, begin / step), part);
    }
  });
  MatrixXd total = zeros(columns, columns);
  for (Index share = 0; share < sums.cols(); ++share) add(total, column(sums, share));
  return total;
}

}  // namespace sdkde::detail
