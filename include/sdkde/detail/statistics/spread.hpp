#pragma once

#include "../../bandwidth.hpp"

namespace sdkde::detail {

/// A covariance as callers state it: one standard deviation for every axis, a vector of them, or
/// the matrix. A 1 × 1 Eigen object goes by its type: `VectorXd` is a deviation, `MatrixXd` a
/// variance.
class Spread {
 public:
  template <Point X>
  Spread(const X& value, std::string_view name)
      : name_(name), covariance_(parse(value, name)), any_dimension_(Number<X>) {}

  Spread(Bandwidth covariance, std::string_view name)
      : name_(name), covariance_(std::move(covariance)) {}

  Bandwidth in_dimension(Index dimension) const {
    if (any_dimension_) return Bandwidth::isotropic(covariance_.widths()[0], dimension);
    covariance_.require_dimension(dimension, name_);
    return covariance_;
  }

 private:
  template <Point X>
  static Bandwidth parse(const X& value, std::string_view name) {
    if constexpr (Number<X>) {
      require_positive(static_cast<double>(value), name);
      return Bandwidth::isotropic(static_cast<double>(value), 1);
    } else {
      const Shape shape = shape_of(value);
      bool is_vector = NumberRange<X> || (shape.rows == 1) != (shape.cols == 1);
      if constexpr (EigenDense<X>) is_vector = is_vector || X::IsVectorAtCompileTime;
      return is_vector ? Bandwidth::diagonal(as_vector(value, name), name)
                       : Bandwidth::full(to_matrix(value), name);
    }
  }

  std::string_view name_;
  Bandwidth covariance_;
  bool any_dimension_ = false;
};

}  // namespace sdkde::detail
