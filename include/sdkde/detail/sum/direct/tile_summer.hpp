#pragma once

#include "gaussian_tile.hpp"
#include "general_tile.hpp"
#include "radial_tile.hpp"

namespace sdkde::detail {

/// One thread's means of adding tiles to queries. Each pairing of a query and a tile takes the
/// fastest arithmetic whose rounding the tolerance can bear.
class TileSummer {
 public:
  TileSummer(const Sources& sources, const Request& request, const ErrorBudget& budget,
             Index most_queries, Arena& arena)
      : budget_(budget),
        fused_(sources.kernel.is_gaussian() && sources.isa != Isa::portable),
        in_float_(sources, budget, most_queries, arena),
        in_double_(sources, budget, most_queries, arena),
        general_(sources, request.points, arena) {
    if (RadialTile::serves(sources, request.goal) && sources.isa != Isa::portable)
      radial_.emplace(sources, budget, most_queries, arena);
  }

  /// Sums in float leave `Query::doubt`, which the caller must check.
  void allow_float(bool allowed) {
    float_limit_ = allowed ? std::clamp(30 * budget_.tolerance(), 1e-3, 3e-2) : 0;
  }

  /// Reorders the queries.
  void add(const Tile& tile, Queries queries) {
    // Sorted in place to float, double, and the rest, which are done on the way.
    std::size_t floats = 0;
    std::size_t fused = 0;
    for (Query*& query : queries) {
      const Method method = choose(tile, *query);
      if (method <= Method::in_double) {
        std::swap(query, queries[fused++]);
        if (method == Method::in_float) std::swap(queries[fused - 1], queries[floats++]);
        continue;
      }
      method == Method::general ? general_.add(tile, *query) : general_.add_from_raw(tile, *query);
      budget_.raise_cutoff(*query);
    }
    if (radial_) return radial_->add(tile, queries.first(fused));
    in_float_.add(tile, queries.first(floats));
    in_double_.add(tile, queries.subspan(floats, fused - floats));
  }

  /// See GaussianTile::add_mutually. Returns false, having added nothing, if it cannot serve.
  bool add_mutually(const Tile& tile, Queries queries, std::span<Query> members,
                    double members_cutoff) {
    Method slowest = Method::in_float;
    for (Query* query : queries) slowest = std::max(slowest, choose(tile, *query));
    if (slowest == Method::in_float) in_float_.add_mutually(tile, queries, members, members_cutoff);
    if (slowest == Method::in_double)
      in_double_.add_mutually(tile, queries, members, members_cutoff);
    return slowest <= Method::in_double;
  }

 private:
  enum class Method { in_float, in_double, general, from_raw };

  Method choose(const Tile& tile, Query& query) const {
    query.distance2 = tile.distance2(query.z);
    const double distance = std::sqrt(query.distance2);
    const double gap = std::max(0.0, distance - tile.radius());
    const double allowed = budget_.rounding(gap);
    if (tile.blur() * (gap + 4) > allowed) return Method::from_raw;
    if (tile.coincident() || distance + tile.radius() > 1e12) return Method::general;
    if (!fused_) return radial_ ? Method::in_double : Method::general;
    query.float_error = in_float_.error(tile, distance);
    if (query.float_error <= float_limit_) return Method::in_float;
    return in_double_.error(tile, distance) <= allowed ? Method::in_double : Method::general;
  }

  const ErrorBudget& budget_;
  bool fused_;
  double float_limit_ = 0;
  GaussianTile<float> in_float_;
  GaussianTile<double> in_double_;
  GeneralTile general_;
  std::optional<RadialTile> radial_;
};

}  // namespace sdkde::detail
