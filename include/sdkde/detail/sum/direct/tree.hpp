#pragma once

#include <vector>

#include "../../core/sort.hpp"
#include "branch.hpp"

namespace sdkde::detail {

/// A k-d tree over the whitened sources, whose leaves are tiles. Its trunk is grown on a subsample,
/// and one pass sorts the sources into the buckets at its ends. A bucket's own branch is grown on
/// first use, as a tile is filled, so a few queries do not pay for a whole tree.
class Tree {
 public:
  Tree(const Sources& sources, const Job& job) : sources_(sources) {
    const Index picks = sources.size() / sources_per_pick;
    if (picks > picks_per_bucket) {
      Branch trunk(sources_, some_rows(sources.size(), picks), 0, picks_per_bucket);
      root_.cut = trunk.root.cut;
      root_.children = std::move(trunk.root.children);
    }
    number_buckets(root_);
    branches_ = std::vector<Lazy<Branch>>(to_size(bucket_count_));

    std::vector<Bounds> bounds(to_size(bucket_count_), Bounds(sources_.dimension()));
    auto keys = new_vector<VectorXi>(sources.size());
    if (root_.children) {
      route_all(keys, bounds, job);
    } else {  // its branch will know better
      std::fill_n(keys.data(), keys.size(), 0);
      bounds[0] = Bounds::all_space(sources_.dimension());
    }
    buckets_ = sort_by_key(keys, bucket_count_);
    fill_buckets(root_, bounds);
  }

  const Node& root() const { return root_; }

  /// The root of a bucket's branch, or any other node itself.
  const Node& open(const Node& node) const { return node.bucket < 0 ? node : branch(node).root; }

  const Tile& tile(const Node& leaf) const {
    return leaf.tile.get([&] {
      return Tile(sources_, {leaf.rows, leaf.size},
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

  /// Where the sources of a request's rows stand in the tree's order. The entries of other sources
  /// may be unset, because only the branches that are needed are grown.
  VectorXi positions(const Request& request, RowList rows, const Job& job) const {
    auto positions = new_vector<VectorXi>(sources_.size());
    std::fill_n(positions.data(), positions.size(), 0);
    for (const int row : rows) {
      if (const Index source = request.own_source(row); source >= 0) positions[source] = -1;
    }
    job.for_each(bucket_count_, [&](Index k) {
      const RowList members = buckets_.of(k);
      if (std::none_of(members.begin(), members.end(), [&](int row) { return positions[row] < 0; }))
        return;
      const Node* node = &root_;
      while (node->children) node = &node->child(buckets_.starts[k] >= node->child(true).begin);
      for (int position = buckets_.starts[k]; const int row : branch(*node).order())
        positions[row] = position++;
    });
    return positions;
  }

 private:
  /// A bucket has at most 64 rows of the subsample, and so about 8,192 sources at most.
  static constexpr Index picks_per_bucket = 64;
  static constexpr Index sources_per_pick = 128;

  const Branch& branch(const Node& bucket) const {
    return branches_[to_size(bucket.bucket)].get([&] {
      return Branch(sources_, buckets_.of(bucket.bucket), bucket.begin,
                    Tile::capacity(sources_.dimension()));
    });
  }

  void number_buckets(Node& node) {
    if (node.children) {
      for (Node& child : *node.children) number_buckets(child);
    } else {
      node.bucket = bucket_count_++;
    }
  }

  /// Finds each source's bucket, and each bucket's bounds.
  void route_all(VectorXi& keys, std::vector<Bounds>& bounds, const Job& job) const {
    const Index run = std::max<Index>(1024, 32768 / sources_.dimension());
    const Index share =
        std::max(run, divide_up(keys.size(), std::min<Index>(8 * job.threads(), 64)));
    std::mutex mutex;
    job.for_each_run(keys.size(), share, [&](Index begin, Index size) {
      std::vector<Bounds> own(bounds.size(), Bounds(sources_.dimension()));
      VectorXi spare(run);
      for (Index at = begin; at < begin + size; at += run) {
        MatrixXd z = copy_of(
            Points(sources_.sample.points()).middle_rows(at, std::min(run, begin + size - at)));
        sources_.whiten(z);
        VectorXi rows = all_rows(z.rows());
        route(root_, {z, spare.data(), &keys[at], own}, rows);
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

  static void route(const Node& node, const Routing& routing, Span<int> rows) {
    if (rows.empty()) return;
    if (!node.children) {
      for (const int row : rows) routing.keys[row] = static_cast<int>(node.bucket);
      return routing.bounds[to_size(node.bucket)].include(routing.z, rows);
    }
    const Index kept = node.cut.partition(routing.z, rows.data(), rows.size(), routing.spare);
    route(node.child(false), routing, rows.segment(0, kept));
    route(node.child(true), routing, rows.segment(kept, rows.size() - kept));
  }

  void fill_buckets(Node& node, std::vector<Bounds>& bounds) {
    if (node.children) {
      for (Node& child : *node.children) fill_buckets(child, bounds);
      node.begin = node.child(false).begin;
      return node.sum_up();
    }
    node.begin = buckets_.starts[node.bucket];
    node.size = buckets_.of(node.bucket).size();
    node.bounds = std::move(bounds[to_size(node.bucket)]);
  }

  const Sources& sources_;
  Node root_;
  Index bucket_count_ = 0;
  SortedRows buckets_;
  std::vector<Lazy<Branch>> branches_;
};

}  // namespace sdkde::detail
