#pragma once

#include <array>
#include <memory>
#include <span>

#include "tile.hpp"

namespace sdkde::detail {

/// Coordinates up to `pivot` go to the first child.
struct Cut {
  Index axis = 0;
  double pivot = 0;

  /// Moves the first child's rows to the front and counts them. It is stable, so that reads of z
  /// move forwards through memory.
  Index partition(const MatrixXd& z, int* rows, Index size, int* spare) const {
    const double* const key = z.col(axis).data();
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
  explicit Bounds(Index dimension) : lower(VectorXd::Zero(round_up(dimension, 4))), upper(lower) {
    lower.head(dimension).fill(infinity);
    upper.head(dimension).fill(-infinity);
  }

  static Bounds all_space(Index dimension) {
    Bounds bounds(dimension);
    bounds.lower.swap(bounds.upper);
    return bounds;
  }

  void include(const MatrixXd& z, std::span<const int> rows) {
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
    lower = lower.cwiseMin(other.lower);
    upper = upper.cwiseMax(other.upper);
  }

  /// The squared distance from a padded point.
  double gap2(const double* z) const {
    return sum_of_squares(lower.size(), [&](Index j) -> Quad {
      const Quad point = Quad::Map(z + j);
      return point.max(Quad::Map(lower.data() + j)).min(Quad::Map(upper.data() + j)) - point;
    });
  }
};

struct Node {
  Index begin = 0;  ///< its first position in the whole tree's order
  Index size = 0;
  Bounds bounds;
  Cut cut;
  std::unique_ptr<std::array<Node, 2>> children;
  const int* rows = nullptr;  ///< a leaf's, in the sample
  Lazy<std::unique_ptr<Tile>> tile;
  Index bucket = -1;  ///< see `Tree`

  const Node& child(bool second) const { return (*children)[second ? 1 : 0]; }

  /// Takes its size and bounds from its children.
  void sum_up() {
    size = child(false).size + child(true).size;
    bounds = child(false).bounds;
    bounds.include(child(true).bounds);
  }
};

}  // namespace sdkde::detail
