#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "../../core/simd/products.hpp"
#include "query.hpp"

namespace sdkde::detail {

/// Adds a tile's Gaussian terms to a batch of queries. With q and s relative to the tile's origin,
///
///     log term = (q, 1) · (s, log w − |s|²/2) − |q|²/2,
///
/// so the exponents are one matrix product and the first moments another. The block of terms
/// between them stays in the first-level cache.
template <std::floating_point T>
class GaussianTile {
 public:
  static constexpr Index batch = 24;

  GaussianTile(const Sources& sources, const ErrorBudget& budget, Index most_queries, Arena& arena)
      : budget_(budget),
        arena_(arena),
        isa_(sources.isa),
        d_(sources.dimension()),
        growth_(1.5 + 0.5 * std::sqrt(static_cast<double>(d_))) {
    const Index rows = std::min(batch, most_queries);
    block_ = arena.take<T>(rows * Tile::stride_for(Tile::capacity(d_))).data();
    offsets_ = arena.take<T>(rows * (d_ + 1) + 4).data();
    moments_ = arena.take<T>(rows * d_).data();
    tops_ = arena.take<T>(2 * rows).data();
    sums_ = tops_ + rows;
  }

  /// The relative error of a term, for a query at this distance from the tile's origin. Partial
  /// sums reach |q| |s|, and their roundings add up as a random walk; this is 3 of its deviations.
  double error(const Tile& tile, double distance) const {
    const double size = tile.radius() * std::max(distance, tile.radius() / 2);
    return std::numeric_limits<T>::epsilon() / 2 * (growth_ * (size + tile.log_weight_size()) + 6);
  }

  void add(const Tile& tile, Queries queries) {
    for (Index i = 0; i < queries.size(); i += batch) {
      const Queries some = queries.segment(i, std::min(batch, queries.size() - i));
      exponents(tile, some);
      add_rows(tile, drop_negligible(tile, some, infinity));
    }
  }

  /// Also adds the queries' own terms to `members`, the tile's sources in its order. The kernel is
  /// symmetric, so each exponent serves twice. With a gradient, every sum must hold its self term.
  void add_mutually(const Tile& tile, Queries queries, Span<Query> members, double members_cutoff) {
    if (!reflected_)
      reflected_ = arena_.take<T>((d_ + 1) * Tile::stride_for(Tile::capacity(d_))).data();
    const bool has_gradient = !members[0].gradient.empty();
    double worst = -1;  // of the terms' errors, once there is something to collect
    for (Index i = 0; i < queries.size(); i += batch) {
      const Queries some = queries.segment(i, std::min(batch, queries.size() - i));
      exponents(tile, some);
      const Index rows = drop_negligible(tile, some, members_cutoff);
      if (rows == 0) continue;
      if (!has_gradient) sum_columns(tile, rows, worst >= 0);
      add_rows(tile, rows);
      if (has_gradient) reflect(tile, rows, worst >= 0);
      for (Index r = 0; r < rows; ++r) worst = std::max(worst, term_error(*kept_[to_size(r)]));
    }
    if (worst >= 0) collect(tile, members, worst);
  }

 private:
  /// Exponentiates the rows that were kept, and adds each to its query.
  void add_rows(const Tile& tile, Index rows) {
    if (rows == 0) return;
    const Index stride = tile.stride();
    exponentiate_rows<T>(isa_, budget_.tolerance(),
                         {block_, tops_, sums_, stride, rows, tile.size()});
    if (!kept_[0]->gradient.empty()) {
      dispatch(isa_,
               DotProducts<T>{block_, tile.terms<T>(), moments_, stride, rows, d_, tile.size()});
    }
    for (Index r = 0; r < rows; ++r) {
      Query& query = *kept_[to_size(r)];
      const double factor = query.admit(tops_[r] - query.distance2 / 2);
      const double sum = factor * sums_[r];
      query.sum += sum;
      query.variance += square(sum * term_error(query));
      const T* moment = moments_ + r * d_;
      const T* offset = offsets_ + r * (d_ + 1);
      for (double& component : query.gradient) component += factor * *moment++ - sum * *offset++;
      budget_.raise_cutoff(query);
    }
  }

