// One thread's means of adding tiles to queries. Each pairing of a query and a tile takes the
// fastest arithmetic whose rounding the tolerance can bear.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "gaussian_tile.hpp"
#include "general_tile.hpp"
#include "radial_tile.hpp"

namespace sdkde::detail {

/// What the summers share: the choice of arithmetic, and the slow ways that serve any kernel.
class TileSummer {
 protected:
  enum class Method { in_float, in_double, general, from_raw };

  TileSummer(const Sources& sources, const Request& request, const ErrorBudget& budget,
             Arena& arena)
      : budget_(budget), general_(sources, request.points, arena) {}

  /// `vectorised(distance, allowed)` chooses among the fast ways, given the relative error allowed.
  template <class Choice>
  Method choose(const Tile& tile, Query& query, const Choice& vectorised) const {
    query.distance2 = tile.distance2(query.z);
    const double distance = std::sqrt(query.distance2);
    const double gap = std::max(0.0, distance - tile.radius());
    const double allowed = budget_.rounding(gap);
    if (tile.rounding() * (gap + 4) > allowed) return Method::from_raw;
    if (tile.coincident() || distance + tile.radius() > 1e12) return Method::general;
    return vectorised(distance, allowed);
  }

  void add_slowly(Method method, const Tile& tile, Query& query) {
    method == Method::general ? general_.add(tile, query) : general_.add_from_raw(tile, query);
    budget_.raise_cutoff(query);
  }

  const ErrorBudget& budget() const { return budget_; }

 private:
  const ErrorBudget& budget_;
  GeneralTile general_;
};

class GaussianSummer : TileSummer {
 public:
  static constexpr bool is_gaussian = true;

  GaussianSummer(const Sources& sources, const Request& request, const ErrorBudget& budget,
                 Index most_queries, Arena& arena)
      : TileSummer(sources, request, budget, arena),
        is_portable_(sources.isa == Isa::portable),
        in_float_(sources, budget, most_queries, arena),
        in_double_(sources, budget, most_queries, arena) {}

  /// Sums in float leave `Query::variance`, which the caller must check.
  void allow_float(bool allowed) {
    float_limit_ = allowed ? std::clamp(30 * budget().tolerance(), 1e-3, 3e-2) : 0;
  }

  /// Reorders the queries: first those in float, then those in double.
  SDKDE_ON_DEMAND void add(const Tile& tile, Queries queries) {
    Index floats = 0;
    Index fast = 0;
    for (Query*& query : queries) {
      if (const Method method = method_for(tile, *query); method > Method::in_double) {
        add_slowly(method, tile, *query);
      } else {
        std::swap(query, queries[fast++]);
        if (method == Method::in_float) std::swap(queries[fast - 1], queries[floats++]);
      }
    }
    in_float_.add(tile, queries.segment(0, floats));
    in_double_.add(tile, queries.segment(floats, fast - floats));
  }

  /// See GaussianTile::add_mutually. Returns false, having added nothing, if it cannot serve.
  SDKDE_ON_DEMAND bool add_mutually(const Tile& tile, Queries queries, Span<Query> members,
                                    double members_cutoff) {
    Method slowest = Method::in_float;
    for (Query* query : queries) slowest = std::max(slowest, method_for(tile, *query));
    if (slowest == Method::in_float) in_float_.add_mutually(tile, queries, members, members_cutoff);
    if (slowest == Method::in_double)
      in_double_.add_mutually(tile, queries, members, members_cutoff);
    return slowest <= Method::in_double;
  }

 private:
  Method method_for(const Tile& tile, Query& query) const {
    return choose(tile, query, [&](double distance, double allowed) {
      if (is_portable_) return Method::general;
      query.float_error = in_float_.error(tile, distance);
      if (query.float_error <= float_limit_) return Method::in_float;
      return in_double_.error(tile, distance) <= allowed ? Method::in_double : Method::general;
    });
  }

  bool is_portable_;
  double float_limit_ = 0;
  GaussianTile<float> in_float_;
  GaussianTile<double> in_double_;
};

/// For every other kernel.
class RadialSummer : TileSummer {
 public:
  static constexpr bool is_gaussian = false;

  RadialSummer(const Sources& sources, const Request& request, const ErrorBudget& budget,
               Index most_queries, Arena& arena)
      : TileSummer(sources, request, budget, arena),
        best_(RadialTile::serves(sources, request.goal) && sources.isa != Isa::portable
                  ? Method::in_double
                  : Method::general),
        radial_(sources, budget, most_queries, arena) {}

  void allow_float(bool /*allowed*/) {}

  /// Reorders the queries.
  SDKDE_ON_DEMAND void add(const Tile& tile, Queries queries) {
    radial_.add(tile, select(queries, [&](Query& query) {
                  const Method method =
                      choose(tile, query, [this](double, double) { return best_; });
                  if (method > Method::in_double) add_slowly(method, tile, query);
                  return method == Method::in_double;
                }));
  }

 private:
  Method best_;
  RadialTile radial_;
};

}  // namespace sdkde::detail
