#pragma once

#include <algorithm>
#include <cmath>

#include "query.hpp"

namespace sdkde::detail {

/// Adds a tile's terms to one query, for any kernel and any goal. Distances are taken from
/// differences, which do not cancel.
class GeneralTile {
 public:
  GeneralTile(const Sources& sources, Points points, Arena& arena)
      : sources_(sources),
        points_(points),
        distances_(arena.take<double>(Tile::capacity(points.cols())).data()),
        terms_(arena.take<double>(Tile::capacity(points.cols())).data()),
        place_(arena.take<double>(points.cols())) {}

  void add(const Tile& tile, Query& query) {
    for (Index j = 0; j < place_.size(); ++j) place_[j] = query.z[j] - tile.origin()[j];
    add(tile, query, tile.offsets());
  }

  /// The same far from the origin, where whitening has cost too many digits: subtract first.
  void add_from_raw(const Tile& tile, Query& query) {
    if (points_.rows() == 1 && query.gradient.empty()) return add_one_by_one(tile, query);
    MatrixXd offsets = take_rows(sources_.sample.points(), tile.rows());
    translate(offsets, row_of(points_, query.row), -1);
    sources_.bandwidth.whiten(offsets);
    fill(place_, 0);
    add(tile, query, offsets);
  }

 private:
  /// It is slower, but a one-point query must not allocate.
  void add_one_by_one(const Tile& tile, Query& query) {
    const Span<double> terms(terms_, tile.size());
    for (Index i = 0; i < tile.size(); ++i) {
      for (Index j = 0; j < place_.size(); ++j)
        place_[j] = sources_.sample.points()(tile.rows()[i], j) - points_(0, j);
      sources_.bandwidth.whiten(as_row(place_));
      terms[i] = std::sqrt(dot(place_, place_));
    }
    const double log_unit = weigh(tile, query, terms);
    if (!(log_unit > -infinity)) return;
    const double factor = query.admit(log_unit);
    query.sum += factor * sum(terms);
  }

  /// The sources are the rows of z, and the query is at `place_`.
  void add(const Tile& tile, Query& query, Points z) {
    const Span<double> distances(distances_, tile.size());
    const Span<double> terms(terms_, tile.size());
    fill(distances, 0);
    for (Index j = 0; j < z.cols(); ++j) {
      const double from = place_[j];
      SDKDE_VECTORISE
      for (Index i = 0; i < z.rows(); ++i) distances[i] += square(z(i, j) - from);
    }
    for (Index i = 0; i < z.rows(); ++i) terms[i] = distances[i] = std::sqrt(distances[i]);

    const double log_unit = weigh(tile, query, terms);
    if (!(log_unit > -infinity)) return;
    const double factor = query.admit(log_unit);
    query.sum += factor * sum(terms);
    if (query.gradient.empty()) return;

    if (!sources_.kernel.is_gaussian()) pull(tile, query, distances, terms);
    for (Index j = 0; j < z.cols(); ++j) {
      query.gradient[j] += factor * sum_over(z.rows(), [&, from = place_[j]](Index i) {
                             return terms[i] * (z(i, j) - from);
                           });
    }
  }

  /// Turns distances into w k(r), and returns the logarithm of their unit.
  double weigh(const Tile& tile, const Query& query, Span<double> terms) const {
    sources_.kernel.evaluate(terms);
    if (sources_.kernel.is_compact()) {
      apply_weights(tile, query, terms);
      return 0;
    }
    detail::add(terms, tile.log_weights());
    if (query.owns_term_of(tile)) terms[query.own_slot] += std::log(others_share(tile, query));
    const double top = range_of(terms).upper;
    if (!(top > -infinity)) return top;
    std::fill(terms.end(), terms_ + round_up(terms.size(), padding<double>), -infinity);
    double unused = 0;
    exponentiate_rows<double>(sources_.isa, 0, {terms_, &top, &unused, 0, 1, terms.size()});
    // The vector exponential stops at e⁻⁶⁰⁰, which a heavy factor could make count.
    for (double& term : terms) term = term > 1e-260 ? term : 0;
    return top;
  }

  /// Turns terms into −w k′(r) / r.
  void pull(const Tile& tile, const Query& query, Span<double> distances,
            Span<double> terms) const {
    if (sources_.kernel.is_compact()) {
      fill(terms, 1);
      apply_weights(tile, query, terms);
    }
    for (Index i = 0; i < terms.size(); ++i)
      terms[i] = distances[i] > 0 ? -terms[i] / distances[i] : 0;
    sources_.kernel.differentiate(distances);
    multiply(terms, distances);
  }

  static void apply_weights(const Tile& tile, const Query& query, Span<double> terms) {
    multiply(terms, tile.weights());
    if (query.owns_term_of(tile)) terms[query.own_slot] *= others_share(tile, query);
  }

  /// What remains of the weight in the query's own slot without the query itself.
  static double others_share(const Tile& tile, const Query& query) {
    const double weight = tile.weights()[query.own_slot];
    return weight > query.own_weight ? 1 - query.own_weight / weight : 0;
  }

  const Sources& sources_;
  Points points_;
  double* distances_;
  double* terms_;
  Span<double> place_;
};

}  // namespace sdkde::detail
