// NumPy arrays as the library takes them. None of this needs the GIL.
#pragma once

#include <nanobind/ndarray.h>

#include <variant>

#include "binding.hpp"

namespace binding {

/// A point in each row, with any strides.
using Array = nb::ndarray<nb::numpy, const double, nb::ndim<2>, nb::device::cpu>;
using VectorView = Eigen::Ref<const Eigen::VectorXd>;

/// One standard deviation, one for each axis, or a covariance matrix.
using Spread = std::variant<double, Eigen::VectorXd, Eigen::MatrixXd>;

/// An array with any strides, as the library stores points.
Eigen::MatrixXd column_major_copy(const Array& array);

/// Gives use(points), which are a view of the array if that is column-major, and else a temporary.
auto with_points(const Array& array, const auto& use) {
  const auto rows = static_cast<Index>(array.shape(0));
  const auto columns = static_cast<Index>(array.shape(1));
  if ((rows <= 1 || array.stride(0) == 1) && (columns <= 1 || array.stride(1) == rows))
    return use(Eigen::Map<const Eigen::MatrixXd>(array.data(), rows, columns));
  return use(column_major_copy(array));
}

}  // namespace binding
