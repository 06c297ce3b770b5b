#pragma once

#include <algorithm>

#include "../costs.hpp"
#include "branch.hpp"

namespace sdkde::detail {

/// The share of the sources that a tree leaves a query to meet, judged on a small tree over a
/// subsample. It serves above three dimensions, where distances alone say little of that.
struct Pruning {
  /// For a query that is itself a source.
  double with_self = 1;
  /// For one that lies as far from the sources as they do from each other.
  double without_self = 1;

  explicit Pruning(const Sources& sources) {
    constexpr Index probes = 16;
    const Index n = sources.size();
    const Index capacity = Tile::capacity(sources.dimension());
    if (n < 4 * capacity) return;
    const VectorXi rows = some_rows(n, std::min<Index>(n / 8, 4096));
    const Branch tree(sources, rows, 0, std::max<Index>(16, capacity * rows.size() / n));
    const MatrixXd z = sources.whitened(sources.sample.points(), rows);
    const double sight2 = square(Crowding::sight_for(sources));
    VectorXd squares = new_vector(z.rows());
    VectorXd point = filled(padded_dimension(z.cols()), 0);
    with_self = without_self = 0;
    for (Index p = 0; p < probes; ++p) {
      const Index probe = stratified(p, probes, z.rows());
      squared_distances(z, z, probe, squares);
      squares[probe] = infinity;
      for (Index j = 0; j < z.cols(); ++j) point[j] = z(probe, j);
      with_self += met(tree.root, point.data(), sight2) / real(probes * z.rows());
      without_self +=
          met(tree.root, point.data(), sight2 + smallest(squares)) / real(probes * z.rows());
    }
  }

 private:
  static double met(const Node& node, const double* z, double reach2) {
    if (node.bounds.gap2(z) > reach2) return 0;
    if (!node.children) return real(node.size);
    return met(node.child(false), z, reach2) + met(node.child(true), z, reach2);
  }
};

}  // namespace sdkde::detail
