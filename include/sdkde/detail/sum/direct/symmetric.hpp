// The sum at the sources themselves, where each pair of tiles is met once and serves both.
#pragma once

#include <deque>

#include "walker.hpp"

namespace sdkde::detail {

class SymmetricPass {
 public:
  SymmetricPass(const Sources& sources, const Tree& tree, const Request& request, bool in_float)
      : sources_(sources),
        tree_(tree),
        leaves_(tree.leaves()),
        request_(request),
        in_float_(in_float) {}

  /// A term of a light source may be clamped up to e⁻⁵⁰ of a heavy one's in float, so the weights
  /// must not differ too much.
  static bool suits(const Sample& sample, bool in_float) {
    return weight_ratio(sample) <= (in_float ? 1e4 : 1e100);
  }

  /// Leaves are dealt into teams, which meet in a round-robin tournament. No two matches of a
  /// round share a leaf, so there are no locks and the order of every sum is fixed.
  void run(const Job& job, Sums& sums) {
    const Index leaves = std::ssize(leaves_);
    teams_ = std::min<Index>(round_up(leaves, 2),
                             std::max<Index>(16 * Index{job.threads()}, leaves / 16 * 2));
    members_.resize(to_size(leaves));
    log_weight_ratio_ = std::log(weight_ratio(sources_.sample));
    std::deque<Walker> walkers;  // one for each team, which holds its queries
    for (Index team = 0; team < teams_; ++team)
      walkers.emplace_back(sources_, tree_, request_, capacity());

    const Job rounds = job.part(0, 0.99);
    rounds.step(0, teams_).for_each(teams_,
                                    [&](Index team) { warm_up(walkers[to_size(team)], team); });
    const Index circle = teams_ - 1;
    for (Index round = 0; round < circle; ++round) {
      rounds.step(round + 1, teams_).for_each(teams_ / 2, [&](Index match) {
        play((round + match) % circle, match == 0 ? circle : (round + circle - match) % circle);
      });
    }
    job.part(0.99, 1).for_each(teams_, [&](Index team) {
      Walker& walker = walkers[to_size(team)];
      for (Index leaf = team; leaf < leaves; leaf += teams_) {
        walker.settle(members_[to_size(leaf)].listed);
        walker.write(members_[to_size(leaf)].queries, sums);
      }
    });
  }

 private:
  struct Members {
    const Node* leaf;
    std::span<Query> queries;  // in the tile's order
    Queries listed;
    double cutoff;  // below which another tile's term, in its own sums, matters to none of these
  };

  static double weight_ratio(const Sample& sample) {
    if (!sample.weighted()) return 1;
    const VectorXd weights = sample.weights();
    return weights.maxCoeff() / weights.minCoeff();
  }

  Index capacity() const { return Tile::capacity(sources_.dimension()); }

  /// Each of the team's leaves meets itself, and then its team-mates.
  void warm_up(Walker& walker, Index team) {
    walker.summer().allow_float(in_float_);
    for (Index leaf = team; leaf < std::ssize(members_); leaf += teams_) {
      Members& members = members_[to_size(leaf)];
      members.leaf = leaves_[to_size(leaf)];
      const VectorXi places =
          all_rows(members.leaf->size).array() + static_cast<int>(members.leaf->begin);
      members.queries = walker.open({places.data(), to_size(places.size())});
      members.listed = walker.list(members.queries);
      if (sources_.divide == 0) walker.summer().add(tree_.tile(*members.leaf), members.listed);
      members.cutoff = infinity;
      for (const Query& query : members.queries) {
        members.cutoff = std::min(members.cutoff, query.cutoff - log_weight_ratio_);
      }
      for (Index mate = team; mate < leaf; mate += teams_)
        meet(walker, members, members_[to_size(mate)]);
    }
  }

  void play(Index home, Index away) {
    Walker walker(sources_, tree_, request_, capacity());
    walker.summer().allow_float(in_float_);
    for (Index i = home; i < std::ssize(members_); i += teams_) {
      for (Index j = away; j < std::ssize(members_); j += teams_) {
        meet(walker, members_[to_size(i)], members_[to_size(j)]);
      }
    }
  }

  void meet(Walker& walker, const Members& hosts, const Members& guests) const {
    const Index divide = sources_.divide;
    if (divide > 0 && (hosts.leaf->begin < divide) == (guests.leaf->begin < divide)) return;
    const Tile& tile = tree_.tile(*hosts.leaf);
    const Queries near = Walker::select(guests.listed, [&](Query& guest) {
      return walker.reaches(*hosts.leaf, guest, std::min(guest.cutoff, hosts.cutoff));
    });
    if (near.empty() || walker.summer().add_mutually(tile, near, hosts.queries, hosts.cutoff))
      return;
    walker.summer().add(tile, near);
    walker.summer().add(tree_.tile(*guests.leaf), hosts.listed);
  }

  const Sources& sources_;
  const Tree& tree_;
  std::vector<const Node*> leaves_;
  const Request& request_;
  bool in_float_;
  Index teams_ = 0;
  double log_weight_ratio_ = 0;
  std::vector<Members> members_;
};

}  // namespace sdkde::detail
