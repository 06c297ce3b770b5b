// The sum at the sources themselves, where each pair of tiles is met once and serves both.
#pragma once

#include "walker.hpp"

namespace sdkde::detail {

template <class Summer>
class SymmetricPass {
 public:
  SymmetricPass(const Sources& sources, const Tree& tree, const Request& request, RowList positions,
                bool in_float)
      : sources_(sources),
        tree_(tree),
        request_(request),
        positions_(positions),
        in_float_(in_float),
        weight_ratio_(weight_ratio(sources.sample)) {
    for (Index position = 0; position < sources.size(); position += members_.back().leaf->size)
      members_.push_back({&tree.leaf_at(position)});
  }

  /// A term of a light source may be clamped up to e⁻⁵⁰ of a heavy one's in float, so the weights
  /// must not differ too much.
  bool is_safe() const {
    for (const Members& members : members_) {
      if (members.leaf->size > capacity()) return false;
    }
    return weight_ratio_ <= (in_float_ ? 1e4 : 1e100);
  }

  /// Leaves are dealt into teams, which meet in a round-robin tournament. No two matches of a
  /// round share a leaf, so there are no locks and the order of every sum is fixed.
  void run(const Job& job, Sums& sums) {
    const Index leaves = std::ssize(members_);
    teams_ = std::min(round_up(leaves, 2), std::max(16 * job.threads(), leaves / 16 * 2));
    std::vector<std::unique_ptr<Walker<Summer>>> walkers(to_size(teams_));  // they hold the queries
    for (auto& walker : walkers)
      walker = std::make_unique<Walker<Summer>>(sources_, tree_, request_, positions_, capacity());

    const Job rounds = job.part(0, 0.99);
    rounds.step(0, teams_).for_each(teams_,
                                    [&](Index team) { warm_up(*walkers[to_size(team)], team); });
    const Index circle = teams_ - 1;
    for (Index round = 0; round < circle; ++round) {
      rounds.step(round + 1, teams_).for_each(teams_ / 2, [&](Index match) {
        play((round + match) % circle, match == 0 ? circle : (round + circle - match) % circle);
      });
    }
    job.part(0.99, 1).for_each(teams_, [&](Index team) {
      Walker<Summer>& walker = *walkers[to_size(team)];
      for (Index leaf = team; leaf < leaves; leaf += teams_) {
        walker.settle(members_[to_size(leaf)].listed);
        walker.write(members_[to_size(leaf)].queries, sums);
      }
    });
  }

 private:
  struct Members {
    const Node* leaf;
    Span<Query> queries{};  // in the tile's order
    Queries listed{};
    double cutoff =
        infinity;  // below which another tile's term, in its own sums, matters to none of these
  };

  static double weight_ratio(const Sample& sample) {
    if (!sample.weighted()) return 1;
    return largest(sample.unequal_weights()) / smallest(sample.unequal_weights());
  }

  Index capacity() const { return Tile::capacity(sources_.dimension()); }

  /// Each of the team's leaves meets itself, and then its team-mates.
  void warm_up(Walker<Summer>& walker, Index team) {
    const double log_weight_ratio = std::log(weight_ratio_);
    walker.summer().allow_float(in_float_);
    for (Index leaf = team; leaf < std::ssize(members_); leaf += teams_) {
      Members& members = members_[to_size(leaf)];
      members.queries = walker.open({members.leaf->rows, members.leaf->size});
      members.listed = walker.list(members.queries);
      walker.summer().add(tree_.tile(*members.leaf), members.listed);

      for (const Query& query : members.queries) {
        members.cutoff = std::min(members.cutoff, query.cutoff - log_weight_ratio);
      }
      for (Index mate = team; mate < leaf; mate += teams_)
        meet(walker, members, members_[to_size(mate)]);
    }
  }

  void play(Index home, Index away) {
    Walker<Summer> walker(sources_, tree_, request_, positions_, capacity());
    walker.summer().allow_float(in_float_);
    for (Index i = home; i < std::ssize(members_); i += teams_) {
      for (Index j = away; j < std::ssize(members_); j += teams_) {
        meet(walker, members_[to_size(i)], members_[to_size(j)]);
      }
    }
  }

  void meet(Walker<Summer>& walker, const Members& hosts, const Members& guests) const {
    const Tile& tile = tree_.tile(*hosts.leaf);
    const Queries near = select(guests.listed, [&](Query& guest) {
      return walker.reaches(*hosts.leaf, guest, std::min(guest.cutoff, hosts.cutoff));
    });
    if (near.empty() || walker.summer().add_mutually(tile, near, hosts.queries, hosts.cutoff))
      return;
    walker.summer().add(tile, near);
    walker.summer().add(tree_.tile(*guests.leaf), hosts.listed);
  }

  const Sources& sources_;
  const Tree& tree_;
  const Request& request_;
  RowList positions_;
  bool in_float_;
  double weight_ratio_;
  Index teams_ = 0;
  std::vector<Members> members_;
};

}  // namespace sdkde::detail
