// Cross-validation of local estimates: mixtures of growing size, each at several smoothings.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "local_parts.hpp"

namespace sdkde::detail {

/// The part's log-density at some points, with its share.
SDKDE_ON_DEMAND VectorXd log_density(const Part& part, const SummedKernel& kernel,
                                     const Options& options, const Request& request,
                                     const Job& job) {
  VectorXd logs = ImagedSum(part.centres, part.bandwidth, kernel, options)(request, job).log_sum;
  scale(logs, 1, std::log(part.share) + kernel.log_peak() - part.bandwidth.log_volume());
  return logs;
}

/// Deals the rows into folds of equal size. A row's turn comes from the late digits of the ratio of
/// its gaps to the next values in the first column. That depends neither on units nor on the rows'
/// order, and dropping a row moves almost no other to a new fold.
SDKDE_ON_DEMAND VectorXi fold_of_each_row(const Sample& sample, Index folds) {
  const Index n = sample.size();
  const VectorXi rows = rising_order(sample.column(0));
  const VectorXd x = take(sample.column(0), rows);
  VectorXd keys(n);
  for (Index i = 0; i < n; ++i) {
    const double below = std::abs(x[i] - x[i > 0 ? i - 1 : 2]);
    const double above = std::abs(x[i] - x[i + 1 < n ? i + 1 : n - 3]);
    const double turns = 211 * std::min(below, above) / (below + above);
    // Equal ratios, as on a regular grid, must not be ordered by their rounding errors.
    const double tie_break = hashed_uniform(i);
    keys[rows[i]] =
        turns > 0 ? (std::floor(997 * (turns - std::floor(turns))) + tie_break) / 997 : tie_break;
  }
  const VectorXi order = rising_order(keys);
  VectorXi fold(n);
  for (Index rank = 0; rank < n; ++rank) fold[order[rank]] = static_cast<int>(rank * folds / n);
  return fold;
}

/// A mixture that grows on the rows outside one fold, and is tried on those inside.
SDKDE_ON_DEMAND class Fold {
 public:
  Fold(const Sample& sample, RowList fitted, RowList held, const Whitening& whitening)
      : whitening_(whitening),
        support_(sample.support()),
        held_(to_rows(held)),
        points_(take_rows(sample.points(), held)),
        cells_(cells_of(subsample(sample, fitted), whitening)),
        sources_(in_y(cells_)),
        growth_(cells_, Job(), tuning::prior_reach) {
    mixtures_.push_back(growth_.fit().mixture);
  }

  double work() const { return growth_.work(); }
  /// One for each step so far.
  const std::vector<GaussianMixture>& mixtures() const { return mixtures_; }

  /// False if it could add no component, in which case the last mixture stands again.
  bool grow() {
    const Index d = cells_.dimension();
    const auto count = std::max<Index>(1, std::lround(tuning::growth * real(growth_.size())));
    const bool has_grown = growth_.grow(
        count, tuning::em_steps, tuning::em_enough * parameters_per_component(d) * real(count));
    mixtures_.push_back(growth_.fit().mixture);
    return has_grown;
  }

  /// Writes the held-out rows' log-densities under the latest mixture, in a column for each
  /// smoothing. A component is tried only on the rows that it has some share of.
  void score(Span<const Smoothing> smoothings, const SummedKernel& kernel,
             const FitContext& context, Rows logs) const {
    const MixtureModel<> model(mixtures_.back(), whitening_, support_);
    const std::vector<Part> members = model.members(sources_, Job());
    const MatrixXd shares = model.shares_above(tuning::least_tried, points_, Job());
    MatrixXd totals(points_.rows(), smoothings.size());
    fill(totals, -infinity);
    for (Index k = 0; k < model.size(); ++k) {
      std::vector<int> near;
      for (int i = 0; i < shares.rows(); ++i) {
        if (shares(i, k) > 0) near.push_back(i);
      }
      // Narrower kernels are not tried on a row for which wider ones have already fallen far.
      VectorXd best = filled(points_.rows(), -infinity);
      MatrixXd points = take_rows(points_, near);
      for (Index s = smoothings.size() - 1; s >= 0 && !near.empty(); --s) {
        const VectorXd values = log_density(model.part(k, smoothings[s], members, context), kernel,
                                            context.options(), {points}, Job());
        std::size_t kept = 0;
        for (Index i = 0; const int row : near) {
          totals(row, s) = log_add(totals(row, s), values[i]);
          best[row] = std::max(best[row], values[i]);
          if (!(values[i++] < best[row] - tuning::hopeless_loss)) near[kept++] = row;
        }
        if (kept == near.size()) continue;
        near.resize(kept);
        points = take_rows(points_, near);
      }
    }
    put_rows(totals, held_, logs);
  }

 private:
  /// Cells stand in for their rows.
  Sample in_y(const Cells& cells) const {
    MatrixXd points = cells.means;
    whitening_.shape.colour(points);
    translate(points, whitening_.centre, 1);
    return {std::move(points), VectorXd(cells.counts)};
  }

  const Whitening& whitening_;
  std::vector<Axis> support_;
  VectorXi held_;
  MatrixXd points_;
  Cells cells_;
  Sample sources_;
  Growth<> growth_;
  std::vector<GaussianMixture> mixtures_;
};

/// Held-out log-densities for each step of growth and each smoothing. The folds grow in step, until
/// larger mixtures stop doing better.
SDKDE_ON_DEMAND class LocalTrials {
 public:
  /// No trials.
  LocalTrials() = default;

  /// `tail` is each row's log-density under the tail, which keeps outliers from deciding.
  LocalTrials(const Sample& sample, const Whitening& whitening, Span<const Smoothing> smoothings,
              Values tail, double work_limit, const SelectionContext& context)
      : logs_(sample.size(), most_steps * smoothings.size()), folds_(tuning::folds) {
    const Index folds = std::ssize(folds_);
    const VectorXi fold_of = fold_of_each_row(sample, folds);
    const Job job = context.options().job("cross-validation");
    const FitContext quiet(context.kernel(), {.tolerance = tuning::trial_tolerance}, nullptr);
    VectorXd best = filled(smoothings.size(), -infinity);
    for (Index misses = 0; steps_ < most_steps && misses < tuning::misses;) {
      const Rows latest = Rows(logs_).middle_cols(steps_ * smoothings.size(), smoothings.size());
      std::atomic<bool> has_grown = steps_ == 0;
      job.step(steps_, most_steps).for_each(folds, [&](Index f) {
        std::shared_ptr<Fold<>>& fold = folds_[to_size(f)];
        if (steps_ == 0) {
          VectorXi is_held = fold_of;
          for (int& key : Span<int>(is_held)) key = key == f ? 1 : 0;
          const SortedRows sides = sort_by_key(is_held, 2);
          fold = std::make_shared<Fold<>>(sample, sides.of(0), sides.of(1), whitening);
        } else if (fold->grow()) {
          has_grown = true;
        }
        fold->score(smoothings, Access::state(context).kernel, quiet, latest);
      });
      if (!has_grown) break;
      ++steps_;
      // The narrowest kernels can lead at first, so the mixtures' own progress counts as well.
      const double overall = largest(best);
      ++misses;
      for (Index s = 0; s < latest.cols(); ++s) {
        const double value = sum_over(sample.size(), [&](Index i) {
          return sample.weight(i) * std::max(latest(i, s), tail[i]);
        });
        if (value > (smoothings[s].alpha == 1 ? best[s] : overall)) misses = 0;
        best[s] = std::max(best[s], value);
      }
      if (real(folds) * folds_[0]->work() > work_limit) break;
    }
    columns_ = steps_ * smoothings.size();
    job.report(1);
  }

  /// Step by step, and within a step smoothing by smoothing.
  Points logs() const { return Points(logs_).middle_cols(0, columns_); }

  Index steps() const { return steps_; }

  /// The first fold's.
  const GaussianMixture& mixture(Index step) const { return folds_[0]->mixtures()[to_size(step)]; }

 private:
  static constexpr Index most_steps = 10;

  MatrixXd logs_;
  std::vector<std::shared_ptr<Fold<>>> folds_;
  Index steps_ = 0;
  Index columns_ = 0;
};

}  // namespace sdkde::detail
