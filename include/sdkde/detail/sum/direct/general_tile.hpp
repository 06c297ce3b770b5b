#pragma once

#include "query.hpp"

namespace sdkde::detail {

/// Adds a tile's terms to one query by Eigen array code: any kernel, any compiler, and distances
/// taken from differences, which do not cancel.
class GeneralTile {
 public:
  GeneralTile(const Sources& sources, const Points& points, Arena& arena)
      : sources_(sources),
        points_(points),
        distances_(arena.take<double>(Tile::capacity(points.cols())).data()),
        terms_(arena.take<double>(Tile::capacity(points.cols())).data()) {}

  void add(const Tile& tile, Query& query) {
    add(tile, query, [&](Index j) { return tile.offsets(j) - (query.z[j] - tile.origin()[j]); });
  }

  /// The same far from the origin, where whitening has cost too many digits: subtract first.
  void add_from_raw(const Tile& tile, Query& query) {
    MatrixXd offsets = take_rows(sources_.sample.points(), tile.rows());
    for (Index j = 0; j < offsets.cols(); ++j) offsets.col(j).array() -= points_(query.row, j);
    sources_.bandwidth.whiten(offsets);
    add(tile, query, [&](Index j) { return offsets.col(j).array(); });
  }

 private:
  using Values = RadialKernel::Values;

  /// offsets(j) is source − query along axis j.
  template <std::invocable<Index> Offsets>
  void add(const Tile& tile, Query& query, const Offsets& offsets) {
    const Index d = points_.cols();
    Values distances(distances_, tile.size());
    Values terms(terms_, tile.size());
    distances = offsets(0).square();
    for (Index j = 1; j < d; ++j) distances += offsets(j).square();
    distances = distances.sqrt();

    const double log_unit = weigh(tile, query, distances, terms);
    if (log_unit == -infinity) return;
    const double factor = query.admit(log_unit);
    query.sum += factor * terms.sum();
    if (query.gradient.empty()) return;

    if (!sources_.kernel.is_gaussian()) pull(tile, query, distances, terms);
    for (Index j = 0; j < d; ++j) query.gradient[to_size(j)] += factor * (terms * offsets(j)).sum();
  }

  /// Sets terms to w k(r), and returns the logarithm of their unit.
  double weigh(const Tile& tile, const Query& query, const Values& distances, Values& terms) const {
    terms = distances;
    sources_.kernel.evaluate(terms);
    if (sources_.kernel.is_compact()) {
      apply_weights(tile, query, terms);
      return 0;
    }
    terms += tile.log_weights();
    if (query.owns_term_of(tile)) terms[query.own_slot] += std::log(others_share(tile, query));
    const double top = terms.maxCoeff();
    // Eigen's exp does not return 0 for very negative arguments, hence the clamp and the mask.
    constexpr double least = -600;
    terms = (terms - top).max(least).exp();
    for (double& term : terms) term = term > 1e-260 ? term : 0;
    return top;
  }

  /// Turns terms into −w k′(r) / r.
  void pull(const Tile& tile, const Query& query, Values& distances, Values& terms) const {
    if (sources_.kernel.is_compact()) {
      terms.setOnes();
      apply_weights(tile, query, terms);
    }
    for (Index i = 0; i < terms.size(); ++i)
      terms[i] = distances[i] > 0 ? -terms[i] / distances[i] : 0;
    sources_.kernel.differentiate(distances);
    terms *= distances;
  }

  static void apply_weights(const Tile& tile, const Query& query, Values& terms) {
    terms *= tile.weights();
    if (query.owns_term_of(tile)) terms[query.own_slot] *= others_share(tile, query);
  }

  /// What remains of the weight in the query's own slot without the query itself.
  static double others_share(const Tile& tile, const Query& query) {
    const double weight = tile.weights()[query.own_slot];
    return weight > query.own_weight ? 1 - query.own_weight / weight : 0;
  }

  const Sources& sources_;
  const Points& points_;
  double* distances_;
  double* terms_;
};

}  // namespace sdkde::detail
