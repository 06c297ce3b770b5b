// Choosing, copying and measuring the rows of a matrix.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "vectors.hpp"

namespace sdkde::detail {

/// Rows are counted in 32 bits.
using RowList = Span<const int>;
inline constexpr Index max_rows = std::numeric_limits<int>::max();

/// first, first + 1, ..., first + count − 1.
SDKDE_NOINLINE inline VectorXi all_rows(Index count, Index first = 0) {
  VectorXi rows(count);
  for (Index i = 0; i < count; ++i) rows[i] = static_cast<int>(first + i);
  return rows;
}

/// At most `most` of the rows below `count`, in rising order.
SDKDE_NOINLINE inline VectorXi some_rows(Index count, Index most) {
  if (count <= most) return all_rows(count);
  VectorXi rows(most);
  for (Index i = 0; i < most; ++i) rows[i] = static_cast<int>(stratified(i, most, count));
  return rows;
}

SDKDE_NOINLINE inline VectorXi to_rows(RowList rows) {
  VectorXi copy(rows.size());
  std::copy(rows.begin(), rows.end(), copy.data());
  return copy;
}

/// The lists one after another.
inline VectorXi joined(const std::vector<std::vector<int>>& lists) {
  std::vector<int> all;
  for (const std::vector<int>& list : lists) {
    for (const int row : list) all.push_back(row);
  }
  return to_rows(all);
}

SDKDE_NOINLINE inline MatrixXd zeros(Index rows, Index columns) {
  MatrixXd matrix = new_matrix(rows, columns);
  fill(matrix, 0);
  return matrix;
}

inline Span<double> column(MatrixXd& matrix, Index j) { return Rows(matrix).col(j); }
inline Values column(const MatrixXd& matrix, Index j) { return Points(matrix).col(j); }
inline Points as_column(Values values) { return {values.data(), values.size(), 1, values.size()}; }
inline Rows as_row(Span<double> values) { return {values.data(), 1, values.size(), 1}; }

SDKDE_NOINLINE inline void copy(Points from, Rows to) {
  for (Index j = 0; j < from.cols(); ++j)
    std::copy_n(from.col(j).data(), from.rows(), to.col(j).data());
}

SDKDE_NOINLINE inline MatrixXd copy_of(Points points) {
  MatrixXd matrix = new_matrix(points.rows(), points.cols());
  copy(points, matrix);
  return matrix;
}

SDKDE_NOINLINE inline VectorXd row_of(Points points, Index i) {
  VectorXd row(points.cols());
  for (Index j = 0; j < points.cols(); ++j) row[j] = points(i, j);
  return row;
}

SDKDE_NOINLINE inline VectorXd take(Values values, RowList rows) {
  VectorXd taken(rows.size());
  for (Index i = 0; i < rows.size(); ++i) taken[i] = values[rows[i]];
  return taken;
}

SDKDE_NOINLINE inline MatrixXd take_rows(Points points, RowList rows) {
  MatrixXd taken = new_matrix(rows.size(), points.cols());
  for (Index j = 0; j < points.cols(); ++j) {
    const Span<double> to = column(taken, j);
    for (Index i = 0; i < rows.size(); ++i) to[i] = points(rows[i], j);
  }
  return taken;
}

/// Row i of `from` becomes row rows[i] of `to`.
SDKDE_NOINLINE inline void put_rows(Points from, RowList rows, Rows to) {
  for (Index j = 0; j < from.cols(); ++j) {
    for (Index i = 0; i < rows.size(); ++i) to(rows[i], j) = from(i, j);
  }
}

/// Adds a multiple of one point to every row.
SDKDE_NOINLINE inline void translate(Rows rows, Values point, double multiple) {
  for (Index j = 0; j < rows.cols(); ++j) scale(rows.col(j), 1, multiple * point[j]);
}

/// Writes each row's squared distance from row i of `points`.
inline void squared_distances(Points rows, Points points, Index i, Span<double> squares) {
  fill(squares, 0);
  for (Index j = 0; j < rows.cols(); ++j) {
    const double from = points(i, j);
    const Values x = rows.col(j);
    SDKDE_VECTORISE
    for (Index k = 0; k < x.size(); ++k) squares[k] += square(x[k] - from);
  }
}

SDKDE_NOINLINE inline VectorXd squared_norms(Points rows) {
  VectorXd norms = filled(rows.rows(), 0);
  double* const to = norms.data();
  for (Index j = 0; j < rows.cols(); ++j) {
    SDKDE_VECTORISE
    for (Index i = 0; i < rows.rows(); ++i) to[i] += square(rows(i, j));
  }
  return norms;
}

}  // namespace sdkde::detail
