#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "tile.hpp"

namespace sdkde::detail {

/// A k-d tree over the whitened sources, whose leaves are tiles. A tile is filled on first use.
class Tree {
 public:
  /// Coordinates up to `pivot` go to the first child.
  struct Split {
    Index axis = 0;
    double pivot = 0;
  };

  struct Node {
    Index begin = 0;  // in `order`
    Index size = 0;
    VectorXd lower;
    VectorXd upper;
    Split split;
    std::unique_ptr<std::array<Node, 2>> children;
    Lazy<std::unique_ptr<Tile>> tile;

    const Node& child(bool second) const { return (*children)[second ? 1 : 0]; }

    /// The squared distance from a padded point to the bounding box.
    double gap2(const double* z) const {
      return sum_of_squares(lower.size(), [&](Index j) -> Quad {
        const Quad point = Quad::Map(z + j);
        return point.max(Quad::Map(lower.data() + j)).min(Quad::Map(upper.data() + j)) - point;
      });
    }
  };

  Tree(const Sources& sources, const Job& job)
      : sources_(sources), order_(all_rows(sources.size())) {
    MatrixXd z = large_matrix(sources.size(), sources.dimension());
    job.part(0, 0.2).for_each_run(z.rows(), 4096, [&](Index first, Index count) {
      z.middleRows(first, count) = sources.sample.points().middleRows(first, count);
      sources.whiten(z.middleRows(first, count));
    });
    VectorXi spare(z.rows());
    root_.size = z.rows();
    std::vector<Node*> level{&root_};
    if (sources.divide > 0) {
      auto& [first, second] = divide(root_, sources.divide);
      level = {&first, &second};
    }
    // Large nodes are split a level at a time, and small ones to the end.
    while (!level.empty()) {
      job.part(0.2, 0.2).for_each(std::ssize(level),
                                  [&](Index i) { grow(*level[to_size(i)], z, spare); });
      std::vector<Node*> next;
      for (Node* node : level) {
        if (node->size <= small_node || !node->children) continue;
        for (Node& child : *node->children) next.push_back(&child);
      }
      level = std::move(next);
    }
    finish(root_);
  }

  const Node& root() const { return root_; }
  const std::vector<const Node*>& leaves() const { return leaves_; }

  /// The sample's rows, leaf by leaf.
  const VectorXi& order() const { return order_; }

  const Tile& tile(const Node& leaf) const {
    return *leaf.tile.get([&] {
      const bool coincident = leaf.size > Tile::capacity(sources_.dimension());
      return std::make_unique<Tile>(sources_, order_.segment(leaf.begin, leaf.size), coincident);
    });
  }

  /// The leaf whose cell holds z, where z's coordinates are `stride` apart.
  const Node& leaf_of(const double* z, Index stride = 1) const {
    const Node* node = &root_;
    while (node->children) node = &node->child(z[node->split.axis * stride] > node->split.pivot);
    return *node;
  }

  /// The leaf that holds a position in `order`.
  const Node& leaf_at(Index position) const {
    const Node* node = &root_;
    while (node->children) node = &node->child(position >= node->child(true).begin);
    return *node;
  }

 private:
  static constexpr Index small_node = 8192;

  static std::array<Node, 2>& divide(Node& node, Index first_size) {
    node.children = std::make_unique<std::array<Node, 2>>();
    auto& [first, second] = *node.children;
    first.begin = node.begin;
    first.size = first_size;
    second.begin = node.begin + first_size;
    second.size = node.size - first_size;
    return *node.children;
  }

  void grow(Node& node, const MatrixXd& z, VectorXi& spare) {
    if (node.size <= Tile::capacity(z.cols())) return measure(node, z);
    std::optional<Split> split = balanced_split(node, z);
    if (!split) split = tie_split(node, z);
    if (!split) return;

    // A stable partition, so that reads of z move forwards through memory.
    const double* key = z.col(split->axis).data();
    const double pivot = split->pivot;
    int* const rows = order_.data() + node.begin;
    int* const above = spare.data() + node.begin;
    Index kept = 0;
    for (Index i = 0, size = node.size; i < size; ++i) {
      const int row = rows[i];
      rows[kept] = above[i - kept] = row;
      kept += key[row] <= pivot ? 1 : 0;
    }
    std::copy_n(above, node.size - kept, rows + kept);

    node.split = *split;
    auto& [first, second] = divide(node, kept);
    if (node.size > small_node) return;
    grow(first, z, spare);
    grow(second, z, spare);
  }

  /// From a few of the node's points: the axis of most variance, cut where the two sides differ
  /// most (Otsu, 1979), which parts clusters. A cut in the outer eighths is the last resort.
  std::optional<Split> balanced_split(const Node& node, const MatrixXd& z) const {
    constexpr Index picks = 32;
    using Keys = Eigen::Array<double, picks, 1>;
    Eigen::Array<int, picks, 1> rows;
    for (Index i = 0; i < picks; ++i)
      rows[i] = order_[node.begin + stratified(i, picks, node.size)];

    Split split;
    Keys keys = Keys::Zero();
    double widest = 0;
    for (Index j = 0; j < z.cols(); ++j) {
      Keys column;
      for (Index i = 0; i < picks; ++i) column[i] = z(rows[i], j);
      const Keys offsets = column - column[0];
      if (const double spread = (offsets - offsets.mean()).square().sum(); spread > widest) {
        widest = spread;
        keys = column;
        split.axis = j;
      }
    }
    if (widest == 0) return std::nullopt;

    std::sort(keys.data(), keys.data() + picks);
    const double mean = keys.mean();
    double excess = 0;
    std::pair best{false, -1.0};
    for (Index k = 1; k < picks; ++k) {
      excess += keys[k - 1] - mean;
      const std::pair merit{std::min(k, picks - k) >= picks / 8,
                            square(excess) / static_cast<double>(k * (picks - k))};
      if (keys[k - 1] == keys[k] || merit <= best) continue;
      best = merit;
      const double middle = keys[k - 1] / 2 + keys[k] / 2;
      split.pivot = middle < keys[k] ? middle : keys[k - 1];
    }
    return split;
  }

  /// Most points coincide: cut some of the others off, if there are any.
  std::optional<Split> tie_split(Node& node, const MatrixXd& z) const {
    measure(node, z);
    const int tied = order_[node.begin + stratified(0, 32, node.size)];
    for (Index j = 0; j < z.cols(); ++j) {
      if (node.upper[j] > z(tied, j)) return Split{j, z(tied, j)};
      if (node.lower[j] < z(tied, j)) return Split{j, std::nextafter(z(tied, j), -infinity)};
    }
    return std::nullopt;
  }

  void measure(Node& node, const MatrixXd& z) const {
    node.lower = node.upper = VectorXd::Zero(round_up(z.cols(), 4));
    for (Index j = 0; j < z.cols(); ++j) {
      double least = infinity;
      double most = -infinity;
      for (const int row : order_.segment(node.begin, node.size)) {
        least = std::min(least, z(row, j));
        most = std::max(most, z(row, j));
      }
      node.lower[j] = least;
      node.upper[j] = most;
    }
  }

  /// Lists the leaves, and bounds each inner node by its children.
  void finish(Node& node) {
    if (!node.children) return leaves_.push_back(&node);
    auto& [first, second] = *node.children;
    finish(first);
    finish(second);
    node.lower = first.lower.cwiseMin(second.lower);
    node.upper = first.upper.cwiseMax(second.upper);
  }

  const Sources& sources_;
  VectorXi order_;
  Node root_;
  std::vector<const Node*> leaves_;
};

}  // namespace sdkde::detail
