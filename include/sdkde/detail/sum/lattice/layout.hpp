#pragma once

#include "scheme.hpp"

namespace sdkde::detail {

inline constexpr Index max_lattice_dimension = 3;

/// A box in bandwidths about the sources' origin. Axes that the data lack have no width.
struct Box {
  Eigen::Array3d lower = Eigen::Array3d::Zero();
  Eigen::Array3d upper = Eigen::Array3d::Zero();

  Box widened(const Eigen::Array3d& margin) const { return {lower - margin, upper + margin}; }
  Box widened(double margin) const { return widened(Eigen::Array3d::Constant(margin)); }
  Box meet(const Box& other) const { return {lower.max(other.lower), upper.min(other.upper)}; }
  Box join(const Box& other) const { return {lower.min(other.lower), upper.max(other.upper)}; }
  Eigen::Array3d sides() const { return upper - lower; }
  bool operator==(const Box& other) const {
    return (lower == other.lower && upper == other.upper).all();
  }
};

/// Of the sources and their origin.
inline Box bounding_box(const Sources& sources) {
  const Sample& sample = sources.sample;
  MatrixXd corners(2, sample.dimension());
  corners.row(0) = sample.lower();
  corners.row(1) = sample.upper();
  const Points points = sources.bandwidth.is_diagonal() ? corners : sample.points();
  Box box;
  MatrixXd z;
  for (Index first = 0; first < points.rows(); first += 1024) {
    z = points.middleRows(first, std::min<Index>(1024, points.rows() - first));
    sources.whiten(z);
    for (Index j = 0; j < z.cols(); ++j) {
      box.lower[j] = std::min(box.lower[j], z.col(j).minCoeff());
      box.upper[j] = std::max(box.upper[j], z.col(j).maxCoeff());
    }
  }
  return box;
}

/// A patch answers the queries in one box, from the sources in a larger one.
struct Region {
  Box queries;
  Box sources;

  Region(const Box& answered, const Box& all_sources, const Scheme& scheme)
      : queries(answered),
        sources(
            answered.widened(scheme.reach + 0.5).meet(all_sources.widened(0.1)).join(answered)) {}

  /// The number of nodes along each axis.
  Eigen::Array3d extents(const Scheme& scheme, Index dimension) const {
    Eigen::Array3d extents = (sources.sides() / scheme.spacing).floor() + scheme.order + 1;
    for (Index j = dimension; j < max_lattice_dimension; ++j) extents[j] = 1;
    return extents;
  }
};

/// Where points fall among a patch's nodes. The first axis runs fastest.
struct Layout {
  /// Lattice coordinates are map · (x − anchor) + centre. The anchor is in the user's units, so a
  /// patch far from the origin loses no digits.
  Eigen::Matrix3d map = Eigen::Matrix3d::Zero();
  Eigen::Array3d anchor = Eigen::Array3d::Zero();
  Eigen::Array3d centre;
  Eigen::Array<Index, 3, 1> extents;
  Index dimension;
  Box queries;  // in lattice coordinates, as is
  Box sources;

  Layout(const Sources& terms, const Region& region, const Scheme& scheme)
      : centre(region.sources.sides() / (2 * scheme.spacing)),
        extents(region.extents(scheme, terms.dimension()).cast<Index>()),
        dimension(terms.dimension()) {
    MatrixXd rows = MatrixXd::Identity(dimension, dimension);
    terms.bandwidth.whiten(rows);
    MatrixXd middle(1, dimension);
    for (Index j = 0; j < dimension; ++j) {
      middle(0, j) = (region.sources.lower[j] + region.sources.upper[j]) / 2;
      for (Index k = 0; k <= j; ++k) map(j, k) = rows(k, j) / scheme.spacing;
    }
    terms.bandwidth.colour(middle);
    for (Index j = 0; j < dimension; ++j) anchor[j] = terms.origin[j] + middle(0, j);
    const auto on_lattice = [&](const Box& box) {
      return Box{(box.lower - region.sources.lower) / scheme.spacing,
                 (box.upper - region.sources.lower) / scheme.spacing};
    };
    queries = on_lattice(region.queries);
    sources = on_lattice(region.sources);
  }

  Index node_count() const { return extents.prod(); }
  Index stride(Index axis) const {
    return axis == 0 ? 1 : extents[0] * (axis == 1 ? 1 : extents[1]);
  }
};

}  // namespace sdkde::detail
