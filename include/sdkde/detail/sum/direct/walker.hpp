#pragma once

#include "tile_summer.hpp"
#include "tree.hpp"

namespace sdkde::detail {

/// One thread's means of taking queries through the tree, past every node that cannot matter.
class Walker {
 public:
  Walker(const Sources& sources, const Tree& tree, const Request& request, Index most_queries)
      : sources_(sources),
        tree_(tree),
        request_(request),
        budget_(sources, request),
        summer_(sources, request, budget_, most_queries, arena_) {}

  TileSummer& summer() { return summer_; }
  const ErrorBudget& budget() const { return budget_; }

  /// How many terms have been formed.
  Index pairs() const { return pairs_; }

  /// Fresh queries, which last as long as the walker. `places` are rows of the request or, where
  /// the queries are the sources, positions in the tree's order.
  std::span<Query> open(std::span<const int> places) {
    const Index count = std::ssize(places);
    const Index d = sources_.dimension();
    const std::size_t gradient_size = wants_gradient(request_.goal) ? to_size(d) : 0;
    const std::span<Query> queries = arena_.take<Query>(count);
    const Index padded = round_up(d, 4);
    const std::span<double> storage = arena_.take<double>(count * (padded + d));
    Eigen::Map<MatrixXd> z(storage.data() + count * padded, count, d);  // later the gradients
    for (Index i = 0; i < count; ++i) {
      const int place = places[to_size(i)];
      Query& query = queries[to_size(i)];
      request_.own == Own::unrelated ? stand_apart(query, place) : stand_at(query, place);
      z.row(i) = request_.points.row(query.row);
    }
    sources_.whiten(z);
    for (Index i = 0; i < count; ++i) {
      Query& query = queries[to_size(i)];
      query.z = storage.data() + i * padded;
      query.gradient = storage.subspan(to_size(count * padded + i * d), gradient_size);
      for (Index j = 0; j < padded; ++j) query.z[j] = j < d ? z(i, j) : 0;
    }
    for (Query& query : queries) {
      if (request_.own == Own::unrelated) find_home(query);
      restart(query);
    }
    return queries;
  }

  Queries list(std::span<Query> queries) {
    const Queries listed = arena_.take<Query*>(std::ssize(queries));
    for (std::size_t i = 0; i < queries.size(); ++i) listed[i] = &queries[i];
    return listed;
  }

  /// Sums everything that matters to the queries, and reorders them.
  void sum(Queries queries, bool in_float) {
    summer_.allow_float(in_float);
    if (sources_.divide > 0) {
      const Queries first = select(queries, [&](Query& q) { return q.row < sources_.divide; });
      visit(tree_.root().child(true), first);
      return visit(tree_.root().child(false), queries.subspan(first.size()));
    }
    // Home first: it sets a cutoff that prunes from the root down.
    for (auto first = queries.begin(); first != queries.end();) {
      const Tile* home = (*first)->home;
      const auto last =
          std::find_if(first, queries.end(), [&](Query* q) { return q->home != home; });
      if (home) add(*home, {first, last});
      first = last;
    }
    visit(tree_.root(), queries);
  }

  /// Sums again, in double, the queries that float has left in doubt. Returns how many.
  Index settle(Queries queries) {
    const Queries doubtful = select(queries, [&](Query& q) { return !budget_.vouches_for(q); });
    for (Query* query : doubtful) restart(*query);
    sum(doubtful, false);
    return std::ssize(doubtful);
  }

  double log_sum(const Query& query) const {
    return query.log_unit + std::log(query.sum) - budget_.log_count();
  }

  void write(std::span<const Query> queries, Sums& sums) const {
    for (const Query& query : queries) {
      if (sums.log_sum.size() > 0) sums.log_sum[query.row] = log_sum(query);
      for (Index j = 0; j < std::ssize(query.gradient); ++j) {
        sums.gradient(query.row, j) = query.sum > 0 ? query.gradient[to_size(j)] / query.sum : 0;
      }
    }
  }

  /// Moves the queries that pass to the front, in order, and returns them.
  template <std::predicate<Query&> Test>
  static Queries select(Queries queries, const Test& passes) {
    std::size_t count = 0;
    for (Query*& query : queries) {
      const bool passed = passes(*query);
      std::swap(query, queries[passed ? count : to_size(&query - queries.data())]);
      count += passed ? 1 : 0;
    }
    return queries.first(count);
  }

  /// Whether a term from inside the node could reach the cutoff.
  bool reaches(const Node& node, const Query& query, double cutoff) const {
    return sources_.kernel.log_bound(node.bounds.gap2(query.z)) > cutoff;
  }

 private:
  static void stand_apart(Query& query, Index row) {
    query.row = row;
    query.own_slot = -1;
    query.own_weight = 0;
  }

  /// Makes it the query of the source at this position.
  void stand_at(Query& query, Index position) const {
    const Node& leaf = tree_.leaf_at(position);
    query.row = leaf.rows[position - leaf.begin];
    query.home = &tree_.tile(leaf);
    query.own_slot = query.home->coincident() ? 0 : position - leaf.begin;
    query.own_weight = Tile::relative_weight(sources_.sample, query.row);
  }

  void find_home(Query& query) const {
    const Node& leaf = tree_.leaf_of(query.z);
    query.home = reaches(leaf, query, request_.log_floor) ? &tree_.tile(leaf) : nullptr;
  }

  /// A source's own term is entered here, free of rounding.
  void restart(Query& query) const {
    const bool counts_itself = request_.own == Own::included && query.own_weight > 0;
    query.log_unit = counts_itself ? std::log(query.own_weight) : -infinity;
    query.sum = counts_itself ? 1 : 0;
    query.doubt = 0;
    query.cutoff = request_.log_floor;
    std::fill(query.gradient.begin(), query.gradient.end(), 0.0);
    budget_.raise_cutoff(query);
    // It belongs to the other side, and only sets the cutoff.
    if (sources_.divide > 0) query.sum = 0;
  }

  void visit(const Node& node, Queries queries) {
    // Above three dimensions, testing the last few inner nodes costs more than it saves.
    if (!node.children || sources_.dimension() <= 3 ||
        node.size > 4 * Tile::capacity(sources_.dimension())) {
      queries = select(queries, [&](Query& q) { return reaches(node, q, q.cutoff); });
    }
    if (queries.empty()) return;
    if (node.bucket >= 0) {
      visit(tree_.open(node), queries);
    } else if (node.children) {
      const bool nearer = queries[0]->z[node.cut.axis] > node.cut.pivot;
      visit(node.child(nearer), queries);
      visit(node.child(!nearer), queries);
    } else {
      const Tile& tile = tree_.tile(node);
      add(tile, select(queries, [&](Query& q) { return q.home != &tile; }));
    }
  }

  void add(const Tile& tile, Queries queries) {
    pairs_ += tile.size() * std::ssize(queries);
    summer_.add(tile, queries);
  }

  const Sources& sources_;
  const Tree& tree_;
  const Request& request_;
  ErrorBudget budget_;
  Arena arena_;
  TileSummer summer_;
  Index pairs_ = 0;
};

}  // namespace sdkde::detail
