#pragma once

#include "symmetric.hpp"

namespace sdkde::detail {

/// Sums term by term, tile by tile, skipping what the tolerance allows. It serves every request.
class DirectEngine {
 public:
  DirectEngine(const Sources& sources, const Job& job) : sources_(sources), tree_(sources, job) {}

  /// Answers the given rows of the request.
  void sum(const Request& request, const VectorXi& rows, const Job& job, Sums& sums) const {
    const VectorXi places = request.own == Own::unrelated
                                ? sorted_by_leaf(request.points, rows, job)
                                : tree_.positions_of(rows, job.part(0, 0));
    const Probe probe = try_some(request, places);
    if (symmetry_pays(request, places.size(), probe)) {
      return SymmetricPass(sources_, tree_, request, probe.in_float).run(job, sums);
    }
    // Enough queries to share each tile, and enough tasks to share among the threads.
    const Index step =
        std::clamp<Index>(round_up(places.size() / (4 * Index{job.threads()}), 24), 24, 192);
    job.for_each_run(places.size(), step, [&](Index first, Index count) {
      Walker walker(sources_, tree_, request, count);
      const std::span<Query> queries = walker.open({places.data() + first, to_size(count)});
      const Queries listed = walker.list(queries);
      walker.sum(listed, probe.in_float);
      walker.settle(listed);
      walker.write(queries, sums);
    });
  }

  /// log S at one point. After `fill_tiles` it makes no allocation in up to 256 dimensions.
  double log_sum_at(const Points& point) const {
    const Request request{point, Goal::log_sum};
    Walker walker(sources_, tree_, request, 1);
    const int row = 0;
    Query* query = walker.open({&row, 1}).data();
    walker.sum({&query, 1}, float_is_likely());
    walker.settle({&query, 1});
    return walker.log_sum(*query);
  }

  void fill_tiles(const Job& job) const {
    job.for_each_run(sources_.size(), 8192, [&](Index first, Index count) {
      for (Index position = first; position < first + count;) {
        const Node& leaf = tree_.leaf_at(position);
        const Tile& tile = tree_.tile(leaf);
        if (float_is_likely() && sources_.kernel.is_gaussian()) tile.terms<float>();
        position = leaf.begin + leaf.size;
      }
    });
  }

 private:
  struct Probe {
    bool in_float;
    double share;  // of the sources that a query meets
  };

  bool float_is_likely() const { return sources_.tolerance >= 1e-5; }

  /// Float is twice as fast, so it pays if fewer than half the queries must be summed again.
  Probe try_some(const Request& request, const VectorXi& places) const {
    constexpr Index picks = 12;
    if (places.size() < 32 * picks || !sources_.kernel.is_gaussian()) return {float_is_likely(), 0};
    std::array<int, picks> some{};
    for (Index i = 0; i < picks; ++i)
      some[to_size(i)] = places[stratified(i, picks, places.size())];
    Walker walker(sources_, tree_, request, picks);
    const Queries queries = walker.list(walker.open(some));
    const bool tries_float = sources_.tolerance >= 1e-7;
    walker.sum(queries, tries_float);
    const Queries doubtful =
        Walker::select(queries, [&](Query& q) { return !walker.budget().vouches_for(q); });
    return {tries_float && std::ssize(doubtful) <= picks / 4,
            static_cast<double>(walker.pairs()) / static_cast<double>(picks * sources_.size())};
  }

  /// The symmetric pass saves a third of the arithmetic, but tests every source against every tile.
  bool symmetry_pays(const Request& request, Index count, const Probe& probe) const {
    if (request.own != Own::included || count != sources_.size() ||
        probe.share <= (sources_.divide > 0 ? 0.25 : 0.5) ||
        !SymmetricPass::suits(sources_.sample, probe.in_float))
      return false;
    const std::vector<const Node*> leaves = tree_.leaves();
    return std::all_of(leaves.begin(), leaves.end(), [&](const Node* leaf) {
      return leaf->size <= Tile::capacity(sources_.dimension());
    });
  }

  /// Neighbours in space become neighbours in the list, and so share their tiles.
  VectorXi sorted_by_leaf(const Points& points, const VectorXi& rows, const Job& job) const {
    const Index grain = Tile::capacity(points.cols()) / 8;
    VectorXi keys(rows.size());
    job.part(0, 0).for_each_run(rows.size(), 1024, [&](Index first, Index count) {
      const MatrixXd z = sources_.whitened(points, rows.segment(first, count));
      for (Index i = 0; i < count; ++i) {
        keys[first + i] = static_cast<int>(tree_.leaf_of(&z(i, 0), count).begin / grain);
      }
    });
    VectorXi sorted = sort_by_key(keys, sources_.size() / grain + 1).rows;
    for (int& place : sorted) place = rows[place];
    return sorted;
  }

  const Sources& sources_;
  Tree tree_;
};

}  // namespace sdkde::detail
