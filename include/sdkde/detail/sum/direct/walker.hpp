#pragma once

#include "tile_summer.hpp"
#include "tree.hpp"

namespace sdkde::detail {

/// One thread's means of taking queries through the tree, past every node that cannot matter.
template <class Summer>
class Walker {
 public:
  /// `positions` gives the place of each query's own source in the tree's order.
  Walker(const Sources& sources, const Tree& tree, const Request& request, RowList positions,
         Index most_queries)
      : sources_(sources),
        tree_(tree),
        request_(request),
        positions_(positions),
        budget_(sources, request),
        summer_(sources, request, budget_, most_queries, arena_) {}

  Summer& summer() { return summer_; }
  const ErrorBudget& budget() const { return budget_; }

  /// How many terms have been formed.
  Index pairs() const { return pairs_; }

  /// Fresh queries for these rows of the request, which last as long as the walker.
  Span<Query> open(RowList rows) {
    const Index count = rows.size();
    const Index d = sources_.dimension();
    const Index padded = padded_dimension(d);
    const Span<Query> queries = arena_.take<Query>(count);
    const Span<double> storage = arena_.take<double>(count * (padded + d));
    const Rows z(&storage[count * padded], count, d, count);  // later the gradients
    for (Index j = 0; j < d; ++j) {
      for (Index i = 0; i < count; ++i) z(i, j) = request_.points(rows[i], j);
    }
    sources_.whiten(z);
    for (Index i = 0; i < count; ++i) {
      Query& query = queries[i];
      query.row = rows[i];
      query.z = &storage[i * padded];
      query.gradient =
          storage.segment(count * padded + i * d, wants_gradient(request_.goal) ? d : 0);
      for (Index j = 0; j < padded; ++j) query.z[j] = j < d ? z(i, j) : 0;
    }
    for (Query& query : queries) {
      find_home(query);
      budget_.restart(query, request_);
    }
    return queries;
  }

  Queries list(Span<Query> queries) {
    const Queries listed = arena_.take<Query*>(queries.size());
    for (Index i = 0; i < queries.size(); ++i) listed[i] = &queries[i];
    return listed;
  }

  /// Sums everything that matters to the queries, and reorders them.
  void sum(Queries queries, bool in_float) {
    summer_.allow_float(in_float);
    // Home first: it sets a cutoff that prunes from the root down.
    for (auto first = queries.begin(); first != queries.end();) {
      const Tile* home = (*first)->home;
      const auto last =
          std::find_if(first, queries.end(), [&](Query* q) { return q->home != home; });
      if (home) add(*home, {first, last - first});
      first = last;
    }
    visit(tree_.root(), queries);
  }

  /// Sums again, in double, the queries that float has left in doubt. Returns how many.
  Index settle(Queries queries) {
    const Queries doubtful = select(queries, [&](Query& q) { return !budget_.vouches_for(q); });
    for (Query* query : doubtful) budget_.restart(*query, request_);
    sum(doubtful, false);
    return doubtful.size();
  }

  /// Whether a term from inside the node could reach the cutoff.
  bool reaches(const Node& node, const Query& query, double cutoff) const {
    return sources_.kernel.log_bound(node.bounds.gap2(query.z)) > cutoff;
  }

 private:
  /// Home is the tile of the query's own source, or else the one in whose cell it lies.
  void find_home(Query& query) const {
    query.own_slot = -1;
    query.own_weight = 0;
    if (const Index source = request_.own_source(query.row); source >= 0) {
      const Node& leaf = tree_.leaf_at(positions_[source]);
      query.home = &tree_.tile(leaf);
      query.own_slot = query.home->coincident() ? 0 : positions_[source] - leaf.begin;
      query.own_weight = Tile::relative_weight(sources_.sample, source);
    } else {
      const Node& leaf = tree_.leaf_of(query.z);
      query.home =
          reaches(leaf, query, request_.log_floor(query.row)) ? &tree_.tile(leaf) : nullptr;
    }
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
    pairs_ += tile.size() * queries.size();
    summer_.add(tile, queries);
  }

  const Sources& sources_;
  const Tree& tree_;
  const Request& request_;
  RowList positions_;
  ErrorBudget budget_;
  Arena arena_;
  Summer summer_;
  Index pairs_ = 0;
};

}  // namespace sdkde::detail
