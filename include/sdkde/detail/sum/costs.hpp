// What the engines' steps cost, in nanoseconds on one AVX2 core. Only their ratios matter;
// benchmarks/engines.cpp shows how well they predict.
#pragma once

#include "direct/tile.hpp"
#include "lattice/scheme.hpp"

namespace sdkde::detail {

class Costs {
 public:
  Costs(const Sources& sources, Goal goal)
      : n_(static_cast<double>(sources.size())),
        d_(static_cast<double>(sources.dimension())),
        tile_(0.6 * static_cast<double>(Tile::capacity(sources.dimension()))),
        gradient_(wants_gradient(goal)),
        pair_((0.6 + (gradient_ ? 0.2 : 0.07) * d_) * arithmetic(sources)) {}

  /// Building the tree and its tiles.
  double tree() const { return n_ * (10 + 6 * d_ + 3 * std::log2(1 + n_ / tile_)); }

  /// One query of the direct engine. Whole tiles are summed, which widens its neighbourhood.
  double direct_query(double neighbours) const {
    const double met = std::pow(std::pow(neighbours, 1 / d_) + std::pow(tile_, 1 / d_), d_);
    return 150 + pair_ * std::min(met, n_);
  }

  /// A patch of so many nodes, which holds a share of the sources and of the m queries.
  double patch(const Scheme& scheme, double nodes, double share, double m) const {
    const double taps = 2 * static_cast<double>(scheme.half_width());
    const double point = 0.15 * std::pow(scheme.order, d_) + 0.3 * d_ * scheme.order;
    return 1e4 + 50 * taps + nodes * (3 + d_ * (1 + 0.07 * taps)) + (n_ + m) * d_ +
           share * (n_ * point + m * (point * (gradient_ ? 1.3 : 1) + 5));
  }

 private:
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
