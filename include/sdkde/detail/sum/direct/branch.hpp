#pragma once

#include <optional>

#include "node.hpp"

namespace sdkde::detail {

/// A k-d tree over some of the sources, whitened. Only coincident ones overfill a leaf.
class Branch {
 public:
  Branch(const Sources& sources, const Eigen::Ref<const VectorXi>& rows, Index begin,
         Index capacity)
      : order_(all_rows(rows.size())), capacity_(capacity) {
    root.begin = begin;
    root.size = rows.size();
    VectorXi spare(rows.size());
    grow(root, sources.whitened(sources.sample.points(), rows), spare.data());
    for (int& row : order_) row = rows[row];
  }

  Node root;

  /// The sample's rows, leaf by leaf.
  const VectorXi& order() const { return order_; }

 private:
  static constexpr Index picks = 32;
  using Keys = Eigen::Array<double, picks, 1>;

  void grow(Node& node, const MatrixXd& z, int* spare) {
    int* const rows = order_.data() + (node.begin - root.begin);
    node.rows = rows;
    std::optional<Cut> cut = node.size > capacity_ ? balanced_cut(node, z) : std::nullopt;
    if (!cut) {
      node.bounds = Bounds(z.cols());
      node.bounds.include(z, {rows, to_size(node.size)});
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
    Eigen::Array<int, picks, 1> rows;
    for (Index i = 0; i < picks; ++i) rows[i] = node.rows[stratified(i, picks, node.size)];
    Cut cut;
    Keys keys = Keys::Zero();
    double widest = 0;
    for (Index j = 0; j < z.cols(); ++j) {
      Keys column;
      for (Index i = 0; i < picks; ++i) column[i] = z(rows[i], j);
      const Keys offsets = column - column[0];
      if (const double spread = (offsets - offsets.mean()).square().sum(); spread > widest) {
        widest = spread;
        keys = column;
        cut.axis = j;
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
    const double side = (node.bounds.upper - node.bounds.lower).maxCoeff(&axis);
    if (node.size < picks || side < 256) return std::nullopt;
    Keys keys;
    for (Index i = 0; i < picks; ++i) keys[i] = z(node.rows[stratified(i, picks, node.size)], axis);
    std::sort(keys.data(), keys.data() + picks);
    Index first = 0;
    const double margin =
        64 * (1 + (keys.tail<picks - 8>() - keys.head<picks - 8>()).minCoeff(&first));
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
