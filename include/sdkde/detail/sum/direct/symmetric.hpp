#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "../../core/round_robin.hpp"
#include "engine.hpp"

namespace sdkde::detail {

/// Gaussian sums at the sources themselves, on the direct engine's tiles. Each pair of tiles is met
/// once and serves both. That tests every source against every tile, so it answers nothing where
/// the tree would prune most of them.
SDKDE_ON_DEMAND class SymmetricEngine final : public Engine {
 public:
  using Direct = DirectEngine<GaussianSummer>;

  SymmetricEngine(const Sources& sources, const Direct& direct)
      : sources_(sources), direct_(direct) {}

  bool applies(const Request& request) const override {
    const bool leaves_one_out = request.self == SelfTerm::left_out && request.own_sources.empty() &&
                                request.points.data() == sources_.sample.points().data() &&
                                request.points.rows() == sources_.size();
    return wants_gradient(request.goal) ? request.self == SelfTerm::included : leaves_one_out;
  }

  bool leaves_out_self_terms() const override { return true; }

  /// It halves the exponents and the exponentials, but not the moments.
  double cost(const Request& request) const override {
    return (wants_gradient(request.goal) ? 0.7 : 0.6) * direct_.cost(request);
  }

  void evaluate(const Request& request, const Job& job, Sums& sums) const override {
    const Direct::Prepared prepared = direct_.prepare(request, job.part(0, 0.02), sums);
    if (prepared.share <= 0.5) return;
    Pass pass(sources_, request, prepared);
    if (pass.is_safe()) pass.run(job.part(0.02, 1), sums);
  }

 private:
  class Pass {
   public:
    Pass(const Sources& sources, const Request& request, const Direct::Prepared& prepared)
        : sources_(sources), request_(request), prepared_(prepared) {
      for (Index position = 0; position < sources.size(); position += members_.back().leaf->size)
        members_.push_back({&prepared.tree.leaf_at(position)});
      if (const Values weights = sources.sample.unequal_weights(); !weights.empty())
        weight_ratio_ = largest(weights) / smallest(weights);
    }

    /// A term of a light source may be clamped up to e⁻⁵⁰ of a heavy one's in float, so the weights
    /// must not differ too much.
    bool is_safe() const {
      for (const Members& members : members_) {
        if (members.leaf->size > capacity()) return false;
      }
      return weight_ratio_ <= (prepared_.in_float ? 1e4 : 1e100);
    }

    void run(const Job& job, Sums& sums) {
      const RoundRobin tournament(std::ssize(members_), job);
      const Index teams = tournament.teams();
      std::vector<std::unique_ptr<Walker<GaussianSummer>>> walkers(to_size(teams));
      for (auto& walker : walkers) {  // they hold the queries
        walker = std::make_unique<Walker<GaussianSummer>>(sources_, prepared_.tree, request_,
                                                          prepared_.positions, capacity());
        walker->summer().allow_float(prepared_.in_float);
      }
      tournament.run(job.part(0, 0.99), [&](Index i, Index j) {
        Walker<GaussianSummer>& walker = *walkers[to_size(i % teams)];
        i == j ? open(walker, members_[to_size(i)])
               : meet(walker, members_[to_size(i)], members_[to_size(j)]);
      });
      job.part(0.99, 1).for_each(teams, [&](Index team) {
        Walker<GaussianSummer>& walker = *walkers[to_size(team)];
        for (Index leaf = team; leaf < std::ssize(members_); leaf += teams) {
          walker.settle(members_[to_size(leaf)].listed);
          for (const Query& query : members_[to_size(leaf)].queries)
            walker.budget().write(query, sums);
        }
      });
    }

   private:
    struct Members {
      const Node* leaf;
      Span<Query> queries{};  // in the tile's order
      Queries listed{};
      /// Below this, a term in another tile's own sums matters to none of these.
      double cutoff = infinity;
    };

    Index capacity() const { return Tile::capacity(sources_.dimension()); }

    /// A leaf meets itself, which gives its queries their first cutoffs.
    void open(Walker<GaussianSummer>& walker, Members& members) const {
      members.queries = walker.open({members.leaf->rows, members.leaf->size});
      members.listed = walker.list(members.queries);
      walker.summer().add(prepared_.tree.tile(*members.leaf), members.listed);
      for (const Query& query : members.queries)
        members.cutoff = std::min(members.cutoff, query.cutoff);
      members.cutoff -= std::log(weight_ratio_);
    }

    void meet(Walker<GaussianSummer>& walker, const Members& hosts, const Members& guests) const {
      const Tile& tile = prepared_.tree.tile(*hosts.leaf);
      const Queries near = select(guests.listed, [&](Query& guest) {
        return walker.reaches(*hosts.leaf, guest, std::min(guest.cutoff, hosts.cutoff));
      });
      if (near.empty() || walker.summer().add_mutually(tile, near, hosts.queries, hosts.cutoff))
        return;
      walker.summer().add(tile, near);
      walker.summer().add(prepared_.tree.tile(*guests.leaf), hosts.listed);
    }

    const Sources& sources_;
    const Request& request_;
    const Direct::Prepared& prepared_;
    double weight_ratio_ = 1;
    std::vector<Members> members_;
  };

  const Sources& sources_;
  const Direct& direct_;
};

}  // namespace sdkde::detail
