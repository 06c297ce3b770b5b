#pragma once

#include <optional>

#include "../base/basics.hpp"

namespace sdkde::detail {

/// Overwrites a symmetric matrix with its lower Cholesky factor. Unlike Eigen's LLT it says where
/// it fails: at the first column of which the earlier ones explain all but a share `least`.
SDKDE_COMPILED std::optional<Index> factorise(MatrixXd& a, double least = 0);

/// A lower triangular matrix, or its transpose, inverse or both.
struct TriangularMap {
  const VectorXd& diagonal;
  const MatrixXd& below;  ///< read below its diagonal; empty if that is all 0
  bool transposed;
  bool inverse;

  /// Maps each row in place. One row of up to 256 numbers needs no allocation.
  SDKDE_COMPILED void apply(Rows& rows) const;

 private:
  bool runs_forwards() const { return inverse != transposed; }
  SDKDE_COMPILED void sweep(double* rows, Index stride, Index count, Index begin, Index end) const;
  SDKDE_COMPILED void apply_in_blocks(Rows& rows) const;
};

}  // namespace sdkde::detail

#ifndef SDKDE_SEPARATE_COMPILATION
#include "triangular.impl.hpp"
#endif
