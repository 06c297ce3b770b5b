#pragma once

#include <mutex>

#include "direct/engine.hpp"
#include "folded/engine.hpp"
#include "kernel_sum.hpp"
#include "line/engine.hpp"
#include "planner.hpp"

namespace sdkde::detail {

/// The engines over one set of sources, each built on first use.
class KernelSum::Engines {
 public:
  Engines(const Sources& sources, Engine choice) : sources_(sources), choice_(choice) {}

  const DirectEngine& direct(const Job& job) const {
    return *direct_.get([&] { return std::make_unique<DirectEngine>(sources_, job); });
  }

  const FoldedEngine& folded() const {
    return folded_.get([&] { return FoldedEngine(sources_); });
  }

  /// Lets the line or the lattice answer what it can. False where the direct engine is cheaper.
  bool sum_quickly(const Request& request, const Job& job, Sums& sums, Answered& answered) const {
    if (has_line(request.goal)) {
      const Job first = job.part(0, 0.5);
      if (const auto few =
              request.goal == Goal::sum ? Condenser::of(sources_, request.points) : std::nullopt) {
        LineEngine(sources_, few->condense(sources_.sample, first), Job())
            .sum(request, job.part(0.5, 1), sums, answered);
      } else {
        line(first).sum(request, job.part(0.5, 1), sums, answered);
      }
      return true;
    }
    const auto engine = lattice(request, job.part(0, 0.5));
    if (engine) engine->sum(request, job.part(0.5, 1), sums, answered);
    return engine != nullptr;
  }

  /// All that one-point queries use, built whole so that they do not allocate.
  struct ForPoints {
    const LineEngine* line;
    std::unique_ptr<const LatticeEngine> lattice;
    const DirectEngine* direct;
  };

  const ForPoints& for_points(const Job& job) const {
    return for_points_.get([&] {
      ForPoints engines{has_line(Goal::log_sum) ? &line(job) : nullptr, nullptr, &direct(job)};
      engines.direct->fill_tiles(job);
      // A lattice serves if it would pay within as many queries as there are sources.
      const auto count = static_cast<double>(sources_.size());
      if (auto plan = count > 4096 ? plan_for(Goal::log_sum, count, true) : std::nullopt)
        engines.lattice = std::make_unique<LatticeEngine>(sources_, std::move(*plan), job);
      return engines;
    });
  }

 private:
  struct Planned {
    double queries = 0;
    std::shared_ptr<const LatticeEngine> engine;
  };

  bool has_line(Goal goal) const {
    return choice_ != Engine::direct && LineEngine::applies(sources_, goal);
  }

  const LineEngine& line(const Job& job) const {
    return line_.get([&] { return LineEngine(sources_, job); });
  }

  std::optional<LatticePlan> plan_for(Goal goal, double queries, bool for_points = false) const {
    if (choice_ == Engine::direct || !Planner::lattice_applies(sources_)) return std::nullopt;
    Planner planner(sources_, goal, queries);
    auto [plan, cost] = planner.best(for_points);
    if (cost >= (choice_ == Engine::lattice ? infinity : planner.direct_cost()))
      return std::nullopt;
    return std::move(plan);
  }

  std::shared_ptr<const LatticeEngine> lattice(const Request& request, const Job& job) const {
    // Requests of about the same size share a plan, and the smallest are not worth one.
    const double queries =
        std::exp2(std::round(std::log2(static_cast<double>(request.points.rows()))));
    if (choice_ != Engine::lattice && queries * static_cast<double>(sources_.size()) <
                                          1e4 * square(static_cast<double>(sources_.dimension())))
      return nullptr;

    const std::scoped_lock lock(mutex_);
    Planned& planned = planned_[static_cast<std::size_t>(request.goal)];
    if (planned.queries == queries) return planned.engine;
    std::optional<LatticePlan> plan = plan_for(request.goal, queries);
    if (!plan) {
      planned = {queries, nullptr};
    } else if (planned.engine && planned.engine->plan() == *plan) {
      planned.queries = queries;
    } else {
      planned = {};  // frees the old lattice first
      planned = {queries, std::make_shared<LatticeEngine>(sources_, std::move(*plan), job)};
    }
    // Sources are shifted once, so that lattice is not kept.
    return request.goal == Goal::mean_shift ? std::exchange(planned, {}).engine : planned.engine;
  }

  const Sources& sources_;
  Engine choice_;
  Lazy<std::unique_ptr<DirectEngine>> direct_;
  Lazy<LineEngine> line_;
  Lazy<FoldedEngine> folded_;
  Lazy<ForPoints> for_points_;
  mutable std::mutex mutex_;
  mutable std::array<Planned, 4> planned_;  // the latest for each goal
};

}  // namespace sdkde::detail
