#pragma once

#include "../../base/range.hpp"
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
  void fill(const Layout& layout, const Box& box, const Points& points, const int* list,
            Index first, Index size) {
    count_ = size;
    if (list) {
      std::copy_n(list + first, size, rows_.data());
    } else {
      for (int i = 0; i < capacity; ++i)
        rows_[i] = static_cast<int>(static_cast<unsigned>(first + i));
    }
    bool all_inside = true;
    for (Index j = layout.dimension - 1; j >= 0; --j) {  // the map is lower triangular
      const double* x = points.col(j).data();
      Eigen::Map<ArrayXd, Eigen::Aligned16> u(&coordinates_(0, j), size);
      for (Index i = 0; list && i < size; ++i) u[i] = x[rows_[i]];
      const auto offset =
          Eigen::Map<const ArrayXd>(list ? u.data() : x + first, size) - layout.anchor[j];
      for (Index k = j + 1; k < layout.dimension; ++k) {
        if (layout.map(k, j) != 0) coordinates_.col(k).head(size) += layout.map(k, j) * offset;
      }
      u = layout.centre[j] + layout.map(j, j) * offset;
    }
    for (Index j = 0; j < layout.dimension; ++j) {
      const Range range = range_of(&coordinates_(0, j), size);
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
    const double u = coordinates_(i, axis);
    const auto cell = static_cast<Index>(u);
    return {cell, u - static_cast<double>(cell)};
  }

 private:
  void keep_inside(const Box& box, Index dimension) {
    Index kept = 0;
    for (Index i = 0; i < count_; ++i) {
      bool inside = true;
      for (Index j = 0; j < dimension; ++j) {
        const double u = coordinates_(kept, j) = coordinates_(i, j);
        inside = inside && u >= box.lower[j] && u <= box.upper[j];
      }
      rows_[kept] = rows_[i];
      kept += inside ? 1 : 0;
    }
    count_ = kept;
  }

  Index count_ = 0;
  bool is_run_ = false;
  Eigen::Array<int, capacity, 1> rows_;
  Eigen::Array<double, capacity, 3> coordinates_;
};

}  // namespace sdkde::detail
