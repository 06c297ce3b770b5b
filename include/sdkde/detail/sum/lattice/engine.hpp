#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "patch.hpp"
#include "plan.hpp"

namespace sdkde::detail {

/// The patches of a plan. It keeps as many as the budget allows, and builds the rest on each use.
class Lattice {
 public:
  SDKDE_SETUP Lattice(const Sources& sources, LatticePlan plan, const Job& job)
      : sources_(sources), plan_(std::move(plan)) {
    double nodes = 0;
    for (const Region& region : plan_.regions) {
      if ((nodes += region.nodes()) > node_budget(sources, plan_.is_whole)) break;
      kept_.push_back(build(region, job.step(std::ssize(kept_), std::ssize(plan_.regions))));
    }
  }

  const LatticePlan& plan() const { return plan_; }

  void answer(const Request& request, const Job& job, Sums& sums) const {
    for (std::size_t i = 0; i < plan_.regions.size(); ++i) {
      const Job part = job.step(static_cast<Index>(i), std::ssize(plan_.regions));
      if (i < kept_.size()) {
        kept_[i].answer(request, part, sums);
      } else {
        build(plan_.regions[i], part.part(0, 0.5)).answer(request, part.part(0.5, 1), sums);
      }
    }
    if (!plan_.is_whole || plan_.scheme.margin < plan_.scheme.reach) return;
    // What is still open under an allowance this large is out of all reach.
    const double log_error = request.goal == Goal::sum ? -infinity : kept_[0].log_error();
    for (Index i = 0; i < request.points.rows(); ++i) {
      if (request.log_floor(i) < log_error || std::exchange(sums.answered[to_size(i)], 1) == 1)
        continue;
      if (sums.log_sum.size() > 0) sums.log_sum[i] = -infinity;
      for (Index j = 0; sums.gradient.size() > 0 && j < sums.gradient.cols(); ++j)
        sums.gradient(i, j) = 0;
    }
  }

  std::optional<double> log_sum_at(Points point) const {
    for (const Patch& patch : kept_) {
      if (const std::optional<double> value = patch.log_sum_at(point)) return value;
    }
    return std::nullopt;
  }

 private:
  Patch build(const Region& region, const Job& job) const {
    Patch patch(sources_, region, plan_.scheme, plan_.loops, job.part(0, 0.6));
    patch.filter(job.part(0.6, 1));
    return patch;
  }

  const Sources& sources_;
  LatticePlan plan_;
  std::vector<Patch> kept_;
};

/// Gaussian sums in up to three dimensions, in time linear in sources, nodes and queries. It keeps
/// its latest plan and lattice, but a plan depends only on the request.
SDKDE_ON_DEMAND class LatticeEngine final : public Engine {
 public:
  explicit LatticeEngine(const Sources& sources) : sources_(sources) {}

  static bool serves(const Sources& sources) {
    return sources.kernel.is_gaussian() && sources.dimension() <= max_lattice_dimension &&
           sources.tolerance > 0 && !sources.has_images();
  }

  /// The smallest requests are not worth a plan.
  bool applies(const Request& request) const override {
    return serves(sources_) && real(request.points.rows()) * real(sources_.size()) >=
                                   1e4 * square(real(sources_.dimension()));
  }

  double cost(const Request& request) const override {
    const std::scoped_lock lock(mutex_);
    return planned(request).plan.cost;
  }

  void evaluate(const Request& request, const Job& job, Sums& sums) const override {
    if (const auto lattice = built(request, job.part(0, 0.5)))
      lattice->answer(request, job.part(0.5, 1), sums);
  }

  /// A lattice serves if it would pay within as many queries as there are sources.
  bool prepare_for_points(const Job& job) const override {
    if (!serves(sources_) || sources_.size() <= 4096) return false;
    const Request request;
    const LatticePlanner planner(sources_, crowding(), box(), request, real(sources_.size()));
    LatticePlan plan = planner.best(true);
    if (plan.cost < planner.direct_cost())
      for_points_ = std::make_shared<Lattice>(sources_, std::move(plan), job);
    return for_points_ != nullptr;
  }

  std::optional<double> log_sum_at(Points point, double /*log_floor*/) const override {
    return for_points_->log_sum_at(point);
  }

 private:
  struct Latest {
    double queries = 0;
    bool has_floors = false;
    LatticePlan plan;
    std::shared_ptr<const Lattice> lattice;
  };

  const Crowding& crowding() const {
    return crowding_.get([&] { return Crowding(sources_); });
  }
  const Box& box() const {
    return box_.get([&] { return bounding_box(sources_); });
  }

  /// Requests of about the same size share a plan.
  Latest& planned(const Request& request) const {
    const double queries = std::exp2(std::round(std::log2(real(request.points.rows()))));
    Latest& latest = latest_[static_cast<std::size_t>(request.goal)];
    if (latest.queries != queries || latest.has_floors == request.log_floors.empty()) {
      latest.plan = LatticePlanner(sources_, crowding(), box(), request, queries).best(false);
      latest.queries = queries;
      latest.has_floors = !request.log_floors.empty();
    }
    return latest;
  }

  std::shared_ptr<const Lattice> built(const Request& request, const Job& job) const {
    const std::scoped_lock lock(mutex_);
    Latest& latest = planned(request);
    if (latest.plan.regions.empty()) return nullptr;
    if (!latest.lattice || !latest.lattice->plan().builds_the_same_as(latest.plan)) {
      latest.lattice = nullptr;  // frees the old one first
      latest.lattice = std::make_shared<Lattice>(sources_, latest.plan, job);
    }
    // Sources are shifted once, so that lattice is not kept.
    const bool is_spent = request.goal == Goal::mean_shift && request.shares == 1;
    return is_spent ? std::exchange(latest.lattice, nullptr) : latest.lattice;
  }

  const Sources& sources_;
  Lazy<Crowding> crowding_;
  Lazy<Box> box_;
  mutable std::mutex mutex_;
  mutable std::array<Latest, 4> latest_;  // for each goal
  mutable std::shared_ptr<const Lattice> for_points_;
};

}  // namespace sdkde::detail
