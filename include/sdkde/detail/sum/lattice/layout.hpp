#pragma once

#include <algorithm>
#include <cmath>

#include "../../core/small.hpp"
#include "scheme.hpp"

namespace sdkde::detail {

inline constexpr Index max_lattice_dimension = 3;

/// A box in bandwidths about the sources' origin. Axes that the data lack have no width.
struct Box {
  Vector3 lower;
  Vector3 upper;

  Box widened(const Vector3& margin) const { return {lower - margin, upper + margin}; }
  Box widened(double margin) const { return widened(Vector3::all(margin)); }
  Box meet(const Box& other) const { return {lower.max(other.lower), upper.min(other.upper)}; }
  Box join(const Box& other) const { return {lower.min(other.lower), upper.max(other.upper)}; }
  Vector3 sides() const { return upper - lower; }
  bool operator==(const Box&) const = default;
};

/// Of the sources and their origin.
inline Box bounding_box(const Sources& sources) {
  const Sample& sample = sources.sample;
  MatrixXd corners(2, sample.dimension());
  for (Index j = 0; j < corners.cols(); ++j) {
    corners(0, j) = sample.lower()[j];
    corners(1, j) = sample.upper()[j];
  }
  const Points points = sources.bandwidth.is_diagonal() ? corners : sample.points();
  Box box;
  for (Index first = 0; first < points.rows(); first += 1024) {
    MatrixXd z = copy_of(points.middle_rows(first, std::min<Index>(1024, points.rows() - first)));
    sources.whiten(z);
    for (Index j = 0; j < z.cols(); ++j) {
      const Range range = range_of(column(z, j));
      box.lower[j] = std::min(box.lower[j], range.lower);
      box.upper[j] = std::max(box.upper[j], range.upper);
    }
  }
  return box;
}

/// A patch answers the queries in one box, from the sources in a larger one.
struct Region {
  Box queries;
  Box sources;
  Vector3 extents = Vector3::all(1);  ///< the number of nodes along each axis

  Region(const Box& answered, const Box& all_sources, const Scheme& scheme, Index dimension)
      : queries(answered),
        sources(
            answered.widened(scheme.reach + 0.5).meet(all_sources.widened(0.1)).join(answered)) {
    for (Index j = 0; j < dimension; ++j)
      extents[j] = std::floor(sources.sides()[j] / scheme.spacing) + scheme.order + 1;
  }

  double nodes() const { return extents[0] * extents[1] * extents[2]; }
  bool operator==(const Region&) const = default;
};

/// Where points fall among a patch's nodes. The first axis runs fastest.
struct Layout {
  /// Lattice coordinates are map · (x − anchor) + centre. The anchor is in the data's units, so a
  /// patch far from the origin loses no digits.
  MatrixXd map;
  VectorXd anchor;
  Vector3 centre;
  Vector3 extents;
  Index dimension;
  Box queries;  // in lattice coordinates, as is
  Box sources;

  Layout(const Sources& terms, const Region& region, const Scheme& scheme)
      : map(identity(terms.dimension())),
        anchor(terms.dimension()),
        centre(region.sources.sides() / (2 * scheme.spacing)),
        extents(region.extents),
        dimension(terms.dimension()) {
    terms.bandwidth.whiten(map);
    map = transposed(map);
    scale(map, 1 / scheme.spacing);
    for (Index j = 0; j < dimension; ++j)
      anchor[j] = (region.sources.lower[j] + region.sources.upper[j]) / 2;
    terms.bandwidth.colour(as_row(anchor));
    add(anchor, terms.origin);

    const auto on_lattice = [&](const Box& box) {
      return Box{(box.lower - region.sources.lower) / scheme.spacing,
                 (box.upper - region.sources.lower) / scheme.spacing};
    };
    queries = on_lattice(region.queries);
    sources = on_lattice(region.sources);
  }

  Index extent(Index axis) const { return static_cast<Index>(extents[axis]); }
  Index stride(Index axis) const { return axis == 0 ? 1 : extent(0) * (axis == 1 ? 1 : extent(1)); }
  Index node_count() const { return stride(2) * extent(2); }
};

}  // namespace sdkde::detail
