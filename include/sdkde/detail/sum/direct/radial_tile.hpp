#pragma once

#include "../../core/simd/radial.hpp"
#include "query.hpp"

namespace sdkde::detail {

/// Adds a tile's terms to a batch of queries, for the exponential kernel and polynomial ones. It
/// gives no gradient.
class RadialTile {
 public:
  static bool serves(const Sources& sources, Goal goal) {
    return !wants_gradient(goal) &&
           (sources.kernel.decay() > 0 || sources.kernel.polynomial().size > 0);
  }

  RadialTile(const Sources& sources, const ErrorBudget& budget, Index most_queries, Arena& arena)
      : sources_(sources),
        budget_(budget),
        d_(sources.dimension()),
        profile_(sources.kernel.polynomial()) {
    const Index rows = std::min(batch, most_queries);
    block_ = arena.take<double>(rows * Tile::stride_for(Tile::capacity(d_))).data();
    offsets_ = arena.take<double>(rows * d_).data();
    tops_ = arena.take<double>(2 * rows).data();
    sums_ = tops_ + rows;
  }

  void add(const Tile& tile, Queries queries) {
    for (Index i = 0; i < queries.size(); i += batch) {
      const Queries some = queries.segment(i, std::min(batch, queries.size() - i));
      measure(tile, some);
      sources_.kernel.is_compact() ? sum_polynomial(tile, some.size())
                                   : sum_exponential(tile, some.size());
      for (Index r = 0; Query * query : some) {
        if (sums_[r] > 0 && tops_[r] > Tile::absent / 2) {
          const double factor = query->admit(tops_[r]);
          query->sum += factor * sums_[r];
          budget_.raise_cutoff(*query);
        }
        ++r;
      }
    }
  }

 private:
  static constexpr Index batch = 12;

  void measure(const Tile& tile, Queries queries) {
    for (double* to = offsets_; const Query* query : queries) {
      for (Index j = 0; j < d_; ++j) *to++ = query->z[j] - tile.origin()[j];
    }
    dispatch<32>(sources_.isa, SquaredDistances{offsets_, tile.terms<double>(), block_,
                                                tile.stride(), queries.size(), d_, tile.size()});
    for (double* row = block_; const Query* query : queries) {
      if (query->owns_term_of(tile)) row[query->own_slot] = square(Tile::absent);
      row += tile.stride();
    }
  }

  const double* weights_of(const Tile& tile) const {
    return tile.terms<double>() + d_ * tile.stride();
  }

  void sum_polynomial(const Tile& tile, Index rows) {
    std::fill_n(tops_, rows, 0.0);
    dispatch<32>(sources_.isa,
                 PolynomialSums{profile_, 1 / square(sources_.kernel.reach()), block_,
                                weights_of(tile), sums_, tile.stride(), rows, tile.size()});
  }

  void sum_exponential(const Tile& tile, Index rows) {
    const Index stride = tile.stride();
    dispatch<32>(sources_.isa, DecayExponents{sources_.kernel.decay(), block_, weights_of(tile),
                                              stride, rows, tile.size()});
    dispatch(sources_.isa, RowMaxima<double>{block_, tops_, stride, rows, tile.size()});
    exponentiate_rows<double>(sources_.isa, budget_.tolerance(),
                              {block_, tops_, sums_, stride, rows, tile.size()});
  }

  const Sources& sources_;
  const ErrorBudget& budget_;
  Index d_;
  EdgeProfile profile_;
  double* block_;    // batch × tile
  double* offsets_;  // batch × d
  double* tops_;     // batch: each row's largest exponent
  double* sums_;     // batch
};

}  // namespace sdkde::detail
