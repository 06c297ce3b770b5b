#pragma once

#include <optional>

#include "../base/basics.hpp"

namespace sdkde::detail {

/// Overwrites a symmetric matrix with its lower Cholesky factor. Unlike Eigen's LLT it says where
/// it fails: at the first column of which the earlier ones explain all but a share `least`.
inline std::optional<Index> factorise(MatrixXd& a, double least = 0) {
  const Index d = a.rows();
  for (Index j = 0; j < d; ++j) {
    const double variance = a(j, j);
    for (Index k = 0; k < j; ++k) a.col(j).tail(d - j) -= a(j, k) * a.col(k).tail(d - j);
    if (!(a(j, j) > least * std::abs(variance))) return j;
    const double pivot = std::sqrt(a(j, j));
    a.col(j).tail(d - j) /= pivot;
    a.col(j).head(j).setZero();
  }
  return std::nullopt;
}

}  // namespace sdkde::detail
