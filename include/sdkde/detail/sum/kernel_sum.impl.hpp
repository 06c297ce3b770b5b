#pragma once

#include <array>
#include <mutex>

#include "direct/engine.hpp"
#include "kernel_sum.hpp"
#include "planner.hpp"

namespace sdkde::detail {

class KernelSum::Engines {
 public:
  Engines(const Sources& sources, Engine choice) : sources_(sources), choice_(choice) {}

  const DirectEngine& direct(const Job& job) const {
    return *direct_.get([&] { return std::make_unique<DirectEngine>(sources_, job); });
  }

  const DirectEngine& filled_direct() const {
    return *filled_.get([&] {
      direct(Job()).fill_tiles();
      return &direct(Job());
    });
  }

  /// Null where the direct engine is cheaper.
  std::shared_ptr<const LatticeEngine> lattice(const Request& request, const Job& job) const {
    if (choice_ == Engine::direct || !Planner::lattice_applies(sources_)) return nullptr;
    // Requests of about the same size share a plan, and the smallest are not worth one.
    const double queries =
        std::exp2(std::round(std::log2(static_cast<double>(request.points.rows()))));
    const bool forced = choice_ == Engine::lattice;
    if (!forced && queries * static_cast<double>(sources_.size()) <
                       1e4 * square(static_cast<double>(sources_.dimension())))
      return nullptr;

    const std::scoped_lock lock(mutex_);
    Planned& planned = planned_[static_cast<std::size_t>(request.goal)];
    if (planned.queries == queries) return planned.engine;
    Planner planner(sources_, request.goal, queries);
    auto [plan, cost] = planner.best();
    if (cost >= (forced ? infinity : planner.direct_cost())) {
      planned = {queries, nullptr};
    } else if (planned.engine && planned.engine->plan() == plan) {
      planned.queries = queries;
    } else {
      planned = {};  // frees the old lattice first
      planned = {queries, std::make_shared<LatticeEngine>(sources_, std::move(plan), job)};
    }
    // Sources are shifted once, so that lattice is not kept.
    return request.goal == Goal::mean_shift ? std::exchange(planned, {}).engine : planned.engine;
  }

 private:
  struct Planned {
    double queries = 0;
    std::shared_ptr<const LatticeEngine> engine;
  };

  const Sources& sources_;
  Engine choice_;
  Lazy<std::unique_ptr<DirectEngine>> direct_;
  Lazy<const DirectEngine*> filled_;
  mutable std::mutex mutex_;
  mutable std::array<Planned, 4> planned_;  // the latest for each goal
};

SDKDE_COMPILED KernelSum::KernelSum(Sources sources, Engine engine)
    : sources_(std::move(sources)), engines_(std::make_unique<Engines>(sources_, engine)) {}

SDKDE_COMPILED KernelSum::~KernelSum() = default;

SDKDE_COMPILED Sums KernelSum::operator()(Request request, const Job& job) const {
  const Index count = request.points.rows();
  Sums sums = request.blank_answer();
  if (count == 0) return sums;
  auto lattice = engines_->lattice(request, job.part(0, 0.4));
  const VectorXi open = lattice ? lattice->sum(request, job.part(0.4, 0.8), sums) : all_rows(count);
  if (open.size() > 0) {
    if (request.goal == Goal::sum) {
      // The peak is at least 1 / n, and at least any value found so far.
      for (const int row : open)
        sums.log_sum[row] = -std::log(static_cast<double>(sources_.size()));
      request.log_floor = sums.log_sum.maxCoeff() + std::log(sources_.tolerance / 8);
    }
    const Job rest = job.part(lattice ? 0.8 : 0, 1);
    lattice.reset();
    engines_->direct(rest.part(0, 0.02)).sum(request, open, rest.part(0.02, 1), sums);
  }
  job.report(1);
  return sums;
}

SDKDE_COMPILED double KernelSum::log_sum_at(const Points& point) const {
  return engines_->filled_direct().log_sum_at(point);
}

SDKDE_COMPILED void KernelSum::prepare_for_points() const { engines_->filled_direct(); }

}  // namespace sdkde::detail
