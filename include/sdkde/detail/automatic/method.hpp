// The automatic method: clean the sample, transform its axes, and stack one global estimate, many
// local ones and a tail by their likelihood on held-out rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "folds.hpp"
#include "global_part.hpp"
#include "plan.hpp"
#include "report.hpp"
#include "stacking.hpp"
#include "tail.hpp"
#include "transform_choice.hpp"

namespace sdkde::detail {

/// The same context, in the coordinates that further transforms lead to, and on these rows.
SDKDE_ON_DEMAND SelectionContext moved_on(const SelectionContext& context,
                                          const Transforms& further, Sample rows) {
  const Setting& setting = Access::state(context);
  Transforms transforms = setting.transforms;
  for (std::size_t j = 0; j < transforms.size(); ++j) {
    for (const Transform::Step& step : further[j].steps())
      transforms[j].append(step.kind, step.parameters);
  }
  return Access::make<SelectionContext>(
      context, Setting{std::move(rows), std::move(transforms), setting.kernel, setting.fitter});
}

/// A plan with its coordinates and its tail, and no estimate yet.
SDKDE_ON_DEMAND Plan transformed_plan(const Sample& sample, const Cleaned& clean,
                                      const SelectionContext& context) {
  const Job job = context.options().job("transform");
  Transforms transforms;
  for (Index j = 0; j < sample.dimension(); ++j) transforms.emplace_back(sample.axis(j));
  if (clean.is_enough())
    transforms = TransformChoice<>(clean.sample, clean.jittered.sample, job).transforms();
  const Sample rows = transformed(transforms, clean.jittered.sample, job);
  const Sample independent = clean.rows.size() > 0
                                 ? transformed(transforms, clean.sample, job)
                                 : rows.with_effective_size(clean.sample.effective_size());
  Plan plan{sample, transforms, moved_on(context, transforms, independent), rows};
  plan.tail = tail_parts(independent, context);
  return plan;
}

/// The rows that estimates are judged on. Of a chain they are far enough apart to be independent.
SDKDE_ON_DEMAND Thinned validation_rows(const Sample& sample, double chain_time) {
  const Index d = sample.dimension();
  const Index most = d <= 2 ? static_cast<Index>(tuning::low_rows) : std::max<Index>(4096, 32 * d);
  if (chain_time == 1) return thinned(sample, most);
  const Thinned all = thinned(sample, sample.size());
  VectorXi rows(
      std::clamp<Index>(static_cast<Index>(real(all.rows.size()) / chain_time * tuning::chain_rows),
                        std::min<Index>(16, all.rows.size()), most));
  for (Index i = 0; i < rows.size(); ++i)
    rows[i] = all.rows[(2 * i + 1) * all.rows.size() / (2 * rows.size())];
  return {subsample(sample, rows), rows};
}

/// Above two dimensions a mixture's local parts do all that its global flow would, except across
/// the seam of a filled period.
SDKDE_ON_DEMAND bool needs_global_part(const SelectionContext& context) {
  const Sample& sample = context.sample();
  return sample.dimension() <= 2 || !context.score_traits().follows_mixture ||
         sample.dimension() > most_mixture_dimensions || count_closed(nonzero_ends(sample)) > 0;
}

/// Each row's log-density under the global part, without its own kernel.
SDKDE_ON_DEMAND VectorXd global_logs(const Plan& plan, const Cleaned& clean,
                                     const Thinned& validation) {
  const SelectionContext& context = plan.context;
  const bool is_on_all_rows = clean.rows.size() == 0 && clean.chain_time == 1;
  Options options = context.options();
  options.tolerance = tuning::trial_tolerance;
  // A row's copies, or its neighbours in a chain, would stand in for its own kernel.
  const Sample& independent = clean.chain_time > 1 ? validation.sample : context.sample();
  const Part part = is_on_all_rows
                        ? plan.global[0]
                        : shifted_part(context, independent, plan.global[0].bandwidth, options);
  const VectorXi own = clean.chain_time > 1 ? all_rows(validation.rows.size()) : validation.rows;
  VectorXd logs = log_density(part, Access::state(context).kernel, options,
                              {validation.sample.points(), Goal::log_sum, SelfTerm::left_out, own},
                              options.job("cross-validation").silent());
  for (Index i = 0; i < logs.size(); ++i)
    logs[i] -= std::log1p(-std::min(independent.weight(own[i]), 0.99));
  return logs;
}

/// Fits the mixtures that the stack kept to the whole sample, starting from the folds'.
SDKDE_ON_DEMAND void add_locals(Plan& plan, const LocalTrials<>& trials,
                                Span<const Smoothing> smoothings, Values weights,
                                const Whitening& whitening, double validated_rows) {
  const Sample& sample = plan.context.sample();
  if (sum(weights) == 0) return;
  const Cells cells = cells_of(sample, whitening);
  Em<> em(cells, most_components, plan.context.options().job("mixture").silent());
  for (Index step = 0; step < weights.size() / smoothings.size(); ++step) {
    const Values own = weights.segment(step * smoothings.size(), smoothings.size());
    if (sum(own) == 0) continue;
    const Index members = step == 0 ? 1 : static_cast<Index>(tuning::members);
    for (Index fold = 0; fold < members; ++fold) {
      FittedMixture fit{trials.mixture(fold, step)};
      if (tuning::refit > 0) em.improve(fit, static_cast<int>(tuning::refit), 0.1);
      const auto model = std::make_shared<LocalModel<>>(fit.mixture, whitening, sample.support());
      for (Index s = 0; s < own.size(); ++s) {
        if (own[s] > 0)
          plan.locals.push_back({model, smoothings[s], own[s] / real(members), validated_rows});
      }
    }
  }
}

SDKDE_ON_DEMAND void stack_estimates(Plan& plan, const Cleaned& clean) {
  const SelectionContext& context = plan.context;
  const Thinned validation = validation_rows(context.sample(), clean.chain_time);
  const Sample& rows = validation.sample;
  const Index m = rows.size();
  VectorXd tail = filled(m, -infinity);
  for (const Part& part : plan.tail) {
    const VectorXd logs =
        log_density(part, Access::state(context).kernel, {.tolerance = tuning::trial_tolerance},
                    {rows.points()}, Job());
    for (Index i = 0; i < m; ++i) tail[i] = log_add(tail[i], logs[i]);
  }

  const bool is_shifted = context.score_traits().follows_mixture;
  std::vector<Smoothing> smoothings;
  for (const double alpha :
       {tuning::a3, tuning::a2, tuning::a1, 1.0, square(tuning::w1), square(tuning::w2)}) {
    if (alpha > 0 && (is_shifted || alpha <= 1)) smoothings.push_back({alpha, is_shifted});
  }
  const Whitening whitening = standardisation(context.sample());
  const LocalTrials<> trials(rows, whitening, smoothings, tail,
                             mixture_work_limit(context.sample()), context);

  const Index locals = trials.logs().cols();
  MatrixXd logs(m, locals + std::ssize(plan.global));
  copy(trials.logs(), logs);
  for (Index k = 0; k < locals; ++k)
    scale(column(logs, k), 1,
          -tuning::size_price * real(k / std::ssize(smoothings)) / rows.effective_size());
  const double head_start = tuning::head_start / rows.effective_size();
  if (!plan.global.empty()) {
    copy(global_logs(plan, clean, validation), Rows(logs).middle_cols(locals, 1));
    scale(column(logs, locals), 1, head_start);
  }
  VectorXd counts = rows.weights();
  scale(counts, rows.effective_size());
  const Stack<> stack(logs, tail, std::move(counts));
  if (tuning::verbose > 0) {
    for (Index k = 0; k < logs.cols(); ++k) {
      if (k % std::ssize(smoothings) == 0)
        std::printf("\nK=%2d",
                    k < locals ? int(trials.mixture(0, k / std::ssize(smoothings)).size()) : 0);
      std::printf(
          " %8.3f/%.2f",
          sum_over(m, [&](Index i) { return rows.weight(i) * std::max(logs(i, k), tail[i]); }),
          stack.weights()[k]);
    }
    std::puts("");
  }

  add_locals(plan, trials, smoothings, {stack.weights().data(), locals}, whitening,
             real(m) * clean.chain_time * real(plan.rows.size()) / real(context.sample().size()));
  if (!plan.global.empty()) plan.global[0].share = stack.weights()[locals];
  if (!plan.global.empty() && plan.global[0].share == 0) plan.global.clear();

  plan.held_out = filled(plan.rows.size(), std::numeric_limits<double>::quiet_NaN());
  const VectorXd values = stack.logs();
  for (Index i = 0; i < m; ++i)
    plan.held_out[clean.rows.size() > 0 ? clean.rows[validation.rows[i]] : validation.rows[i]] =
        values[i];
  for (Index i = 0; i < clean.originals.size(); ++i)
    plan.held_out[i] = plan.held_out[clean.originals[i]];
}

SDKDE_ON_DEMAND Plan choose_plan(const Sample& sample, const SelectionContext& context) {
  const Cleaned clean = cleaned(sample, context);
  Plan plan = transformed_plan(sample, clean, context);
  if (!clean.is_enough() || needs_global_part(plan.context))
    plan.global = {
        shifted_part(plan.context, plan.rows, global_bandwidth(plan.context), context.options())};
  if (clean.is_enough() && sample.dimension() <= most_mixture_dimensions)
    stack_estimates(plan, clean);

  double rest = 1;
  for (const Part& part : plan.tail) rest -= part.share;
  for (LocalEstimate& local : plan.locals) local.weight *= rest;
  for (Part& part : plan.global) part.share *= rest;
  report(plan, clean, context);
  return plan;
}

}  // namespace sdkde::detail