  void exponents(const Tile& tile, Queries queries) {
    const Index rows = queries.size();
    for (Index r = 0; r < rows; ++r) {
      const double* z = queries[r]->z;
      const double* origin = tile.origin().data();
      T* to = offsets_ + r * (d_ + 1);
      for (Index j = 0; j < d_; j += 4) {  // what overruns this row is overwritten
        SDKDE_UNROLL
        for (Index k = j; k < j + 4; ++k) to[k] = static_cast<T>(z[k] - origin[k]);
      }
      offsets_[r * (d_ + 1) + d_] = 1;
    }
    dispatch(isa_, Product<T>{offsets_, d_ + 1, 1, tile.terms<T>(), block_, tile.stride(), rows,
                              d_ + 1, tile.size()});
    for (Index r = 0; r < rows; ++r) {
      const Query& query = *queries[r];
      if (query.owns_term_of(tile))
        block_[r * tile.stride() + query.own_slot] = static_cast<T>(Tile::absent);
    }
    dispatch(isa_, RowMaxima<T>{block_, tops_, tile.stride(), rows, tile.size()});
  }

  /// In high dimensions boxes prune little, but most rows still prove negligible here. It moves the
  /// others to the top of the block, and counts them.
  Index drop_negligible(const Tile& tile, Queries queries, double members_cutoff) {
    Index kept = 0;
    for (Index r = 0; r < queries.size(); ++r) {
      Query* query = queries[r];
      const double top = tops_[r] - query->distance2 / 2;
      if (tops_[r] < Tile::absent / 2 || top < std::min(query->cutoff, members_cutoff)) continue;
      if (kept < r) {
        std::copy_n(block_ + r * tile.stride(), tile.stride(), block_ + kept * tile.stride());
        std::copy_n(offsets_ + r * (d_ + 1), d_ + 1, offsets_ + kept * (d_ + 1));
        tops_[kept] = tops_[r];
      }
      kept_[to_size(kept++)] = query;
    }
    return kept;
  }

  /// For each source s, adds Σ over the queries of w_q w_s k · (q, 1).
  void reflect(const Tile& tile, Index rows, bool accumulate) {
    for (Index r = 0; r < rows; ++r) {
      const Query& query = *kept_[to_size(r)];
      const double unit = query.own_weight * std::exp(tops_[r] - query.distance2 / 2);
      for (T& offset : Span<T>(offsets_ + r * (d_ + 1), d_ + 1)) offset *= static_cast<T>(unit);
    }
    dispatch(isa_, Product<T>{offsets_, 1, d_ + 1, block_, reflected_, tile.stride(), d_ + 1, rows,
                              tile.size(), accumulate});
  }

  /// For each source s, adds Σ over the queries of w_q w_s k. Without a self term that can be of
  /// any size, so the first row of `reflected_` holds the logarithm of each sum's unit.
  void sum_columns(const Tile& tile, Index rows, bool accumulate) {
    T* const sums = reflected_ + d_ * tile.stride();
    if (!accumulate) {
      std::fill_n(reflected_, tile.stride(), static_cast<T>(2 * Tile::absent));
      std::fill_n(sums, tile.stride(), T{0});
    }
    std::array<T, batch> shifts;
    for (std::size_t r = 0; r < to_size(rows); ++r)
      shifts[r] = static_cast<T>(std::log(kept_[r]->own_weight) - kept_[r]->distance2 / 2);
    dispatch<32>(isa_, ColumnExponentials<T>{block_, shifts.data(), reflected_, sums, tile.stride(),
                                             rows, tile.size()});
  }

  void collect(const Tile& tile, Span<Query> members, double relative_error) const {
    const Index stride = tile.stride();
    for (Index slot = 0; slot < tile.size(); ++slot) {
      Query& member = members[slot];
      const double factor =
          member.admit(member.gradient.empty() ? reflected_[slot] : 0) / member.own_weight;
      const double sum = factor * reflected_[d_ * stride + slot];
      member.sum += sum;
      member.variance += square(sum * relative_error);
      const T* moment = reflected_ + slot;
      const T* offset = tile.terms<T>() + slot;
      for (Index j = 0; j < member.gradient.size(); ++j) {
        member.gradient[j] += factor * moment[j * stride] - sum * offset[j * stride];
      }
    }
  }

  /// Double is checked before it is used, and float after.
  static double term_error(const Query& query) { return sizeof(T) == 4 ? query.float_error : 0; }

  const ErrorBudget& budget_;
  Arena& arena_;
  Isa isa_;
  Index d_;
  double growth_;
  T* block_;                // batch × tile: exponents, then terms
  T* offsets_;              // batch × (d + 1): (q, 1)
  T* moments_;              // batch × d
  T* reflected_ = nullptr;  // (d + 1) × tile
  T* tops_;                 // batch: each row's largest exponent
  T* sums_;                 // batch
  std::array<Query*, batch> kept_;
};

}  // namespace sdkde::detail
