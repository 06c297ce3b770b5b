// The modes that matter, by persistence on a graph of neighbours (Chazal, Guibas, Oudot and Skraba,
// 2013).
#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "basic.hpp"

namespace sdkde::detail {

/// Points in bandwidths, among which the nearest to any other can be found.
SDKDE_ON_DEMAND class Landmarks {
 public:
  Landmarks(const Model& model, Points x)
      : transforms_(model.transforms), unit_(unit_for(model)), z_(whitened(x)) {}

  Index size() const { return z_.rows(); }

  VectorXd squared_distances(Index landmark) const { return squared_distances(z_, landmark); }

  /// −1 for a point outside the support.
  VectorXi nearest(Points x, const Job& job) const {
    MatrixXd z = copy_of(x);
    const VectorXd log_slopes = enter(transforms_, z, job);
    unit_.whiten(z);
    VectorXi found(x.rows());
    job.for_each_run(x.rows(), 256, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i) {
        const VectorXd squares = squared_distances(z, i);
        const Values all = squares;
        found[i] =
            log_slopes[i] == -infinity
                ? -1
                : static_cast<int>(std::find(all.begin(), all.end() - 1, range_of(all).lower) -
                                   all.begin());
      }
    });
    return found;
  }

 private:
  /// In many dimensions a wide kernel takes its correlations from the line between the clusters,
  /// and would hide that distance.
  static Bandwidth unit_for(const Model& model) {
    const Bandwidth typical = typical_bandwidth(model.parts);
    return model.dimension() <= 2 ? typical : Bandwidth::diagonal(typical.widths());
  }

  MatrixXd whitened(Points x) const {
    MatrixXd z = copy_of(x);
    enter(transforms_, z, Job());
    unit_.whiten(z);
    return z;
  }

  VectorXd squared_distances(const MatrixXd& points, Index i) const {
    VectorXd squares(size());
    detail::squared_distances(z_, points, i, squares);
    return squares;
  }

  Transforms transforms_;
  Bandwidth unit_;
  MatrixXd z_;
};

