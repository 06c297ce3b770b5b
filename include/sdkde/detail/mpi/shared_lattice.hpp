#pragma once

#include <optional>

#include "../sum/costs.hpp"
#include "../sum/lattice/engine.hpp"
#include "communicator.hpp"

namespace sdkde::detail {

/// One patch over every rank's sources. Each rank spreads its own, and the nodes are added up.
/// None where that would cost more than having every rank answer every query. `sources` has the
/// same origin on all ranks, and holds a share exp(log_share) of the weight.
inline std::optional<Patch> shared_lattice(const Communicator& world, const Sources& sources,
                                           double log_share, Goal goal, double all_queries,
                                           const Job& job) {
  const Box own = bounding_box(sources);
  const MatrixXd all = world.gather(
      (VectorXd(7) << own.lower.matrix(), own.upper.matrix(), static_cast<double>(sources.size()))
          .finished());
  const Box box{all.topRows<3>().rowwise().minCoeff(), all.middleRows<3>(3).rowwise().maxCoeff()};
  const auto count = static_cast<Index>(all.row(6).sum());
  const auto choices = SplineLoops::choices(sources.dimension());
  const auto scheme_of = [&](std::size_t i) {
    return Scheme::design(choices[i].order, sources, count, goal,
                          sources.dimension() < 3 ? 1 : 0.02);
  };
  const auto region_of = [&](const Scheme& scheme) {
    return Region(box.widened(scheme.margin(goal)), box, scheme);
  };

  const Costs costs(sources, goal);
  double least = costs.patch(scheme_of(0), 0, 1, all_queries);
  double chosen = -1;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    const double nodes = region_of(scheme_of(i)).extents(scheme_of(i), sources.dimension()).prod();
    const double cost = costs.patch(scheme_of(i), nodes, 1, all_queries / world.size());
    if (nodes > LatticeEngine::node_budget(sources) || cost >= least) continue;
    least = cost;
    chosen = static_cast<double>(i);
  }
  world.broadcast(&chosen, 1, 0);
  if (chosen < 0) return std::nullopt;

  // A rank that fails before its nodes are added must still meet the others.
  const auto i = static_cast<std::size_t>(chosen);
  std::optional<Patch> patch;
  bool has_met = false;
  try {
    patch.emplace(sources, region_of(scheme_of(i)), scheme_of(i), choices[i], job.silent(),
                  [&](Eigen::Map<ArrayXd> nodes) {
                    has_met = true;
                    world.together([] {});
                    nodes *= std::exp(log_share);
                    world.add_up(nodes.data(), nodes.size());
                    has_met = false;
                  });
  } catch (...) {
    if (has_met) throw;
    world.together([] { throw; });
  }
  world.together([] {});
  return patch;
}

}  // namespace sdkde::detail
