#pragma once

#include <functional>
#include <memory>

#include "../bandwidth.hpp"

namespace sdkde {

/// Takes all points at once as an `Eigen::MatrixXd`, a row each, and gives a row for each.
template <class F>
concept PointFunction = requires(F& f, const Eigen::MatrixXd& points) {
  { f(points) } -> PointSet;
}
&&std::move_constructible<F>;

namespace detail {

using PointMap = std::function<MatrixXd(const MatrixXd&)>;

/// Shared, so that a function which owns a network need not be copyable.
template <PointFunction F>
PointMap to_point_map(F function) {
  return [f = std::make_shared<F>(std::move(function))](const MatrixXd& points) -> MatrixXd {
    return to_matrix((*f)(points));
  };
}

}  // namespace detail

/// A score that the caller knows, in the data's units.
class FunctionScore {
 public:
  /// The function gives ∇ log p at each row of a matrix of points.
  template <PointFunction F>
  explicit FunctionScore(F function) : function_(detail::to_point_map(std::move(function))) {}

  /// The function's values.
  Eigen::MatrixXd score(const Eigen::MatrixXd& points, const Bandwidth& /*bandwidth*/) const {
    return function_(points);
  }

 private:
  detail::PointMap function_;
};

}  // namespace sdkde
