// The stage that turns a sample into independent rows without ties, from which choices are made.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "../statistics/moments.hpp"
#include "chains.hpp"
#include "jitter.hpp"
#include "repeats.hpp"
#include "whitening.hpp"

namespace sdkde::detail {

struct Cleaned {
  Jittered jittered;      ///< every row, with its ties spread out
  Sample sample;          ///< to choose from: copies are merged, and a chain has its effective size
  VectorXi rows;          ///< where those stand among all the rows; empty if they are all the rows
  VectorXi originals;     ///< for each row, the one that stands for it; empty if none was merged
  double chain_time = 1;  ///< successive rows that are worth one
  double copies = 1;      ///< the factor by which merging has cut the effective size

  /// Whether there are enough rows to improve on a rule of thumb.
  bool is_enough() const { return sample.effective_size() >= tuning::least_effective_size; }
};

/// Throws unless the sample has a density. A subsample that has one settles it quickly.
SDKDE_ON_DEMAND void require_density(const Sample& sample, const FitContext& context) {
  const FitContext quiet = context.for_trials();
  const Sample few = thin(sample, std::max<Index>(4096, 4 * sample.dimension()));
  try {
    const Moments moments(few, quiet);
  } catch (const InvalidInput&) {
    const Moments moments(sample, quiet);
  }
}

/// Merges copies. Above two dimensions that would be slow on all the rows, and no choice uses them
/// all, so a subsample goes on.
SDKDE_ON_DEMAND void merge_copies(Cleaned& cleaned, const Job& job) {
  const Sample& all = cleaned.jittered.sample;
  const Index d = all.dimension();
  const VectorXd scales = whitening_of(all).shape.widths();
  // In 1-D, exact copies that are not repeats are the chance ties of fine rounding.
  const double radius = copy_radius(all, scales, d > 1 || cleaned.jittered.has_repeats, job);
  if (radius < 0) return;
  const Thinned few = thinned(all, d <= 2 ? all.size() : std::max<Index>(32768, 32 * d));
  const VectorXi originals = originals_of(few.sample, scales, radius);
  Thinned distinct = merged(few.sample, originals);
  cleaned.copies = few.sample.effective_size() / distinct.sample.effective_size();
  cleaned.sample = distinct.sample;
  for (int& row : Span<int>(distinct.rows)) row = few.rows[row];
  cleaned.rows = std::move(distinct.rows);
  cleaned.originals = all_rows(all.size());
  for (Index i = 0; i < originals.size(); ++i)
    cleaned.originals[few.rows[i]] = few.rows[originals[i]];
}

SDKDE_ON_DEMAND Cleaned cleaned(const Sample& sample, double point_mass_width,
                                const FitContext& context) {
  require_density(sample, context);
  Cleaned result{jittered(sample, point_mass_width), sample, {}, {}};
  result.sample = result.jittered.sample;
  if (!result.is_enough() || sample.is_size_stated()) return result;
  result.chain_time = rows_per_independent_row(sample);
  if (result.chain_time > tuning::least_chain_time) {
    result.sample = result.sample.with_effective_size(
        std::max(sample.effective_size() / result.chain_time, tuning::least_effective_size));
  } else {
    result.chain_time = 1;
    merge_copies(result, context.options().job("cleaning").silent());
  }
  return result;
}

/// Reports the dependence that was found among the rows.
SDKDE_ON_DEMAND void note_dependence(const Cleaned& cleaned, const FitContext& context) {
  const Index size = std::lround(cleaned.sample.effective_size());
  if (cleaned.copies > 1.05)
    context.note(Diagnostic::Kind::repeated_rows,
                 text({"rows repeat, exactly or nearly, so the sample counts as ", size,
                       " independent ones"}));
  if (cleaned.chain_time > 1) {
    context.note(Diagnostic::Kind::autocorrelated,
                 text({"successive rows are correlated, so the sample counts as ", size,
                       " independent ones; if they are not a chain or a series, shuffle them"}));
  }
}

/// For a sample with too few rows: Scott's factor times each column's robust deviation.
SDKDE_ON_DEMAND Bandwidth rule_of_thumb(const Sample& sample, const FitContext& context) {
  const Moments moments(sample, context);
  const double n = std::min(sample.effective_size(), tuning::least_effective_size);
  context.note(Diagnostic::Kind::rule_of_thumb,
               "too few distinct rows to choose from, so the bandwidth is a rule of thumb");
  return Bandwidth::diagonal(moments.robust_deviation())
      .scaled(std::pow(n, -1 / (real(sample.dimension()) + 4)));
}

/// For kernels on the rows as they came: the bandwidth, widened where it would show the rounding as
/// ripples. At 0.55 steps they are half a percent high.
SDKDE_ON_DEMAND Bandwidth above_rounding(const Bandwidth& bandwidth, const Cleaned& cleaned,
                                         const FitContext& context) {
  note_dependence(cleaned, context);
  const VectorXd& steps = cleaned.jittered.steps;
  if (largest(steps) == 0) return bandwidth;
  const VectorXd widths = bandwidth.widths();
  const VectorXd narrowest = bandwidth.conditional_widths();
  MatrixXd matrix = bandwidth.correlations();
  for (Index j = 0; j < steps.size(); ++j) {
    const double lack = square(0.55 * steps[j] / widths[j]) - square(narrowest[j] / widths[j]);
    if (lack <= 0) continue;
    matrix(j, j) += lack;
    context.note(Diagnostic::Kind::rounded_values,
                 text({"column ", j, " comes in steps of ", steps[j],
                       ", so its bandwidth is held above half a step"}),
                 j);
  }
  return Bandwidth::full(std::move(matrix)).stretched(widths);
}

}  // namespace sdkde::detail
