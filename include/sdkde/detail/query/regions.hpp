// The highest-density region of a given mass, as intervals or as outlines.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "integrals.hpp"

namespace sdkde::detail {

/// Moves each point inside the region and its partner outside together, until they meet on the
/// region's edge. It returns the inner ones.
SDKDE_ON_DEMAND MatrixXd crossings(const Estimate& estimate, double log_level, MatrixXd inside,
                                   MatrixXd outside, int halvings) {
  for (int step = 0; step < halvings && inside.rows() > 0; ++step) {
    MatrixXd middle = inside;
    scale(middle, 0.5);
    add(middle, outside, 0.5);
    const VectorXd logs = log_pdf_of(estimate, middle);
    for (Index j = 0; j < middle.cols(); ++j) {
      for (Index i = 0; i < middle.rows(); ++i)
        (logs[i] >= log_level ? inside : outside)(i, j) = middle(i, j);
    }
  }
  return inside;
}

/// Places along an axis at which to look for the region's edges: `count` quantiles of some draws,
/// which find each mode, and as many evenly spaced places, which find the gaps. They reach past the
/// draws, as far as the support allows.
SDKDE_ON_DEMAND VectorXd nodes_along(Values draws, const Axis& axis, Index count) {
  const VectorXd sorted = SortedValues(draws).values;
  const Index last = sorted.size() - 1;
  const double margin = (sorted[last] - sorted[0]) / 8;
  const double lower = std::max(axis.lower(), sorted[0] - margin);
  const double upper = std::min(axis.upper(), sorted[last] + margin);
  VectorXd nodes(2 * count);
  for (Index i = 0; i < count; ++i) {
    nodes[i] = sorted[i * last / (count - 1)];
    nodes[count + i] = std::lerp(lower, upper, real(i) / real(count - 1));
  }
  nodes = SortedValues(nodes).values;
  return to_vector(
      {nodes.data(), std::unique(nodes.data(), nodes.data() + nodes.size()) - nodes.data()});
}

/// The even draws that lie in the region.
SDKDE_ON_DEMAND MatrixXd draws_above(const Estimate& estimate, double log_level) {
  const VectorXd& logs = log_pdf_at_draws(estimate);
  std::vector<int> rows;
  for (int i = 0; i < logs.size(); ++i) {
    if (logs[i] >= log_level) rows.push_back(i);
  }
  return take_rows(even_draws(estimate, logs.size()), rows);
}

SDKDE_ON_DEMAND MatrixXd intervals_of(const Estimate& estimate, double mass) {
  require_dimension(estimate.model, 1, "intervals");
  require_continuous(estimate.model, "intervals");
  const double log_level = log_level_of(estimate, mass);
  const VectorXd x =
      nodes_along(draws_above(estimate, log_level), estimate.model.transforms[0].domain(), 4096);
  const VectorXd logs = log_pdf_of(estimate, x);
  const auto is_inside = [&](int i) { return i >= 0 && i < x.size() && logs[i] >= log_level; };
  std::vector<int> inner;
  std::vector<int> outer;
  for (int i = 0; i < x.size(); ++i) {
    for (const int next : {i - 1, i + 1}) {
      if (!is_inside(i) || is_inside(next)) continue;
      inner.push_back(i);
      outer.push_back(next >= 0 && next < x.size() ? next : i);
    }
  }
  const MatrixXd ends =
      crossings(estimate, log_level, take_rows(x, inner), take_rows(x, outer), 30);
  return transposed({ends.data(), 2, ends.rows() / 2, 2});
}

/// Traces outlines by marching squares, with the region on the left. A ring of nodes that count as
/// outside lies on the border, so that an outline closes along a bound.
SDKDE_ON_DEMAND class Outlines {
 public:
  Outlines(const Estimate& estimate, double log_level)
      : estimate_(estimate), log_level_(log_level) {
    const MatrixXd draws = draws_above(estimate, log_level);
    x_ = nodes_along(column(draws, 0), estimate.model.transforms[0].domain(), 96);
    y_ = nodes_along(column(draws, 1), estimate.model.transforms[1].domain(), 96);
    std::vector<Node> nodes;
    for (Index j = 0; j < y_.size(); ++j) {
      for (Index i = 0; i < x_.size(); ++i) nodes.push_back({i, j});
    }
    logs_ = log_pdf_of(estimate, places(nodes));
  }

  std::vector<MatrixXd> trace() const {
    std::vector<Node> inner;
    std::vector<Node> outer;
    std::vector<Index> starts{0};
    std::vector<bool> is_traced(to_size(logs_.size()));  // the edge to the left of each node
    for (Index k = 0; k < logs_.size(); ++k) {
      const Node start{k % x_.size(), k / x_.size()};
      if (is_traced[to_size(k)] || !is_inside(start) || is_inside(start + left)) continue;
      Node node = start;
      Node out = left;
      do {
        if (out == left) is_traced[to_size(node.j * x_.size() + node.i)] = true;
        inner.push_back(node);
        outer.push_back(node + out);
        step(node, out);
      } while (!(node == start && out == left));
      inner.push_back(start);
      outer.push_back(start + left);
      starts.push_back(std::ssize(inner));
    }
    const MatrixXd points = crossings(estimate_, log_level_, places(inner), places(outer), 12);
    std::vector<MatrixXd> lines;
    for (std::size_t k = 1; k < starts.size(); ++k)
      lines.push_back(
          copy_of(Points(points).middle_rows(starts[k - 1], starts[k] - starts[k - 1])));
    return lines;
  }

 private:
  struct Node {
    Index i;
    Index j;

    Node operator+(const Node& move) const { return {i + move.i, j + move.j}; }
    bool operator==(const Node&) const = default;
  };

  static constexpr Node left{-1, 0};

  bool is_inside(const Node& node) const {
    return node.i >= 0 && node.i < x_.size() && node.j >= 0 && node.j < y_.size() &&
           logs_[node.j * x_.size() + node.i] >= log_level_;
  }

  /// From the edge between an inner node and its neighbour `out`, to the next such edge.
  void step(Node& node, Node& out) const {
    const Node ahead{-out.j, out.i};
    if (is_inside(node + ahead + out)) {
      node = node + ahead + out;
      out = {-ahead.i, -ahead.j};
    } else if (is_inside(node + ahead)) {
      node = node + ahead;
    } else {
      out = ahead;
    }
  }

  MatrixXd places(const std::vector<Node>& nodes) const {
    MatrixXd points(std::ssize(nodes), 2);
    for (Index k = 0; const Node& node : nodes) {
      points(k, 0) = x_[std::clamp<Index>(node.i, 0, x_.size() - 1)];
      points(k++, 1) = y_[std::clamp<Index>(node.j, 0, y_.size() - 1)];
    }
    return points;
  }

  const Estimate& estimate_;
  double log_level_;
  VectorXd x_;
  VectorXd y_;
  VectorXd logs_;  // the first axis runs fastest
};

SDKDE_ON_DEMAND std::vector<MatrixXd> contours_of(const Estimate& estimate, double mass) {
  require_dimension(estimate.model, 2, "contours");
  require_continuous(estimate.model, "contours");
  return Outlines<>(estimate, log_level_of(estimate, mass)).trace();
}

}  // namespace sdkde::detail
