// The cost model: which regions, if any, the lattice engine should cover.
#pragma once

#include <span>
#include <vector>

#include "costs.hpp"
#include "lattice/engine.hpp"

namespace sdkde::detail {

/// Plans from a subsample, for m queries spread like the sources. Dense clumps each get a patch at
/// the full resolution, and what lies thinly around them is left to the direct engine.
class Planner {
 public:
  Planner(const Sources& sources, Goal goal, double queries)
      : sources_(sources),
        goal_(goal),
        m_(queries),
        costs_(sources, goal),
        all_(bounding_box(sources)) {
    const VectorXi rows = some_rows(
        sources.size(),
        std::clamp<Index>(
            std::min(sources.size() / 32, static_cast<Index>(queries) + sources.size() / 512), 64,
            2048));
    const MatrixXd z = sources.whitened(sources.sample.points(), rows);
    points_.assign(to_size(z.rows()), Eigen::Array3d::Zero());
    for (Index i = 0; i < z.rows(); ++i) {
      for (Index j = 0; j < z.cols(); ++j) points_[to_size(i)][j] = z(i, j);
    }
    survey(rows);
  }

  static bool lattice_applies(const Sources& sources) {
    return sources.kernel.is_gaussian() && sources.dimension() <= max_lattice_dimension &&
           sources.tolerance > 0 && sources.divide == 0;
  }

  double direct_cost() const { return costs_.tree() + m_ * costs_.direct_query(neighbours_); }

  /// The cheapest plan that uses the lattice, and its cost. Patches past the budget are built for
  /// each request, so they are no use to one point at a time.
  std::pair<LatticePlan, double> best(bool for_points) {
    std::pair<LatticePlan, double> best{{}, infinity};
    const auto consider = [&](LatticePlan plan, double cost) {
      double nodes = 0;
      for (const Region& region : plan.regions)
        nodes += region.extents(plan.scheme, sources_.dimension()).prod();
      if (for_points)
        cost += direct_cost() * std::max(0.0, 1 - LatticeEngine::node_budget(sources_) / nodes);
      if (!plan.regions.empty() && cost < best.second) best = {std::move(plan), cost};
    };
    for (const bool whole : {true, false}) {
      // A part leaves some queries over, so it pays for the tree, and for its own planning.
      if (!whole && std::min(best.second, direct_cost()) < 1.3 * costs_.tree() + 1e5) break;
      for (const SplineLoops& loops : SplineLoops::choices(sources_.dimension())) {
        const Scheme scheme = Scheme::design(loops.order, sources_, sources_.size(), goal_, peak_);
        if (whole) {
          const Region region(all_.widened(scheme.margin(goal_)), all_, scheme);
          consider({scheme, loops, {region}, true}, patch_cost(scheme, region, 1));
        } else {
          LatticePlan plan{scheme, loops, {}, false};
          const double cost = cover(points_, Box().widened(infinity), plan);
          consider(std::move(plan), costs_.tree() + cost);
        }
      }
    }
    return best;
  }

 private:
  /// How far the direct engine looks.
  double sight() const { return std::sqrt(2 * (6 - std::log(sources_.tolerance))); }

  /// Estimates the peak of the sum, and how many sources a query sees, from pairs of points.
  void survey(const VectorXi& rows) {
    const auto n = static_cast<double>(sources_.size());
    const Index probes = std::min<Index>(rows.size() / 4 + 1, 24);
    const Index others = std::min<Index>(rows.size(), sources_.dimension() == 1 ? 128 : 1024);
    const double sight2 = square(sight());
    double seen = 0;
    for (Index p = 0; p < probes; ++p) {
      const Index probe = stratified(p, probes, rows.size());
      double sum = 0;
      for (Index i = 0; i < others; ++i) {
        const Index other = i * rows.size() / others;
        const double r2 = (points_[to_size(other)] - points_[to_size(probe)]).square().sum();
        seen += other != probe && r2 < sight2 ? 1 : 0;
        if (r2 < 12) sum += sources_.sample.weight(rows[other]) * std::exp(-r2 / 2);
      }
      peak_ = std::max(peak_, std::min(1.0, 1.5 * sum * n / static_cast<double>(others)));
    }
    neighbours_ = n * seen / static_cast<double>(probes * others);
  }

  double patch_cost(const Scheme& scheme, const Region& region, double share) const {
    const double nodes = region.extents(scheme, sources_.dimension()).prod();
    const double farthest = region.sources.lower.abs().max(region.sources.upper.abs()).maxCoeff();
    if (nodes > LatticeEngine::node_budget(sources_) || farthest * sources_.blur > 0.01)
      return infinity;
    return costs_.patch(scheme, nodes, share, m_);
  }

  /// The least cost of the queries in a cell: direct, one patch, or the best of its two halves.
  double cover(std::span<Eigen::Array3d> points, const Box& cell, LatticePlan& plan) const {
    const Index d = sources_.dimension();
    Box tight{points[0], points[0]};
    for (const Eigen::Array3d& point : points) tight = tight.join({point, point});
    const auto count = static_cast<double>(points.size());
    const double share = count / static_cast<double>(points_.size());
    // The subsample stops short of the sample by about its own spacing.
    const Eigen::Array3d slack = tight.sides() / (2 * std::pow(count, 1 / static_cast<double>(d)));
    const Box likely = tight.widened(slack + std::max(3.0, plan.scheme.margin(goal_))).meet(cell);
    const std::size_t before = plan.regions.size();

    double cost = 0;
    Index axis = 0;
    const double longest = tight.sides().maxCoeff(&axis);
    const double middle = tight.lower[axis] + longest / 2;
    if (longest > 4 * sight() && middle < tight.upper[axis] && points.size() > 1) {
      const auto second = std::partition(
          points.begin(), points.end(), [&](const Eigen::Array3d& p) { return p[axis] <= middle; });
      Box below = cell;
      Box above = cell;
      below.upper[axis] = above.lower[axis] = middle;
      cost = cover({points.begin(), second}, below, plan);
      cost += cover({second, points.end()}, above, plan);
    } else {
      double in_sight = 1;
      for (Index j = 0; j < d; ++j) in_sight *= std::min(1.0, 1.7 * sight() / likely.sides()[j]);
      const double crowd = (count - 1) / count * share * static_cast<double>(sources_.size());
      cost = share * m_ * costs_.direct_query(crowd * in_sight);
    }

    const Region region(likely.meet(all_.widened(plan.scheme.margin(goal_))), all_, plan.scheme);
    const double in_one = patch_cost(plan.scheme, region, share);
    if (in_one >= cost) return cost;
    while (plan.regions.size() > before) plan.regions.pop_back();
    plan.regions.push_back(region);
    return in_one;
  }

  const Sources& sources_;
  Goal goal_;
  double m_;
  Costs costs_;
  Box all_;
  std::vector<Eigen::Array3d> points_;
  double peak_ = 0;
  double neighbours_ = 0;
};

}  // namespace sdkde::detail
