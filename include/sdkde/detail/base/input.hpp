// Turns what callers pass into checked matrices of doubles.
#pragma once

#include <array>
#include <concepts>
#include <iterator>
#include <string_view>
#include <type_traits>

#include "../../errors.hpp"
#include "pages.hpp"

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

}  // namespace detail

/// Any dense Eigen expression with a point in each row, contiguous numbers as 1-D points, or
/// contiguous points, such as a vector of arrays.
template <class X>
concept PointSet = detail::EigenDense<X> || detail::NumberRange<X> || detail::RowRange<X>;

/// One point: a row, a column or contiguous numbers, or a number in 1-D.
template <class X>
concept Point = PointSet<X> || detail::Number<X>;

namespace detail {

/// Rows are counted in 32 bits.
inline constexpr Index max_rows = std::numeric_limits<int>::max();

/// An Eigen expression for x in double. It refers to x.
template <PointSet X>
decltype(auto) as_doubles(const X& x) {
  if constexpr (EigenDense<X>) {
    return x.derived().template cast<double>();
  } else if constexpr (RowRange<X>) {
    const auto* rows = std::data(x);
    const auto count = static_cast<Index>(std::size(x));
    const auto width = count > 0 ? static_cast<Index>(std::size(rows[0])) : 0;
    for (Index i = 1; i < count; ++i) {
      if (static_cast<Index>(std::size(rows[i])) == width) continue;
      throw InvalidInput(text("row ", i, " has ", std::size(rows[i]), " values and row 0 has ",
                              width, "; give every point the same number"),
                         {.row = i});
    }
    return MatrixXd::NullaryExpr(count, width, [rows](Index i, Index j) {
      return static_cast<double>(rows[i][static_cast<decltype(std::size(rows[i]))>(j)]);
    });
  } else {
    using Column = Eigen::VectorX<std::remove_cvref_t<decltype(*std::data(x))>>;
    const Eigen::Map<const Column> column(std::data(x), static_cast<Index>(std::size(x)));
    if constexpr (std::same_as<Column, VectorXd>) {
      return Eigen::Map<const Column>(column);
    } else {
      return column.template cast<double>();
    }
  }
}

/// A view of x where its layout allows, and a copy otherwise.
template <PointSet X>
Points as_points(const X& x) {
  return Points(as_doubles(x).matrix());
}

template <PointSet X>
MatrixXd to_matrix(const X& x) {
  const auto& values = as_doubles(x);

  MatrixXd matrix = large_matrix(values.rows(), values.cols());
  matrix = values.matrix();
  return matrix;
}

inline MatrixXd to_matrix(MatrixXd&& x) { return std::move(x); }

/// The point as a row, in storage for `dimension` numbers.
template <Point X>
Eigen::Map<MatrixXd> as_row(const X& point, Index dimension, double* storage) {
  if constexpr (Number<X>) {
    return as_row(std::array{static_cast<double>(point)}, dimension, storage);
  } else {
    const auto& values = as_doubles(point);
    if (values.size() != dimension || std::min(values.rows(), values.cols()) != 1) {
      throw InvalidInput(text("`point` is ", values.rows(), " x ", values.cols(),
                              " but the dimension is ", dimension,
                              "; pass one coordinate for each column, or many points to pdf"));
    }
    Eigen::Map<MatrixXd>(storage, values.rows(), values.cols()) = values.matrix();
    return {storage, 1, dimension};
  }
}

template <PointSet X>
VectorXd as_vector(const X& x, std::string_view name) {
  const Points values = as_points(x);
  if (values.rows() > 1 && values.cols() > 1) {
    throw InvalidInput(text(name, " is ", values.rows(), " x ", values.cols(), "; pass a vector"));
  }
  VectorXd vector = large_vector<double>(values.size());
  const Index step = values.cols() == 1 ? 1 : values.outerStride();
  for (Index i = 0; i < vector.size(); ++i) vector[i] = values.data()[i * step];
  return vector;
}

inline void require_positive(double value, std::string_view name) {
  if (value > 0 && std::isfinite(value)) return;
  throw InvalidInput(text(name, " is ", value, "; it must be positive and finite"));
}

inline void require_few_enough(Index rows, std::string_view name) {
  if (rows <= max_rows) return;
  throw InvalidInput(text(name, " has ", rows, " rows; the limit is ", max_rows));
}

inline void require_finite(const Points& points, std::string_view name,
                           std::string_view advice = "drop that row or fill in the value") {
  for (Index j = 0; j < points.cols(); ++j) {
    if (std::isfinite(points.col(j).sum())) continue;
    for (Index i = 0; i < points.rows(); ++i) {
      if (std::isfinite(points(i, j))) continue;
      throw InvalidInput(
          text(name, " has ", points(i, j), " at row ", i, ", column ", j, "; ", advice),
          {.row = i, .column = j});
    }
  }
}

/// What a user's function gave for these points.
inline void require_answer(const MatrixXd& answer, const MatrixXd& points, std::string_view name) {
  if (answer.rows() != points.rows() || answer.cols() != points.cols()) {
    throw InvalidInput(text(name, " gave ", answer.rows(), " x ", answer.cols(), " values for ",
                            points.rows(), " x ", points.cols(),
                            " points; it must give a row for each point"));
  }
  require_finite(answer, name, "it must be finite at every point");
}

inline void require_queries(const Points& points, Index dimension) {
  if (points.cols() != dimension && points.rows() + points.cols() > 0) {
    throw InvalidInput(text(
        "`points` is ", points.rows(), " x ", points.cols(), " but the dimension is ", dimension,
        points.cols() == 1 && points.rows() == dimension
            ? "; for one point use pdf_at, log_pdf_at or score_at"
        : points.cols() == 1 ? "; pass a vector of points, or map flat numbers as a matrix"
                             : "; put a point in each row"));
  }
  require_few_enough(points.rows(), "`points`");
  require_finite(points, "`points`");
}

}  // namespace detail
}  // namespace sdkde
