// What the engines' steps cost, in nanoseconds on one AVX2 core. The figures were fitted to
// benchmarks/engines.cpp, which shows how well they predict. Only their ratios matter.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "../core/small.hpp"
#include "direct/tile.hpp"

namespace sdkde::detail {

/// How closely the sources lie, from pairs of points of a subsample.
struct Crowding {
  static constexpr Index most_dimensions = 3;

  std::vector<Vector3> points;  ///< the subsample, in bandwidths
  double sight;                 ///< how far the direct engine looks, in bandwidths
  double neighbours = 0;        ///< how many sources a query sees
  double peak = 0;              ///< about the largest value of a Gaussian sum

  static double sight_for(const Sources& sources) {
    return std::min(sources.kernel.reach(), std::sqrt(2 * (6 - std::log(sources.tolerance))));
  }

  explicit Crowding(const Sources& sources) : sight(sight_for(sources)) {
    const VectorXi rows =
        some_rows(sources.size(), std::clamp<Index>(sources.size() / 32, 64, 2048));
    const MatrixXd z = sources.whitened(sources.sample.points(), rows);
    points.resize(to_size(z.rows()));
    for (Index i = 0; i < z.rows(); ++i) {
      for (Index j = 0; j < z.cols(); ++j) points[to_size(i)][j] = z(i, j);
    }

    const double n = real(sources.size());
    const Index probes = std::min<Index>(rows.size() / 4 + 1, 24);
    const Index others = std::min<Index>(rows.size(), sources.dimension() == 1 ? 128 : 1024);
    for (Index p = 0; p < probes; ++p) {
      const Index probe = stratified(p, probes, rows.size());
      double sum = 0;
      for (Index i = 0; i < others; ++i) {
        const Index other = i * rows.size() / others;
        const Vector3 offset = points[to_size(other)] - points[to_size(probe)];
        const double r2 = offset.dot(offset);
        neighbours += other != probe && r2 < square(sight) ? n / real(probes * others) : 0;
        if (r2 < 12) sum += sources.sample.weight(rows[other]) * std::exp(-r2 / 2);
      }
      peak = std::max(peak, std::min(1.0, 1.5 * sum * n / real(others)));
    }
  }
};

class Costs {
 public:
  Costs(const Sources& sources, Goal goal)
      : n_(real(sources.size())),
        d_(real(sources.dimension())),
        tile_(0.6 * real(Tile::capacity(sources.dimension()))),
        gradient_(wants_gradient(goal)),
        pair_((0.6 + (gradient_ ? 0.2 : 0.07) * d_) * arithmetic(sources)) {}

  /// Building the tree and its tiles.
  double tree() const { return n_ * (10 + 6 * d_ + 3 * std::log2(1 + n_ / tile_)); }

  /// One query of the direct engine. Whole tiles are summed, which widens its neighbourhood.
  double direct_query(double neighbours) const {
    const double met = std::pow(std::pow(neighbours, 1 / d_) + std::pow(tile_, 1 / d_), d_);
    return 150 + pair_ * std::min(met, n_);
  }

  double direct(double queries, double neighbours) const {
    return tree() + queries * direct_query(neighbours);
  }

  /// The same where each query meets this share of the sources.
  double pruned(double queries, double share) const {
    return tree() + queries * (150 + pair_ * share * n_);
  }

  /// Screening m queries on so many axes, where a share of the terms gets through. Cutoffs start
  /// low, so about twice that share is formed.
  double screened(double m, double axes, double share) const {
    const double projection = axes < d_ ? 0.1 * axes : 0;
    return (n_ + m) * d_ * (8 + projection) +
           n_ * m * (0.2 + 0.025 * axes + 2 * share * exact_term());
  }

  /// The fixed-point engine, with a share of exact terms.
  double fixed_point(double share) const {
    const double depth = d_ + 2 * real(round_up(static_cast<Index>(d_), 16));
    return 20 * n_ * d_ + n_ * n_ / 2 * (0.6 + 0.025 * depth + 2 * share * exact_term());
  }

  /// A lattice of so many nodes, filter taps and spline order, which holds a share of the sources
  /// and another of the m queries. All of both must be located.
  double lattice(double nodes, double taps, int order, Vector2 shares, double m) const {
    const double point = 0.15 * std::pow(order, d_) + 0.3 * d_ * order;
    return 1e4 + 50 * taps + nodes * (3 + d_ * (1 + 0.07 * taps)) + (n_ + m) * d_ * d_ +
           shares[0] * n_ * point + shares[1] * m * (point * (gradient_ ? 1.3 : 1) + 5);
  }

 private:
  /// One term on its own, in double.
  double exact_term() const { return 30 + (gradient_ ? 0.4 : 0.25) * d_; }

  static double arithmetic(const Sources& sources) {
    if (sources.isa == Isa::portable) return 8;
    return sources.tolerance >= 1e-5 ? 0.7 : sources.tolerance >= 7e-7 ? 1 : 1.4;
  }

  double n_;
  double d_;
  double tile_;
  bool gradient_;
  double pair_;
};

}  // namespace sdkde::detail
