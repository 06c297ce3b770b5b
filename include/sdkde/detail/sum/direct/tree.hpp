#pragma once

#include <deque>
#include <vector>

#include "../../base/counting_sort.hpp"
#include "branch.hpp"

namespace sdkde::detail {

/// A k-d tree over the whitened sources, whose leaves are tiles. Its trunk is grown on a subsample,
/// and one pass sorts the sources into the buckets at its ends. A bucket's own branch is grown on
/// first use, as a tile is filled, so a few queries do not pay for a whole tree.
class Tree {
 public:
  Tree(const Sources& sources, const Job& job) : sources_(sources) {
    if (sources.divide == 0) {
      plant(root_, 0, sources.size(), job);
      return;
    }
    root_.children = std::make_unique<std::array<Node, 2>>();
    plant((*root_.children)[0], 0, sources.divide, job.step(0, 2));
    plant((*root_.children)[1], sources.divide, sources.size() - sources.divide, job.step(1, 2));
    root_.sum_up();
  }

  const Node& root() const { return root_; }

  /// The root of a bucket's branch, or any other node itself.
  const Node& open(const Node& node) const {
    return node.bucket < 0 ? node : branch(buckets_[to_size(node.bucket)]).root;
  }

  const Tile& tile(const Node& leaf) const {
    return *leaf.tile.get([&] {
      return std::make_unique<Tile>(sources_, VectorXi::Map(leaf.rows, leaf.size),
                                    leaf.size > Tile::capacity(sources_.dimension()));
    });
  }

  /// The leaf whose cell holds z, where z's coordinates are `stride` apart.
  const Node& leaf_of(const double* z, Index stride = 1) const {
    const Node* node = &open(root_);
    while (node->children) node = &open(node->child(z[node->cut.axis * stride] > node->cut.pivot));
    return *node;
  }

  /// The leaf that holds a position in the tree's order.
  const Node& leaf_at(Index position) const {
    const Node* node = &open(root_);
    while (node->children) node = &open(node->child(position >= node->child(true).begin));
    return *node;
  }

  /// It grows every branch.
  std::vector<const Node*> leaves() const {
    std::vector<const Node*> all;
    for (Index position = 0; position < root_.size; position += all.back()->size)
      all.push_back(&leaf_at(position));
    return all;
  }

  /// Where these rows of the sample stand in the tree's order, in rising order.
  VectorXi positions_of(const VectorXi& rows, const Job& job) const {
    std::vector<bool> wanted(to_size(sources_.size()));
    for (const int row : rows) wanted[to_size(row)] = true;
    const auto is_wanted = [&](int row) -> bool { return wanted[to_size(row)]; };
    std::vector<std::vector<int>> found(buckets_.size());
    job.for_each(std::ssize(buckets_), [&](Index k) {
      const Bucket& bucket = buckets_[to_size(k)];
      if (std::none_of(bucket.rows.begin(), bucket.rows.end(), is_wanted)) return;
      for (int position = bucket.begin; const int row : branch(bucket).order()) {
        if (is_wanted(row)) found[to_size(k)].push_back(position);
        ++position;
      }
    });
    VectorXi positions(rows.size());
    int* to = positions.data();
    for (const std::vector<int>& some : found) to = std::copy(some.begin(), some.end(), to);
    return positions;
  }

 private:
  struct Bucket {
    int begin = 0;
    std::span<const int> rows;
    Lazy<std::unique_ptr<Branch>> branch;
  };

  /// A bucket has at most 64 rows of the subsample, and so about 8,192 sources at most.
  static constexpr Index picks_per_bucket = 64;
  static constexpr Index sources_per_pick = 128;

  const Branch& branch(const Bucket& bucket) const {
    return *bucket.branch.get([&] {
      return std::make_unique<Branch>(sources_,
                                      VectorXi::Map(bucket.rows.data(), std::ssize(bucket.rows)),
                                      bucket.begin, Tile::capacity(sources_.dimension()));
    });
  }

