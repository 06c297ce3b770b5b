#pragma once

#include <optional>

#include "node.hpp"

namespace sdkde::detail {

/// A k-d tree over some of the sources, whitened. Only coincident ones overfill a leaf.
class Branch {
 public:
  Branch(const Sources& sources, RowList rows, Index begin, Index capacity)
      : order_(all_rows(rows.size())), capacity_(capacity) {
    root.begin = begin;
    root.size = rows.size();
    VectorXi spare(rows.size());
    grow(root, sources.whitened(sources.sample.points(), rows), spare.data());
    for (int& row : Span<int>(order_)) row = rows[row];
  }

  Node root;

  /// The sample's rows, leaf by leaf.
  RowList order() const { return order_; }

 private:
  static constexpr Index picks = 32;
  /// The coordinates of a few of a node's points along one axis.
  struct Keys : Small<picks> {
    Keys(const Node& node, Points z, Index axis) {
      for (Index i = 0; i < picks; ++i)
        values[i] = z(node.rows[stratified(i, picks, node.size)], axis);
    }
    double mean() const {
      return values[0] + sum_over(picks, [&](Index i) { return values[i] - values[0]; }) / picks;
    }
    void sort() { std::sort(values, values + picks); }
  };

  void grow(Node& node, const MatrixXd& z, int* spare) {
    int* const rows = order_.data() + (node.begin - root.begin);
    node.rows = rows;
    std::optional<Cut> cut = node.size > capacity_ ? balanced_cut(node, z) : std::nullopt;
    if (!cut) {
      node.bounds = Bounds(z.cols());
      node.bounds.include(z, {rows, node.size});
      cut = node.size > capacity_ ? tie_cut(node, z) : stray_cut(node, z);
    }
    if (!cut) return;
    node.cut = *cut;
    node.children = std::make_unique<std::array<Node, 2>>();
    auto& [first, second] = *node.children;
    first.begin = node.begin;
    first.size = cut->partition(z, rows, node.size, spare);
    second.begin = node.begin + first.size;
    second.size = node.size - first.size;
    grow(first, z, spare);
    grow(second, z, spare);
    node.sum_up();
  }

  /// From a few of the node's points: the axis of most variance, cut where the two sides differ
  /// most (Otsu, 1979), which parts clusters. A cut in the outer eighths is the last resort.
  static std::optional<Cut> balanced_cut(const Node& node, const MatrixXd& z) {
    Cut cut;
    double widest = 0;
    for (Index j = 0; j < z.cols(); ++j) {
      const Keys keys(node, z, j);
      const double mean = keys.mean();
      const double spread = sum_over(picks, [&](Index i) { return square(keys[i] - mean); });
      if (spread > widest) cut.axis = j;
      widest = std::max(widest, spread);
    }
    if (widest == 0) return std::nullopt;

    Keys keys(node, z, cut.axis);
    keys.sort();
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
      cut.pivot = middle < keys[k] ? middle : keys[k - 1];
    }
    return cut;
  }

  /// Most points coincide: cut some of the others off, if there are any.
  static std::optional<Cut> tie_cut(const Node& node, const MatrixXd& z) {
    const int tied = node.rows[stratified(0, picks, node.size)];
    for (Index j = 0; j < z.cols(); ++j) {
      if (node.bounds.upper[j] > z(tied, j)) return Cut{j, z(tied, j)};
      if (node.bounds.lower[j] < z(tied, j)) return Cut{j, std::nextafter(z(tied, j), -infinity)};
    }
    return std::nullopt;
  }

  /// Cuts off points that lie far from the densest quarter, as they would cost the rest their
  /// digits.
  static std::optional<Cut> stray_cut(const Node& node, const MatrixXd& z) {
    Index axis = 0;
    for (Index j = 1; j < z.cols(); ++j)
      axis = node.bounds.side(j) > node.bounds.side(axis) ? j : axis;
    const double side = node.bounds.side(axis);
    if (node.size < picks || side < 256) return std::nullopt;
    Keys keys(node, z, axis);
    keys.sort();
    const auto width = [&](Index from) { return keys[from + picks / 4] - keys[from]; };
    Index first = 0;
    for (Index i = 1; i + picks / 4 < picks; ++i) first = width(i) < width(first) ? i : first;
    const double margin = 64 * (1 + width(first));
    if (side < 4 * margin) return std::nullopt;
    const bool is_above = node.bounds.upper[axis] - keys[first] > side / 2;
    const double pivot = is_above ? keys[first] + margin : keys[first] - margin;
    if (pivot < node.bounds.lower[axis] || pivot >= node.bounds.upper[axis]) return std::nullopt;
    return Cut{axis, pivot};
  }

  VectorXi order_;
  Index capacity_;
};

}  // namespace sdkde::detail
