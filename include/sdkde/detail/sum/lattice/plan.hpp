// Which regions the lattice engine should cover, and with which splines.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "../costs.hpp"
#include "spline.hpp"

namespace sdkde::detail {

struct LatticePlan {
  Scheme scheme{};
  SplineLoops loops{};
  std::vector<Region> regions{};
  bool is_whole = false;  ///< one region holds every source, with the scheme's margin
  double cost = infinity;

  bool builds_the_same_as(const LatticePlan& other) const {
    return scheme == other.scheme && regions == other.regions && is_whole == other.is_whole;
  }
};

/// The most nodes in a patch, and in all the patches that are kept. Beside those, one more may be
/// built for a request, so a patch that holds the whole sample has the room of two.
inline double node_budget(const Sources& sources, bool is_whole) {
  return 12e6 + real(sources.size() * sources.dimension()) * (is_whole ? 0.75 : 0.25);
}

inline double patch_cost(const Costs& costs, const Scheme& scheme, double nodes, Vector2 shares,
                         double queries) {
  return costs.lattice(nodes, 2 * real(scheme.half_width()), scheme.order, shares, queries);
}

/// Plans for m queries spread like the sources. Dense clumps each get a patch at the full
/// resolution, and what lies thinly around them is left to the direct engine.
class LatticePlanner {
 public:
  LatticePlanner(const Sources& sources, const Crowding& crowding, const Box& all,
                 const Request& request, double queries)
      : sources_(sources),
        crowding_(crowding),
        all_(all),
        request_(request),
        m_(queries),
        costs_(sources, request.goal) {}

  double direct_cost() const { return costs_.direct(m_, crowding_.neighbours); }

  /// Patches past the budget are built for each request, so they are no use to one point at a time.
  SDKDE_ON_DEMAND LatticePlan best(bool for_points) const {
    LatticePlan best;
    for (const bool whole : {true, false}) {
      // A part leaves some queries over, so it pays for the tree, and for its own planning.
      if (!whole && std::min(best.cost, direct_cost()) < 1.3 * costs_.tree() + 1e5) break;
      for (const SplineLoops& loops : SplineLoops::choices(sources_.dimension())) {
        LatticePlan plan{
            Scheme::design(loops.order, sources_, sources_.size(), request_, crowding_.peak),
            loops,
            {},
            whole};
        if (whole) {
          plan.regions.push_back(region_for(Box().widened(infinity), plan.scheme));
          plan.cost = cost_of(plan, plan.regions[0], {1, 1});
        } else {
          std::vector<Vector3> points = crowding_.points;
          plan.cost = costs_.tree() + cover(points, Box().widened(infinity), plan);
        }
        double nodes = 0;
        for (const Region& region : plan.regions) nodes += region.nodes();
        if (for_points)
          plan.cost += direct_cost() * std::max(0.0, 1 - node_budget(sources_, whole) / nodes);
        if (!plan.regions.empty() && plan.cost < best.cost) best = std::move(plan);
      }
    }
    return best;
  }

 private:
  Region region_for(const Box& queries, const Scheme& scheme) const {
    return {queries.meet(all_.widened(scheme.margin)), all_, scheme, sources_.dimension()};
  }

  double cost_of(const LatticePlan& plan, const Region& region, Vector2 shares) const {
    const double farthest = region.sources.upper.max(region.sources.lower * -1).norm();
    if (!(region.nodes() <= node_budget(sources_, plan.is_whole)) ||
        farthest * sources_.rounding > 0.01)
      return infinity;
    return patch_cost(costs_, plan.scheme, region.nodes(), shares, m_);
  }

  double share_within(const Box& box) const {
    const Span<const Vector3> points = crowding_.points;
    const auto inside = [&](Index i) { return box.join({points[i], points[i]}) == box ? 1.0 : 0; };
    return sum_over(points.size(), inside) / real(points.size());
  }

  /// The least cost of the queries in a cell: direct, one patch, or the best of its two halves.
  double cover(Span<Vector3> points, const Box& cell, LatticePlan& plan) const {
    const Index d = sources_.dimension();
    Box tight{points[0], points[0]};
    for (const Vector3& point : points) tight = tight.join({point, point});
    const double count = real(points.size());
    const double share = count / real(std::ssize(crowding_.points));
    // The subsample stops short of the sample by about its own spacing.
    const Vector3 sides = tight.sides();
    const Box likely = tight.widened(sides / (2 * std::pow(count, 1 / real(d))))
                           .widened(std::max(3.0, plan.scheme.margin))
                           .meet(cell);

    const std::size_t before = plan.regions.size();
    double cost = 0;
    const Index axis = arg_max({sides.values, d});
    const double middle = tight.lower[axis] + sides[axis] / 2;
    if (sides[axis] > 4 * crowding_.sight && middle < tight.upper[axis]) {
      const Index first = std::partition(points.begin(), points.end(),
                                         [&](const Vector3& p) { return p[axis] <= middle; }) -
                          points.begin();
      Box below = cell;
      Box above = cell;
      below.upper[axis] = above.lower[axis] = middle;
      cost = cover(points.segment(0, first), below, plan);
      cost += cover(points.segment(first, points.size() - first), above, plan);
    } else {
      double in_sight = 1;
      for (Index j = 0; j < d; ++j)
        in_sight *= std::min(1.0, 1.7 * crowding_.sight / likely.sides()[j]);
      const double crowd = (count - 1) / count * share * real(sources_.size());
      cost = share * m_ * costs_.direct_query(crowd * in_sight);
    }

    const Region region = region_for(likely, plan.scheme);
    // A patch also spreads the sources around its queries, which are counted only if that matters.
    if (cost_of(plan, region, {share, share}) >= cost) return cost;
    const double in_one = cost_of(plan, region, {share_within(region.sources), share});
    if (in_one >= cost) return cost;
    while (plan.regions.size() > before) plan.regions.pop_back();
    plan.regions.push_back(region);
    return in_one;
  }

  const Sources& sources_;
  const Crowding& crowding_;
  Box all_;
  const Request& request_;
  double m_;
  Costs costs_;
};

}  // namespace sdkde::detail
