#pragma once

#include <algorithm>

#include "layout.hpp"

namespace sdkde::detail {

/// A run of points, less those outside a box, in lattice coordinates.
class Located {
 public:
  static constexpr Index capacity = 256;

  /// A coordinate, split into a cell and the fraction of the way through it.
  struct Place {
    Index cell;
    double fraction;
  };

  /// Takes rows list[first ...], or first ... itself where there is no list.
  void fill(const Layout& layout, const Box& box, Points points, const int* list, Index first,
            Index size) {
    count_ = size;
    if (list) {
      std::copy_n(list + first, size, rows_);
    } else {
      for (int i = 0; i < capacity; ++i)
        rows_[i] = static_cast<int>(static_cast<unsigned>(first + i));
    }
    for (Index j = layout.dimension - 1; j >= 0; --j) {  // the map is lower triangular
      const Values x = points.col(j);
      double* const u = coordinates_[j];
      for (Index i = 0; list && i < size; ++i) u[i] = x[rows_[i]];
      const double* const from = list ? u : &x[first];
      const double anchor = layout.anchor[j];
      for (Index k = layout.dimension - 1; k > j; --k) {
        const double slope = layout.map(k, j);
        if (slope == 0) continue;
        SDKDE_VECTORISE
        for (Index i = 0; i < size; ++i) coordinates_[k][i] += slope * (from[i] - anchor);
      }
      const double slope = layout.map(j, j);
      const double centre = layout.centre[j];
      SDKDE_VECTORISE
      for (Index i = 0; i < size; ++i) u[i] = centre + slope * (from[i] - anchor);
    }
    bool all_inside = true;
    for (Index j = 0; j < layout.dimension; ++j) {
      const Range range = range_of({coordinates_[j], size});
      all_inside = all_inside && range.is_finite && range.lower >= box.lower[j] &&
                   range.upper <= box.upper[j];
    }
    is_run_ = all_inside && !list;
    if (!all_inside) keep_inside(box, layout.dimension);
  }

  Index count() const { return count_; }
  /// Whether the rows are consecutive, and at least one.
  bool is_run() const { return is_run_; }
  int row(Index i) const { return rows_[i]; }

  SDKDE_INLINE Place place(Index i, Index axis) const {
    const double u = coordinates_[axis][i];
    const auto cell = static_cast<Index>(u);
    return {cell, u - static_cast<double>(cell)};
  }

 private:
  void keep_inside(const Box& box, Index dimension) {
    Index kept = 0;
    for (Index i = 0; i < count_; ++i) {
      bool inside = true;
      for (Index j = 0; j < dimension; ++j) {
        const double u = coordinates_[j][kept] = coordinates_[j][i];
        inside = inside && u >= box.lower[j] && u <= box.upper[j];
      }
      rows_[kept] = rows_[i];
      kept += inside ? 1 : 0;
    }
    count_ = kept;
  }

  Index count_ = 0;
  bool is_run_ = false;
  // NOLINTBEGIN(modernize-avoid-c-arrays): they take a signed index
  int rows_[capacity];
  alignas(cache_line) double coordinates_[max_lattice_dimension][capacity];
  // NOLINTEND(modernize-avoid-c-arrays)
};

}  // namespace sdkde::detail