/// Landmarks are joined to their nearest neighbours and along a minimum spanning tree. As the level
/// falls, a group joins the one that it meets, unless it stands clearly above the pass between
/// them.
SDKDE_ON_DEMAND class Basins {
 public:
  MatrixXd modes;  ///< by falling mass
  VectorXd masses;

  explicit Basins(const Estimate& estimate) : Basins(estimate, landmarks_of(estimate)) {}

  VectorXi label(Points points, const Job& job) const {
    VectorXi labels = landmarks_.nearest(points, job);
    for (int& label : Span<int>(labels)) label = label < 0 ? label : labels_[label];
    return labels;
  }

 private:
  static constexpr Index most_landmarks = 2048;
  static constexpr Index neighbours = 8;
  /// A basin matters if this many landmarks, and this many nats of likelihood, stand above its
  /// pass. Both were set so that samples from one mode give one basin.
  static constexpr double least_members = 5;
  static constexpr double least_evidence = 2.5;

  struct Heights {
    MatrixXd points;
    VectorXd logs;
  };

  struct Edge {
    int a;
    int b;
  };

  /// Even draws. Above two dimensions each row of a small sample has a bump of its own, so there
  /// they are the rows, at their heights without that bump.
  static Heights landmarks_of(const Estimate& estimate) {
    const Model& model = estimate.model;
    const Index n = model.origins.size();
    if (model.dimension() > 2 && n > 1 && n <= 2 * most_landmarks && !model.origins.weighted() &&
        (model.recipe || model.held_out.size() > 0)) {
      const VectorXi rows = some_rows(n, most_landmarks);
      MatrixXd points = take_rows(model.origins.points(), rows);
      leave(model.transforms, points);
      return {std::move(points), take(leave_one_out_of(estimate), rows)};
    }
    MatrixXd points =
        even_draws(estimate, model.dimension() == 1 ? most_landmarks / 2 : most_landmarks);
    VectorXd logs = log_pdf_of(estimate, points);
    return {std::move(points), std::move(logs)};
  }

  Basins(const Estimate& estimate, const Heights& heights)
      : landmarks_(estimate.model, heights.points), labels_(all_rows(landmarks_.size())) {
    const Job job = estimate.model.options.job("clusters");
    const std::vector<Edge> edges = graph();
    merge(edges, passes(estimate, edges, heights), heights.logs,
          std::min(1.0, estimate.model.origins.effective_size() / real(labels_.size())));

    constexpr Index draws = 8192;
    VectorXd shares = filled(labels_.size(), 0);
    const VectorXi drawn = label(even_draws(estimate, draws), job);
    for (const int top : RowList(drawn)) shares[std::max(top, 0)] += top < 0 ? 0 : 1 / real(draws);
    const VectorXi order = falling_order(shares);
    std::vector<int> tops;
    VectorXi rank(labels_.size());
    for (const int top : RowList(order)) {
      rank[top] = static_cast<int>(tops.size());
      if (labels_[top] == top) tops.push_back(top);
    }
    for (int& label : Span<int>(labels_)) label = rank[label];
    masses = take(shares, tops);
    modes = ModeSearch<>(estimate.model, estimate.evaluator, take_rows(heights.points, tops),
                         typical_bandwidth(estimate.model.parts))
                .summits();
  }

  /// The tree's edges come first, by Prim's algorithm.
  std::vector<Edge> graph() const {
    const Index n = landmarks_.size();
    std::vector<Edge> tree;
    std::vector<Edge> near;
    VectorXd gaps = filled(n, 1e300);  // to the tree; infinite for those in it
    VectorXi parent = all_rows(n);
    for (int latest = 0; std::ssize(tree) + 1 < n;) {
      const VectorXd squares = landmarks_.squared_distances(latest);
      VectorXd sorted = squares;
      const double reach = order_statistic(sorted, std::min(neighbours, n - 1));
      gaps[latest] = infinity;
      int next = latest;
      for (int k = 0; k < n; ++k) {
        if (squares[k] <= reach && k != latest) near.push_back({latest, k});
        if (gaps[k] < infinity && squares[k] < gaps[k]) {
          gaps[k] = squares[k];
          parent[k] = latest;
        }
        if (gaps[k] < gaps[next]) next = k;
      }
      tree.push_back({parent[next], next});
      latest = next;
    }
    for (const Edge& edge : near) tree.push_back(edge);
    return tree;
  }

  /// The height of each edge: its lower end, or the middle of one that may bridge a gap.
  VectorXd passes(const Estimate& estimate, const std::vector<Edge>& edges,
                  const Heights& heights) const {
    MatrixXd middles(landmarks_.size() - 1, heights.points.cols());
    for (Index j = 0; j < middles.cols(); ++j) {
      for (Index e = 0; e < middles.rows(); ++e)
        middles(e, j) =
            heights.points(edges[to_size(e)].a, j) / 2 + heights.points(edges[to_size(e)].b, j) / 2;
    }
    const VectorXd dips = log_pdf_of(estimate, middles);
    VectorXd result(std::ssize(edges));
    for (Index e = 0; const auto& [a, b] : edges) {
      result[e] =
          std::min({heights.logs[a], heights.logs[b], e < dips.size() ? dips[e] : infinity});
      ++e;
    }
    return result;
  }

  /// Leaves each landmark labelled by the top of its basin. A landmark stands for `rows` rows. Its
  /// evidence at e above a pass is e − 1 + exp(−e), the Poisson deviance from a flat density.
  void merge(const std::vector<Edge>& edges, const VectorXd& levels, const VectorXd& logs,
             double rows) {
    const VectorXi order = falling_order(levels);
    std::vector<std::vector<int>> members;
    for (const int i : RowList(labels_)) members.push_back({i});
    std::vector<bool> matters(members.size());
    for (const int e : RowList(order)) {
      int high = labels_[edges[to_size(e)].a];
      int low = labels_[edges[to_size(e)].b];
      if (logs[high] < logs[low]) std::swap(high, low);
      if (high == low || matters[to_size(low)]) continue;
      std::vector<int>& group = members[to_size(low)];
      const double evidence = rows * sum_over(std::ssize(group), [&](Index k) {
                                const double excess = logs[group[to_size(k)]] - levels[e];
                                return excess > 0 ? excess + std::expm1(-excess) : 0;
                              });
      matters[to_size(low)] =
          rows * real(std::ssize(group)) >= least_members && evidence > least_evidence;
      if (matters[to_size(low)]) continue;
      for (const int i : std::exchange(group, {})) {
        labels_[i] = high;
        members[to_size(high)].push_back(i);
      }
    }
  }

  Landmarks<> landmarks_;
  VectorXi labels_;  // each landmark's basin
};

SDKDE_ON_DEMAND std::shared_ptr<const Basins<>> basins_of(const Estimate& estimate) {
  require_continuous(estimate.model, "clusters");
  return std::make_shared<Basins<>>(estimate);
}

}  // namespace sdkde::detail
