#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "../../core/simd/exponential.hpp"
#include "tile.hpp"

namespace sdkde::detail {

/// At most log x and within 0.06 of it: the bits of a double are a piecewise linear logarithm.
inline double log_below(double x) {
  return (static_cast<double>(std::bit_cast<std::int64_t>(x)) * 0x1p-52 - 1023) * std::numbers::ln2;
}

/// One query's running sums, in units of exp(log_unit) so that they neither vanish nor overflow.
struct Query {
  Index row;              // in the request
  double* z;              // whitened, and padded
  Span<double> gradient;  // of the sum; empty unless wanted
  double log_unit;
  double sum;
  double variance;  // that rounding to float has added to `sum`; tiles round independently
  double cutoff;    // terms whose logarithm is below this cannot matter
  const Tile* home;
  Index own_slot;  // of its own term in `home`, which tiles leave out; −1 if there is none
  double own_weight;
  double distance2;    // squared, to the origin of the tile at hand
  double float_error;  // relative, in that tile's terms

  /// The factor that brings terms in units of exp(log_size) to this query's unit.
  double admit(double log_size) {
    if (log_size == log_unit) return 1;
    if (log_size < log_unit) return std::exp(log_size - log_unit);
    const double shrink = std::exp(log_unit - log_size);
    log_unit = log_size;
    sum *= shrink;
    variance *= shrink * shrink;
    for (double& component : gradient) component *= shrink;
    return 1;
  }

  bool owns_term_of(const Tile& tile) const { return own_slot >= 0 && home == &tile; }
};

using Queries = Span<Query*>;

/// Moves the queries that pass to the front, in order, and returns them.
template <std::predicate<Query&> Test>
Queries select(Queries queries, const Test& passes) {
  Index count = 0;
  for (Index i = 0; i < queries.size(); ++i) {
    const bool passed = passes(*queries[i]);
    std::swap(queries[i], queries[passed ? count : i]);
    count += passed ? 1 : 0;
  }
  return queries.segment(0, count);
}

/// How the tolerance is shared out among the direct engine's errors.
class ErrorBudget {
 public:
  ErrorBudget(const Sources& sources, const Request& request)
      : goal_(request.goal),
        tolerance_(sources.tolerance),
        log_count_(std::log(static_cast<double>(sources.size()))),
        log_share_(std::log(tolerance_ / (goal_ == Goal::mean_shift ? 2 : 8) / request.shares)) {}

  double tolerance() const { return tolerance_; }

  /// Empties the query's sums. A source's own term is entered here, free of rounding.
  void restart(Query& query, const Request& request) const {
    const bool counts_itself = request.self == SelfTerm::included && query.own_weight > 0;
    query.log_unit = counts_itself ? std::log(query.own_weight) : -infinity;
    query.sum = counts_itself ? 1 : 0;
    query.variance = 0;
    query.cutoff = request.log_floor(query.row);
    std::fill(query.gradient.begin(), query.gradient.end(), 0.0);
    raise_cutoff(query);
  }

  double log_sum(const Query& query) const {
    return query.log_unit + std::log(query.sum) - log_count_;
  }

  void write(const Query& query, Sums& sums) const {
    sums.answered[to_size(query.row)] = 1;
    if (sums.log_sum.size() > 0) sums.log_sum[query.row] = log_sum(query);
    for (Index j = 0; j < std::min(query.gradient.size(), sums.gradient.cols()); ++j)
      sums.gradient(query.row, j) = query.sum > 0 ? query.gradient[j] / query.sum : 0;
  }

  /// Weights and counts both total n, so dropping every term below the cutoff loses at most twice
  /// the share. S (1 + depth) rises with S, so the sum so far is a safe stand-in for the final one.
  void raise_cutoff(Query& query) const {
    if (query.sum <= 0) return;
    const double log_sum = std::min(0.0, query.log_unit + log_below(query.sum) - log_count_);
    const double allowance = goal_ == Goal::log_sum ? log_below(1 - log_sum) : 0;
    query.cutoff = std::max(query.cutoff, log_share_ + log_sum + allowance);
  }

  /// The relative error that double arithmetic may put in a term at least `gap` away.
  double rounding(double gap) const {
    return std::max(tolerance_ / 4, 3e-13) * (1 + gap * gap / 2);
  }

  /// Whether what was summed in float stayed within the rest of the tolerance. Relative errors of
  /// δ in the terms move their mean by about δ at most.
  bool vouches_for(const Query& query) const {
    if (query.variance == 0) return true;
    const double error = std::sqrt(query.variance) / query.sum + 2 * rough_exp_error;
    if (goal_ == Goal::mean_shift) return error <= 12 * tolerance_;
    const double depth = log_count_ - query.log_unit - std::log(query.sum);
    return error <= 0.7 * tolerance_ * (goal_ == Goal::sum ? 1 : 1 + depth);
  }

 private:
  Goal goal_;
  double tolerance_;
  double log_count_;
  double log_share_;
};

}  // namespace sdkde::detail
