// Turns what callers pass into checked matrices of doubles.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <string_view>
#include <type_traits>
#include <utility>

#include "rows.hpp"
#include "text.hpp"

namespace sdkde {

namespace detail {

template <class T>
concept Number = std::is_arithmetic_v<std::remove_cvref_t<T>>;

template <class X>
concept EigenDense = requires(const X& x) {
  { x.derived().matrix().coeff(0, 0) } -> Number;
};

template <class X>
concept NumberRange = !EigenDense<X> && requires(const X& x) {
  { *std::data(x) } -> Number;
  std::size(x);
};

template <class X>
concept RowRange = !EigenDense<X> && requires(const X& x) {
  { *std::data(*std::data(x)) } -> Number;
  std::size(*std::data(x));
  std::size(x);
};

/// An Eigen object whose columns are contiguous doubles.
template <class X>
concept Viewable = EigenDense<X> && std::same_as<typename X::Scalar, double> &&
                       (X::Flags& Eigen::DirectAccessBit) != 0 &&
                   !X::IsRowMajor && X::InnerStrideAtCompileTime == 1;

}  // namespace detail

/// Any dense Eigen expression with a point in each row, contiguous numbers as 1-D points, or
/// contiguous points, such as a vector of arrays.
template <class X>
concept PointSet = detail::EigenDense<X> || detail::NumberRange<X> || detail::RowRange<X>;

/// One point: a row, a column or contiguous numbers, or a number in 1-D.
template <class X>
concept Point = PointSet<X> || detail::Number<X>;

namespace detail {

struct Shape {
  Index rows;
  Index cols;
};

template <Point X>
Shape shape_of(const X& x) {
  if constexpr (Number<X>) {
    return {1, 1};
  } else if constexpr (EigenDense<X>) {
    return {x.rows(), x.cols()};
  } else if constexpr (NumberRange<X>) {
    return {std::ssize(x), 1};
  } else {
    const auto* rows = std::data(x);
    const Index width = std::size(x) > 0 ? std::ssize(rows[0]) : 0;
    for (Index i = 1; i < std::ssize(x); ++i) {
      if (std::ssize(rows[i]) == width) continue;
      refuse({"row ", i, " has ", std::size(rows[i]), " values and row 0 has ", width,
              "; give every point the same number"},
             {.row = i});
    }
    return {std::ssize(x), width};
  }
}

/// Writes x's values, column by column.
template <Point X>
void write_values(const X& x, Shape shape, double* to) {
  if constexpr (Number<X>) {
    *to = static_cast<double>(x);
  } else if constexpr (Viewable<X>) {
    copy(x.derived(), {to, shape.rows, shape.cols, shape.rows});
  } else if constexpr (EigenDense<X>) {
    Eigen::Map<MatrixXd>(to, shape.rows, shape.cols) = x.derived().matrix().template cast<double>();
  } else if constexpr (NumberRange<X>) {
    for (Index i = 0; i < shape.rows; ++i) to[i] = static_cast<double>(std::data(x)[i]);
  } else {
    for (Index i = 0; i < shape.rows; ++i) {
      for (Index j = 0; j < shape.cols; ++j)
        to[i + j * shape.rows] = static_cast<double>(std::data(std::data(x)[i])[j]);
    }
  }
}

template <Point X>
MatrixXd to_matrix(const X& x) {
  const Shape shape = shape_of(x);
  MatrixXd matrix = new_matrix(shape.rows, shape.cols);
  write_values(x, shape, matrix.data());
  return matrix;
}

inline MatrixXd to_matrix(MatrixXd&& x) { return std::move(x); }

/// A view of x where its layout allows, and a copy otherwise.
template <PointSet X>
auto as_points(const X& x) {
  if constexpr (Viewable<X>) {
    return Points(x.derived());
  } else {
    return to_matrix(x);
  }
}

/// Writes one point's coordinates, which must be as many as there is room for.
template <Point X>
void write_point(const X& point, Span<double> to) {
  const Shape shape = shape_of(point);
  if (shape.rows * shape.cols != to.size() || std::min(shape.rows, shape.cols) != 1) {
    refuse({"`point` is ", shape.rows, " x ", shape.cols, " but the dimension is ", to.size(),
            "; pass one coordinate for each column, or many points to pdf"});
  }
  write_values(point, shape, to.data());
}

template <Point X>
VectorXd as_vector(const X& x, std::string_view name) {
  const Shape shape = shape_of(x);
  if (shape.rows > 1 && shape.cols > 1)
    refuse({name, " is ", shape.rows, " x ", shape.cols, "; pass a vector"});
  VectorXd vector = new_vector(shape.rows * shape.cols);
  write_values(x, shape, vector.data());
  return vector;
}

inline void require_positive(double value, std::string_view name) {
  if (!(value > 0 && std::isfinite(value)))
    refuse({name, " is ", value, "; it must be positive and finite"});
}

inline void require_few_enough(Index rows, std::string_view name) {
  if (rows > max_rows) refuse({name, " has ", rows, " rows; the limit is ", max_rows});
}

/// Refuses NaN, and infinity too unless it is allowed.
inline void require_finite(Points points, std::string_view name,
                           std::string_view advice = "drop that row or fill in the value",
                           bool allows_infinity = false) {
  for (Index j = 0; j < points.cols(); ++j) {
    if (points.rows() > 16 && range_of(points.col(j)).is_finite) continue;
    for (Index i = 0; i < points.rows(); ++i) {
      if (allows_infinity ? !std::isnan(points(i, j)) : std::isfinite(points(i, j))) continue;
      refuse({name, " has ", points(i, j), " at row ", i, ", column ", j, "; ", advice},
             {.row = i, .column = j});
    }
  }
}

/// Checks what a user's function gave for these points.
inline void require_answer(Points answer, Points points, std::string_view name) {
  if (answer.rows() != points.rows() || answer.cols() != points.cols()) {
    refuse({name, " gave ", answer.rows(), " x ", answer.cols(), " values for ", points.rows(),
            " x ", points.cols(), " points; it must give a row for each point"});
  }
  require_finite(answer, name, "it must be finite at every point");
}

inline void require_queries(Points points, Index dimension, bool allows_infinity = false) {
  if (points.cols() != dimension && points.rows() + points.cols() > 0) {
    refuse({"`points` is ", points.rows(), " x ", points.cols(), " but the dimension is ",
            dimension,
            points.cols() == 1 && points.rows() == dimension
                ? "; for one point use pdf_at, log_pdf_at or score_at"
            : points.cols() == 1 ? "; pass a vector of points, or map flat numbers as a matrix"
                                 : "; put a point in each row"});
  }
  require_few_enough(points.rows(), "`points`");
  require_finite(points, "`points`", "drop that row or fill in the value", allows_infinity);
}

}  // namespace detail

}  // namespace sdkde
