// Sample data in any dimension.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <cstdint>

#include "support/random.hpp"

namespace support {

/// The centres of eight clusters. They lie 1.6 from the origin (root mean square) whatever d is.
inline Eigen::MatrixXd cluster_centres(Eigen::Index d) {
  constexpr int clusters = 8;
  Eigen::MatrixXd centres = Random(~std::uint64_t{0}).normals(clusters, d);
  centres.rowwise() -= centres.colwise().mean().eval();
  return centres * (1.6 * std::sqrt(clusters) / centres.norm());
}

/// n rows from Gaussians of unit variance about those centres. They overlap, and the spread on an
/// axis is near √(1 + 1.6²/d). Another seed gives another sample of the same density.
inline Eigen::MatrixXd overlapping_clusters(Eigen::Index n, Eigen::Index d,
                                            std::uint64_t seed = 0) {
  const Eigen::MatrixXd centres = cluster_centres(d);
  Random random(seed);
  Eigen::MatrixXd x = random.normals(n, d);
  for (auto row : x.rowwise())
    row += centres.row(
        static_cast<Eigen::Index>(static_cast<double>(centres.rows()) * random.uniform()));
  return x;
}

/// Such clusters in 24 dimensions, mapped into d with their distances about kept, plus a little
/// noise on every axis. Learned embeddings look like this.
inline Eigen::MatrixXd clusters_near_subspace(Eigen::Index n, Eigen::Index d) {
  constexpr Eigen::Index rank = 24;
  Random random(3);
  const Eigen::MatrixXd map = random.normals(rank, d) / std::sqrt(d);
  return overlapping_clusters(n, rank) * map + 0.05 * random.normals(n, d);
}

}  // namespace support
