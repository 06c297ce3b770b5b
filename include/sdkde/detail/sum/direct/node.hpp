#pragma once

#include <array>
#include <memory>

#include "../../core/small.hpp"
#include "tile.hpp"

namespace sdkde::detail {

/// Coordinates up to `pivot` go to the first child.
struct Cut {
  Index axis = 0;
  double pivot = 0;

  /// Moves the first child's rows to the front and counts them. It is stable, so that reads of z
  /// move forwards through memory.
  Index partition(const MatrixXd& z, int* rows, Index size, int* spare) const {
    const double* const key = column(z, axis).data();
    Index kept = 0;
    for (Index i = 0; i < size; ++i) {
      const int row = rows[i];
      rows[kept] = spare[i - kept] = row;
      kept += key[row] <= pivot ? 1 : 0;
    }
    std::copy_n(spare, size - kept, rows + kept);
    return kept;
  }
};

/// A bounding box, padded as points are.
struct Bounds {
  VectorXd lower;
  VectorXd upper;

  Bounds() = default;
  /// Of no point.
  explicit Bounds(Index dimension)
      : lower(filled(padded_dimension(dimension), 0)), upper(filled(lower.size(), 0)) {
    fill({lower.data(), dimension}, infinity);
    fill({upper.data(), dimension}, -infinity);
  }

  static Bounds all_space(Index dimension) {
    Bounds bounds(dimension);
    return {std::move(bounds.upper), std::move(bounds.lower)};
  }

  Bounds(VectorXd least, VectorXd most) : lower(std::move(least)), upper(std::move(most)) {}

  double side(Index axis) const { return upper[axis] - lower[axis]; }

  void include(Points z, RowList rows) {
    for (Index j = 0; j < z.cols(); ++j) {
      double least = lower[j];
      double most = upper[j];
      for (const int row : rows) {
        least = std::min(least, z(row, j));
        most = std::max(most, z(row, j));
      }
      lower[j] = least;
      upper[j] = most;
    }
  }

  void include(const Bounds& other) {
    for (Index j = 0; j < lower.size(); ++j) {
      lower[j] = std::min(lower[j], other.lower[j]);
      upper[j] = std::max(upper[j], other.upper[j]);
    }
  }

  /// The squared distance from a padded point.
  double gap2(const double* z) const {
    return squared_distance(z, lower.data(), upper.data(), lower.size());
  }
};

struct Node {
  Index begin = 0;  ///< its first position in the whole tree's order
  Index size = 0;
  Bounds bounds;
  Cut cut;
  std::unique_ptr<std::array<Node, 2>> children;
  const int* rows = nullptr;  ///< a leaf's, in the sample
  Lazy<Tile> tile;
  Index bucket = -1;  ///< see `Tree`

  SDKDE_NOINLINE ~Node() = default;

  const Node& child(bool second) const { return (*children)[second ? 1 : 0]; }

  /// Takes its size and bounds from its children.
  void sum_up() {
    size = child(false).size + child(true).size;
    bounds = child(false).bounds;
    bounds.include(child(true).bounds);
  }
};

}  // namespace sdkde::detail
