#pragma once

#include <vector>

#include "patch.hpp"

namespace sdkde::detail {

struct LatticePlan {
  Scheme scheme;
  SplineLoops loops;
  std::vector<Region> regions;
  /// One region holds every source, with the margin that the goal needs.
  bool is_whole;

  /// Among plans for one goal, these fix the rest.
  bool operator==(const LatticePlan& other) const {
    return loops.order == other.loops.order && is_whole == other.is_whole &&
           std::equal(regions.begin(), regions.end(), other.regions.begin(), other.regions.end(),
                      [](const Region& a, const Region& b) { return a.queries == b.queries; });
  }
};

/// Gaussian sums in up to three dimensions, in time linear in sources, nodes and queries.
class LatticeEngine {
 public:
  /// The most nodes in a patch, and in all the patches that are kept.
  static double node_budget(const Sources& sources) {
    return 12e6 + static_cast<double>(sources.size() * sources.dimension()) / 4;
  }

  /// Builds and keeps as many patches as the budget allows. The rest are built for each request.
  LatticeEngine(const Sources& sources, LatticePlan plan, const Job& job)
      : sources_(sources), plan_(std::move(plan)) {
    double nodes = 0;
    for (const Region& region : plan_.regions) {
      nodes += region.extents(plan_.scheme, sources.dimension()).prod();
      if (nodes > node_budget(sources)) break;
      kept_.push_back(build(region, job.step(std::ssize(kept_), std::ssize(plan_.regions))));
    }
  }

  const LatticePlan& plan() const { return plan_; }

  /// Answers what it can vouch for.
  void sum(const Request& request, const Job& job, Sums& sums, Answered& answered) const {
    for (std::size_t i = 0; i < plan_.regions.size(); ++i) {
      const Job part = job.step(static_cast<Index>(i), std::ssize(plan_.regions));
      if (i < kept_.size()) {
        kept_[i].answer(request, part, sums, answered);
      } else {
        build(plan_.regions[i], part.part(0, 0.5))
            .answer(request, part.part(0.5, 1), sums, answered);
      }
    }
    if (!plan_.is_whole || request.goal != Goal::sum) return;
    for (Index i = 0; i < answered.size(); ++i) {
      if (std::exchange(answered[i], 1) == 0) sums.log_sum[i] = -infinity;  // out of all reach
    }
  }

  /// log S at one point, if a patch that is kept can vouch for it.
  std::optional<double> log_sum_at(const Points& point) const {
    for (const Patch& patch : kept_) {
      if (const std::optional<double> value = patch.log_sum_at(point)) return value;
    }
    return std::nullopt;
  }

 private:
  Patch build(const Region& region, const Job& job) const {
    return {sources_, region, plan_.scheme, plan_.loops, job};
  }

  const Sources& sources_;
  LatticePlan plan_;
  std::vector<Patch> kept_;
};

}  // namespace sdkde::detail
