// One lattice over every rank's sources.
#pragma once

#include <cmath>
#include <optional>

#include "../sum/lattice/engine.hpp"
#include "communicator.hpp"

namespace sdkde::detail {

/// Every rank spreads its own sources, and the nodes are added up. There is none where that would
/// cost more than having every rank answer every query. `sources` has the same origin and bandwidth
/// on all ranks, and stands for the mass exp(log_mass).
inline std::optional<Patch> shared_lattice(const Communicator& world, const Sources& sources,
                                           double log_mass, const Request& request,
                                           const Job& job) {
  Box box;
  world.together([&] { box = bounding_box(sources); });
  for (Index j = 0; j < sources.dimension(); ++j) {
    box.lower[j] = smallest(world.gather(box.lower[j]));
    box.upper[j] = largest(world.gather(box.upper[j]));
  }
  const auto size = static_cast<Index>(sum(world.gather(real(sources.size()))));
  const double queries = sum(world.gather(real(request.points.rows())));

  const auto choices = SplineLoops::choices(sources.dimension());
  const auto scheme_of = [&](Index i) {
    return Scheme::design(choices[to_size(i)].order, sources, size, request,
                          sources.dimension() < 3 ? 1 : 0.02);
  };
  const auto region_of = [&](const Scheme& scheme) {
    return Region(box.widened(scheme.margin), box, scheme, sources.dimension());
  };
  const Costs costs(sources, request.goal);
  double least = patch_cost(costs, scheme_of(0), 0, {1, 1}, queries);
  double chosen = -1;
  for (Index i = 0; i < std::ssize(choices); ++i) {
    const double nodes = region_of(scheme_of(i)).nodes();
    const double cost = patch_cost(costs, scheme_of(i), nodes, {1, 1}, queries / world.size());
    if (!(nodes <= node_budget(sources, true) && cost < least)) continue;
    least = cost;
    chosen = real(i);
  }
  world.broadcast({&chosen, 1}, 0);  // costs depend on a rank's own rows
  if (chosen < 0) return std::nullopt;

  const auto i = static_cast<Index>(chosen);
  std::optional<Patch> patch;
  world.together([&] {
    patch.emplace(sources, region_of(scheme_of(i)), scheme_of(i), choices[to_size(i)], job);
  });
  scale(patch->nodes(), std::exp(log_mass));
  world.add_up(patch->nodes());
  patch->filter(job);
  return patch;
}

}  // namespace sdkde::detail
