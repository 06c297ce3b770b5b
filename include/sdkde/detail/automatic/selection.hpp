// The stage that tries the candidate estimates on held-out rows, and keeps a weighted few.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <vector>

#include "folds.hpp"
#include "neighbours.hpp"
#include "plan.hpp"
#include "stacking.hpp"

namespace sdkde::detail {

/// The rows that estimates are judged on. Of a chain they are far enough apart to be independent.
SDKDE_ON_DEMAND Thinned validation_rows(const Sample& sample, double chain_time) {
  const Index most = tuning::validation_rows(sample.dimension());
  if (chain_time == 1) return thinned(sample, most);
  const Thinned all = thinned(sample, sample.size());
  VectorXi rows(std::clamp<Index>(static_cast<Index>(real(all.rows.size()) / chain_time),
                                  std::min<Index>(16, all.rows.size()), most));
  for (Index i = 0; i < rows.size(); ++i)
    rows[i] = all.rows[(2 * i + 1) * all.rows.size() / (2 * rows.size())];
  return {subsample(sample, rows), rows};
}

/// Whether so many rows fill the global part's kernels that validation could see no fault in it.
/// The volume of the rows' box, in kernels, bounds `Selection::noise_of`.
inline bool is_beyond_validation(const Plan& plan) {
  const Sample& sample = plan.context.sample();
  const double seen = real(tuning::validation_rows(sample.dimension())) / sample.effective_size();
  if (plan.global.empty() || seen > 0.125) return false;
  double log_volume = plan.context.kernel().log_peak() - plan.global[0].bandwidth.log_volume();
  for (Index j = 0; j < sample.dimension(); ++j)
    log_volume += std::log(sample.upper()[j] - sample.lower()[j]);
  return seen * std::exp(log_volume) / 2 < tuning::head_start;
}

/// The candidates are the mixtures' local estimates, and perhaps the global and the
/// nearest-neighbour ones. The plan must have its tail, and its global part if it is to have one.
SDKDE_ON_DEMAND class Selection {
 public:
  Selection(Plan& plan, const Cleaned& clean, Scope scope)
      : plan_(plan),
        clean_(clean),
        context_(plan.context),
        validation_(validation_rows(context_.sample(), clean.chain_time)),
        whitening_(standardisation(context_.sample())),
        smoothings_(smoothings_for(context_.score_traits(), scope)),
        tail_(tail_logs()),
        counts_(rows().weights()) {
    scale(counts_, rows().effective_size());
  }

  /// Gives the plan its estimates' weights, and its rows' held-out values.
  SDKDE_SETUP void complete() && {
    const bool has_global = !plan_.global.empty();
    const VectorXd global = has_global ? global_logs() : VectorXd();
    if (!has_global || noise_of(global) > tuning::head_start)
      trials_ = LocalTrials<>(rows(), whitening_, smoothings_, tail_,
                              mixture_work_limit(context_.sample()), context_);
    const std::shared_ptr<const NeighbourModel<>> neighbours = neighbour_model();

    const Index locals = trials_.logs().cols();
    MatrixXd logs(rows().size(), locals + (neighbours ? 1 : 0) + (has_global ? 1 : 0));
    copy(trials_.logs(), logs);
    if (neighbours) copy(neighbours->held_out(), Rows(logs).middle_cols(locals, 1));
    if (has_global) copy(global, Rows(logs).middle_cols(logs.cols() - 1, 1));
    const double unseen =
        std::max(0.0, std::log(context_.sample().effective_size() / rows().effective_size()));
    const Stack<> stack(logs, tail_, counts_,
                        tuning::estimate_price + tuning::unseen_price * unseen, has_global);

    const Values weights = stack.weights();
    add_mixtures(weights.segment(0, locals));
    if (neighbours && weights[locals] > 0)
      plan_.locals.push_back(
          {neighbours, {1, false}, weights[locals], infinity, 2 * rows().size()});
    if (has_global) plan_.global[0].share = weights.end()[-1];
    if (has_global && weights.end()[-1] == 0) plan_.global.clear();
    keep_held_out(stack.logs());
  }

 private:
  const Sample& rows() const { return validation_.sample; }

  static std::vector<Smoothing> smoothings_for(const ScoreTraits& score, Scope scope) {
    std::vector<Smoothing> smoothings;
    for (const double alpha : tuning::smoothings) {
      if (alpha <= 1 || (score.follows_mixture && scope == Scope::whole))
        smoothings.push_back({alpha, score.follows_mixture});
    }
    return smoothings;
  }

  VectorXd tail_logs() const {
    VectorXd total = filled(rows().size(), -infinity);
    for (const Part& part : plan_.tail) {
      const VectorXd logs =
          log_density(part, Access::state(context_).kernel, {.tolerance = tuning::trial_tolerance},
                      {rows().points()}, Job());
      for (Index i = 0; i < total.size(); ++i) total[i] = log_add(total[i], logs[i]);
    }
    return total;
  }

  /// Each row's log-density under the global part, without its own kernel.
  VectorXd global_logs() const {
    Options options = context_.options();
    options.tolerance = tuning::trial_tolerance;
    // A row's copies, or its neighbours in a chain, would stand in for its own kernel.
    const bool is_chain = clean_.chain_time > 1;
    const Sample& independent = is_chain ? rows() : context_.sample();
    const Part part = is_chain || clean_.rows.size() > 0
                          ? shifted_part(context_, independent, plan_.global[0].bandwidth, options)
                          : plan_.global[0];
    const VectorXi own = is_chain ? all_rows(rows().size()) : validation_.rows;
    VectorXd logs = log_density(part, Access::state(context_).kernel, options,
                                {rows().points(), Goal::log_sum, SelfTerm::left_out, own},
                                options.job("cross-validation").silent());
    for (Index i = 0; i < logs.size(); ++i)
      logs[i] -= std::log1p(-std::min(independent.weight(own[i]), 0.99));
    return logs;
  }

  /// The nats that the global part's variance costs on these rows, which is most of what any other
  /// estimate could gain. It is half of what each row's own kernel would add to its log-density.
  double noise_of(const VectorXd& logs) const {
    const double own = context_.kernel().log_peak() - plan_.global[0].bandwidth.log_volume() -
                       std::log(context_.sample().effective_size());
    return sum_over(logs.size(), [&](Index i) {
      return counts_[i] * log_add(0, own - log_add(logs[i], tail_[i])) / 2;
    });
  }

  /// Null where it has no prospect.
  std::shared_ptr<const NeighbourModel<>> neighbour_model() const {
    if (trials_.steps() == 0) return nullptr;
    const GaussianMixture& finest = trials_.mixture(trials_.steps() - 1);
    const Index d = rows().dimension();
    if (d < 2 || d > 3 || std::ssize(finest) < tuning::least_components_for_neighbours ||
        !context_.kernel().is_gaussian())
      return nullptr;
    return std::make_shared<NeighbourModel<>>(rows(), whitening_.from_local(typical_shape(finest)),
                                              context_.options().job("cross-validation").silent());
  }

  /// Fits the mixtures that have some weight to the whole sample, starting from a fold's.
  SDKDE_SETUP void add_mixtures(Values weights) {
    if (sum(weights) == 0) return;
    const Sample& sample = context_.sample();
    const Cells cells = cells_of(sample, whitening_);
    Em<> em(cells, most_components, context_.options().job("mixture").silent(),
            tuning::prior_reach);
    const double validated_rows =
        real(rows().size()) * clean_.chain_time * real(plan_.rows.size()) / real(sample.size());
    const Index each = std::ssize(smoothings_);
    for (Index step = 0; step < trials_.steps(); ++step) {
      const Values own = weights.segment(step * each, each);
      if (sum(own) == 0) continue;
      FittedMixture fit{trials_.mixture(step)};
      em.ignore_outliers_of(fit.mixture);
      em.improve(fit, tuning::refit_steps, 0.1);
      const auto model =
          std::make_shared<MixtureModel<>>(fit.mixture, whitening_, sample.support());
      for (Index s = 0; s < each; ++s) {
        if (own[s] > 0)
          plan_.locals.push_back({model, smoothings_[to_size(s)], own[s], validated_rows});
      }
    }
  }

  /// A row that was merged into another takes that one's value.
  void keep_held_out(const VectorXd& logs) {
    VectorXd& held_out = plan_.held_out =
        filled(plan_.rows.size(), std::numeric_limits<double>::quiet_NaN());
    for (Index i = 0; i < rows().size(); ++i)
      held_out[clean_.rows.size() > 0 ? clean_.rows[validation_.rows[i]] : validation_.rows[i]] =
          logs[i];
    for (Index i = 0; i < clean_.originals.size(); ++i) held_out[i] = held_out[clean_.originals[i]];
  }

  Plan& plan_;
  const Cleaned& clean_;
  const SelectionContext& context_;
  Thinned validation_;
  Whitening whitening_;
  std::vector<Smoothing> smoothings_;
  VectorXd tail_;    // each validation row's log-density under it
  VectorXd counts_;  // the validation rows' weights, which total their effective size
  LocalTrials<> trials_;
};

}  // namespace sdkde::detail