  /// Makes `top` the trunk for a run of the sample's rows.
  void plant(Node& top, Index first, Index count, const Job& job) {
    const Index picks = count / sources_per_pick;
    if (picks > picks_per_bucket) {
      Branch trunk(sources_, some_rows(count, picks).array() + static_cast<int>(first), 0,
                   picks_per_bucket);
      top.cut = trunk.root.cut;
      top.children = std::move(trunk.root.children);
    }
    number_buckets(top);
    std::vector<Bounds> bounds(buckets_.size(), Bounds(sources_.dimension()));
    VectorXi keys = large_vector<int>(count);
    if (top.children) {
      route_all(top, first, keys, bounds, job);
    } else {  // its branch will know better
      keys.fill(static_cast<int>(top.bucket));
      bounds.back() = Bounds::all_space(sources_.dimension());
    }
    SortedRows& sorted = sorted_.emplace_back(sort_by_key(keys, std::ssize(buckets_)));
    sorted.rows.array() += static_cast<int>(first);
    fill_buckets(top, first, sorted, bounds);
  }

  void number_buckets(Node& node) {
    if (node.children) {
      for (Node& child : *node.children) number_buckets(child);
    } else {
      node.bucket = std::ssize(buckets_);
      buckets_.emplace_back();
    }
  }

  /// Finds each source's bucket, and each bucket's bounds.
  void route_all(const Node& top, Index first, VectorXi& keys, std::vector<Bounds>& bounds,
                 const Job& job) const {
    const Index run = std::max<Index>(1024, 32768 / sources_.dimension());
    const Index share = std::max(run, divide_up(keys.size(), 8 * Index{job.threads()}));
    std::mutex mutex;
    job.for_each_run(keys.size(), share, [&](Index begin, Index size) {
      std::vector<Bounds> own(bounds.size(), Bounds(sources_.dimension()));
      MatrixXd z;
      VectorXi spare(run);
      for (Index at = begin; at < begin + size; at += run) {
        z = sources_.sample.points().middleRows(first + at, std::min(run, begin + size - at));
        sources_.whiten(z);
        VectorXi rows = all_rows(z.rows());
        route(top, {z, spare.data(), &keys[at], own}, {rows.data(), to_size(rows.size())});
      }
      const std::scoped_lock lock(mutex);
      for (std::size_t k = 0; k < own.size(); ++k) bounds[k].include(own[k]);
    });
  }

  struct Routing {
    const MatrixXd& z;
    int* spare;
    int* keys;
    std::vector<Bounds>& bounds;
  };

  static void route(const Node& node, const Routing& routing, std::span<int> rows) {
    if (rows.empty()) return;
    if (!node.children) {
      for (const int row : rows) routing.keys[row] = static_cast<int>(node.bucket);
      return routing.bounds[to_size(node.bucket)].include(routing.z, rows);
    }
    const auto kept =
        to_size(node.cut.partition(routing.z, rows.data(), std::ssize(rows), routing.spare));
    route(node.child(false), routing, rows.first(kept));
    route(node.child(true), routing, rows.subspan(kept));
  }

  void fill_buckets(Node& node, Index first, const SortedRows& sorted,
                    const std::vector<Bounds>& bounds) {
    if (node.children) {
      for (Node& child : *node.children) fill_buckets(child, first, sorted, bounds);
      node.begin = node.child(false).begin;
      return node.sum_up();
    }
    const Index start = sorted.starts[node.bucket];
    node.begin = first + start;
    node.size = sorted.starts[node.bucket + 1] - start;
    node.bounds = bounds[to_size(node.bucket)];
    Bucket& bucket = buckets_[to_size(node.bucket)];
    bucket.begin = static_cast<int>(node.begin);
    bucket.rows = {sorted.rows.data() + start, to_size(node.size)};
  }

  const Sources& sources_;
  Node root_;
  std::deque<Bucket> buckets_;
  std::deque<SortedRows> sorted_;  // for each trunk
};

}  // namespace sdkde::detail
