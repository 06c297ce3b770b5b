// Views of numbers that are stored elsewhere. Loops over them compile in a small fraction of the
// time that Eigen's expressions take, so the library uses Eigen for storage and for its interface.
#pragma once

#include <concepts>
#include <span>
#include <type_traits>

#include "basics.hpp"

namespace sdkde {

using Index = Eigen::Index;

/// Contiguous values, like `std::span` but with Eigen's signed index.
template <class T>
requires std::is_object_v<T>
class Span {
 public:
  Span() = default;
  /// `size` values from `data` on.
  Span(T* data, Index size) : data_(data), size_(size) {}

  /// All of anything that has `data()` and `size()`.
  template <class Range>
  requires std::convertible_to<decltype(std::declval<Range&>().data()), T*> Span(Range&& range)
      : data_(range.data()), size_(static_cast<Index>(range.size())) {}

  /// The first value.
  T* data() const { return data_; }
  /// The number of values.
  Index size() const { return size_; }
  /// Whether there are none.
  bool empty() const { return size_ == 0; }
  /// The first value.
  T* begin() const { return data_; }
  /// One past the last value.
  T* end() const { return data_ + size_; }
  /// One value. The index is not checked.
  T& operator[](Index i) const { return data_[i]; }
  /// `count` of the values, from the `first`.
  Span segment(Index first, Index count) const { return {data_ + first, count}; }

 private:
  T* data_ = nullptr;
  Index size_ = 0;
};

/// A column-major matrix, or a block of one.
template <class T>
requires std::floating_point<T>
class MatrixView {
 public:
  MatrixView() = default;
  /// Its columns start `stride` values apart.
  MatrixView(T* data, Index rows, Index cols, Index stride)
      : data_(data), rows_(rows), cols_(cols), stride_(stride) {}

  /// Of an `Eigen::MatrixXd`, a `VectorXd`, or a view that may write.
  template <class M>
  requires std::convertible_to<decltype(std::declval<M&>().data()), T*> &&
      (!std::same_as<std::remove_cvref_t<M>, MatrixView>)&&requires(M& matrix) {
    matrix.outerStride();
  }
  MatrixView(M&& matrix)
      : MatrixView(matrix.data(), matrix.rows(), matrix.cols(), matrix.outerStride()) {}

  /// The first value of the first column.
  T* data() const { return data_; }
  /// The number of rows.
  Index rows() const { return rows_; }
  /// The number of columns.
  Index cols() const { return cols_; }
  /// The distance between the starts of two columns.
  Index outerStride() const { return stride_; }  // NOLINT(readability-identifier-naming): Eigen's
  /// The value in row i and column j. The indices are not checked.
  T& operator()(Index i, Index j) const { return data_[i + j * stride_]; }
  /// One column.
  Span<T> col(Index j) const { return {data_ + j * stride_, rows_}; }
  /// `count` of the rows, from the `first`.
  MatrixView middle_rows(Index first, Index count) const {
    return {cols_ > 0 ? data_ + first : data_, count, cols_, stride_};
  }
  /// `count` of the columns, from the `first`.
  MatrixView middle_cols(Index first, Index count) const {
    return {data_ + first * stride_, rows_, count, stride_};
  }

 private:
  T* data_ = nullptr;
  Index rows_ = 0;
  Index cols_ = 0;
  Index stride_ = 0;
};

/// Points to read, one in each row.
using Points = MatrixView<const double>;
/// Points to change in place.
using Rows = MatrixView<double>;

}  // namespace sdkde
