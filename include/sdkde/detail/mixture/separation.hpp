// Clusters with empty space between them. Splitting one normal again and again finds those only
// slowly, and cuts some in two on the way.
#pragma once

#include <algorithm>
#include <utility>

#include "../core/sort.hpp"
#include "cells.hpp"
#include "gaussian_mixture.hpp"

namespace sdkde::detail {

/// Single linkage: each point's cluster, named by one of its members. A cluster ends at an edge of
/// the minimum spanning tree that is five times as long as nine edges in ten.
SDKDE_ON_DEMAND VectorXi single_linkage(const MatrixXd& points) {
  const Index n = points.rows();
  VectorXi order = all_rows(n);  // in which Prim's algorithm takes them
  VectorXi parent(n);
  VectorXd squares = filled(n, infinity);
  const MatrixXd columns = transposed(points);
  for (Index done = 1; done < n; ++done) {
    const Values latest = column(columns, order[done - 1]);
    for (Index k = done; k < n; ++k) {
      const Values other = column(columns, order[k]);
      const double r2 =
          sum_over(other.size(), [&](Index j) { return square(other[j] - latest[j]); });
      if (r2 < squares[order[k]]) parent[order[k]] = order[done - 1];
      squares[order[k]] = std::min(r2, squares[order[k]]);
      if (squares[order[k]] < squares[order[done]]) std::swap(order[k], order[done]);
    }
  }
  VectorXd sorted = squares;
  const double longest = 25 * order_statistic(sorted, n * 9 / 10);
  VectorXi cluster(n);
  for (const int i : RowList(order))
    cluster[i] = i == 0 || squares[i] > longest ? i : cluster[parent[i]];
  return cluster;
}

/// A component with a diagonal covariance for each separate cluster that has a few of some cells.
SDKDE_ON_DEMAND GaussianMixture separate_clusters(const Cells& cells) {
  const MatrixXd few = take_rows(cells.means, some_rows(cells.size(), 192));
  const SortedRows clusters = sort_by_key(single_linkage(few), few.rows());
  GaussianMixture mixture;
  for (Index k = 0; k < few.rows(); ++k) {
    const double count = real(clusters.of(k).size());
    if (count < 4) continue;
    MatrixXd members = take_rows(few, clusters.of(k));
    Component& component =
        mixture.emplace_back(Component{count, VectorXd(few.cols()), zeros(few.cols(), few.cols())});
    for (Index j = 0; j < few.cols(); ++j) {
      const Span<double> x = column(members, j);
      component.mean[j] = sum(x) / count;
      scale(x, 1, -component.mean[j]);
      component.covariance(j, j) = dot(x, x) / count + 1e-12;
    }
  }
  normalise(mixture);
  return mixture;
}

}  // namespace sdkde::detail
