#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "../costs.hpp"
#include "pruning.hpp"
#include "walker.hpp"

namespace sdkde::detail {

/// Sums term by term, tile by tile, skipping what the tolerance allows. It is exact: it answers
/// every row that is still open, and leaves self terms out itself.
template <class Summer>
class DirectEngine final : public Engine {
 public:
  explicit DirectEngine(const Sources& sources) : sources_(sources) {}

  bool applies(const Request& /*request*/) const override { return true; }

  double cost(const Request& request) const override {
    const Costs costs(sources_, request.goal);
    const double m = real(request.points.rows());
    if (sources_.dimension() <= Crowding::most_dimensions)
      return costs.direct(m, crowding_.get([&] { return Crowding(sources_); }).neighbours);
    const Pruning& pruning = pruning_.get([&] { return Pruning(sources_); });
    return costs.pruned(
        m, request.self == SelfTerm::included ? pruning.with_self : pruning.without_self);
  }

  /// The open rows of a request, and what a trial of a few of them showed.
  struct Prepared {
    const Tree& tree;
    VectorXi positions;  ///< see `Tree::positions`
    VectorXi rows;       ///< leaf by leaf
    bool in_float;
    double share = 0;  ///< of the sources that a query meets
  };

  Prepared prepare(const Request& request, const Job& job, const Sums& sums) const {
    const Tree& tree = this->tree(job);
    const Job setup = job.part(1, 1);
    const VectorXi rows = open_rows(sums);
    VectorXi positions =
        request.self == SelfTerm::none ? VectorXi() : tree.positions(request, rows, setup);
    VectorXi sorted = sorted_by_leaf(tree, request, positions, rows, setup);
    Prepared prepared{tree, std::move(positions), std::move(sorted), float_is_likely()};
    if constexpr (Summer::is_gaussian) try_some(request, prepared);
    return prepared;
  }

  void evaluate(const Request& request, const Job& job, Sums& sums) const override {
    const Prepared prepared = prepare(request, job.part(0, 0.02), sums);
    const RowList rows = prepared.rows;
    // Enough queries to share each tile, and enough tasks to share among the threads.
    const Index step = std::clamp<Index>(round_up(rows.size() / (4 * job.threads()), 24), 24, 192);
    job.part(0.02, 1).for_each_run(rows.size(), step, [&](Index first, Index count) {
      Walker<Summer> walker(sources_, prepared.tree, request, prepared.positions, count);
      const Queries queries = walker.list(walker.open(rows.segment(first, count)));
      walker.sum(queries, prepared.in_float);
      walker.settle(queries);
      for (const Query* query : queries) walker.budget().write(*query, sums);
    });
  }

  bool prepare_for_points(const Job& job) const override {
    const Tree& tree = this->tree(job);
    job.for_each_run(sources_.size(), 8192, [&](Index first, Index count) {
      for (Index position = first; position < first + count;) {
        const Node& leaf = tree.leaf_at(position);
        const Tile& tile = tree.tile(leaf);
        if (float_is_likely()) tile.terms<float>();
        position = leaf.begin + leaf.size;
      }
    });
    return true;
  }

  std::optional<double> log_sum_at(Points point, double log_floor) const override {
    const Request request{.points = point, .log_floors = {&log_floor, 1}};
    Walker<Summer> walker(sources_, tree(Job()), request, {}, 1);
    const int row = 0;
    Query* query = walker.open({&row, 1}).data();
    walker.sum({&query, 1}, float_is_likely());
    walker.settle({&query, 1});
    return walker.budget().log_sum(*query);
  }

 private:
  const Tree& tree(const Job& job) const {
    return tree_.get([&] { return Tree(sources_, job); });
  }

  bool float_is_likely() const { return Summer::is_gaussian && sources_.tolerance >= 1e-5; }

  static VectorXi open_rows(const Sums& sums) {
    std::vector<int> open;
    const auto begin = sums.answered.begin();
    const auto end = sums.answered.end();
    for (auto at = begin; (at = std::find(at, end, 0)) != end; ++at)
      open.push_back(static_cast<int>(at - begin));
    return to_rows(open);
  }

  /// Float is twice as fast, so it pays if few queries must be summed again in double.
  void try_some(const Request& request, Prepared& prepared) const {
    constexpr Index picks = 12;
    const RowList rows = prepared.rows;
    if (rows.size() < 32 * picks) return;
    std::array<int, picks> some{};
    for (Index i = 0; i < picks; ++i) some[to_size(i)] = rows[stratified(i, picks, rows.size())];
    Walker<Summer> walker(sources_, prepared.tree, request, prepared.positions, picks);
    const Queries queries = walker.list(walker.open(some));
    const bool tries_float = sources_.tolerance >= 1e-7;
    walker.sum(queries, tries_float);
    const Queries doubtful =
        select(queries, [&](Query& q) { return !walker.budget().vouches_for(q); });
    prepared.in_float = tries_float && doubtful.size() <= picks / 4;
    prepared.share = real(walker.pairs()) / real(picks * sources_.size());
  }

  /// Neighbours in space become neighbours in the list, and so share their tiles.
  VectorXi sorted_by_leaf(const Tree& tree, const Request& request, RowList positions, RowList rows,
                          const Job& job) const {
    const Index grain = Tile::capacity(sources_.dimension()) / 8;
    VectorXi keys(rows.size());
    job.for_each_run(rows.size(), 1024, [&](Index first, Index count) {
      MatrixXd z;
      for (Index i = 0; i < count; ++i) {
        const Index source = request.own_source(rows[first + i]);
        if (source < 0 && z.size() == 0)
          z = sources_.whitened(request.points, rows.segment(first, count));
        const Node& leaf =
            source < 0 ? tree.leaf_of(&z(i, 0), count) : tree.leaf_at(positions[source]);
        keys[first + i] = static_cast<int>(leaf.begin / grain);
      }
    });
    VectorXi sorted = sort_by_key(keys, sources_.size() / grain + 1).rows;
    for (int& place : Span<int>(sorted)) place = rows[place];
    return sorted;
  }

  const Sources& sources_;
  Lazy<Tree> tree_;
  Lazy<Crowding> crowding_;
  Lazy<Pruning> pruning_;
};

}  // namespace sdkde::detail
