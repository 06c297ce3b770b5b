#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "../core/rows.hpp"

namespace sdkde::detail {

/// A kernel estimate of the joint probability of some codes, after Aitchison and Aitken (1976):
///
///     P(v) = Σ_c w_c Πⱼ [(1 − λⱼ) 1(vⱼ = cⱼ) + λⱼ qⱼ(vⱼ)].
///
/// With qⱼ the column's own frequencies, smoothing leaves each column's shares as they are. Only
/// the cells c that occur are held, so the cost does not grow with the product of the categories.
SDKDE_ON_DEMAND struct CellTable {
  struct Column {
    Index axis;
    double smoothing;      ///< λ
    VectorXd frequencies;  ///< q
    VectorXd cells;        ///< each cell's code

    double mismatch(Index code) const { return smoothing * frequencies[code]; }
    double match(Index code) const { return 1 - smoothing + mismatch(code); }

    /// Multiplies each cell's term by its factor, over that of a match.
    void weigh(Index code, Span<double> terms) const {
      const double ratio = mismatch(code) / match(code);
      const double wanted = real(code);
      const Values own = cells;
      SDKDE_VECTORISE
      for (Index c = 0; c < terms.size(); ++c) terms[c] *= own[c] == wanted ? 1 : ratio;
    }
  };

  std::vector<Column> columns;
  VectorXd weights;  ///< they sum to 1

  /// `codes` has one for every axis of the estimate. `without` is the weight of a row in this very
  /// cell that is left out.
  double log_probability(Values codes, Span<double> scratch, double without = 0) const {
    std::copy_n(weights.data(), weights.size(), scratch.data());
    double log_match = 0;
    for (const Column& column : columns) {
      const auto code = static_cast<Index>(codes[column.axis]);
      if (code < 0) return -infinity;
      log_match += std::log(column.match(code));
      if (column.smoothing < 1) column.weigh(code, scratch.segment(0, weights.size()));
    }
    const double total = sum(scratch.segment(0, weights.size()));
    return log_match +
           std::log(std::max(total - without, 1e-12 * total) / (1 - std::min(without, 0.5)));
  }

  /// Reweighs the cells given one column's code, and returns the logarithm of its probability.
  double condition(const Column& column, Index code) {
    column.weigh(code, weights);
    const double total = sum(weights);
    scale(weights, 1 / total);
    return std::log(total * column.match(code));
  }

  /// One column's distribution.
  VectorXd probabilities(const Column& column) const {
    VectorXd result = column.frequencies;
    scale(result, column.smoothing);
    for (Index c = 0; c < weights.size(); ++c)
      result[static_cast<Index>(column.cells[c])] += (1 - column.smoothing) * weights[c];
    return result;
  }
};

}  // namespace sdkde::detail
