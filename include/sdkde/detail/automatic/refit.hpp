// A fit that keeps an earlier one's transforms, smoothings and numbers of components.
#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "method.hpp"

namespace sdkde::detail {

/// Mixtures follow the new rows' means and deviations, and then a few steps of EM.
SDKDE_ON_DEMAND class Refit {
 public:
  /// `rows` are in the old model's y.
  Refit(const Model& old, const Sample& rows)
      : old_(old),
        rows_(rows),
        before_(by_moments(old.origins)),
        after_(by_moments(rows)),
        cells_(cells_of(rows, after_)),
        em_(cells_, most_components + 1, Job(), tuning::prior_reach) {}

  /// None if the rows have changed too much.
  std::optional<std::vector<LocalEstimate>> locals() && {
    std::vector<LocalEstimate> locals;
    double total = 0;
    for (const LocalEstimate& local : old_.choices->locals) {
      if (local.smoothing.is_shifted) locals.push_back(local);
      total += local.smoothing.is_shifted ? local.weight : 0;
    }
    if (total < 0.5) return afresh();

    // Estimates that share a mixture stand together.
    const LocalModel* previous = nullptr;
    FittedMixture best;
    for (std::size_t k = 0; k < locals.size(); ++k) {
      locals[k].weight /= total;
      if (std::exchange(previous, locals[k].model.get()) == locals[k].model.get()) {
        locals[k].model = locals[k - 1].model;
        continue;
      }
      FittedMixture fit{standardised(*previous)};
      em_.improve(fit, tuning::warm_steps, 0.5);
      if (!std::isfinite(fit.log_likelihood)) return std::nullopt;
      locals[k].model = std::make_shared<MixtureModel<>>(fit.mixture, after_, rows_.support());
      if (fit.log_likelihood > best.log_likelihood) best = std::move(fit);
    }
    if (is_outgrown(best)) return std::nullopt;
    return locals;
  }

 private:
  static Whitening by_moments(const Sample& sample) {
    const Sample few = thin(sample, 4096);
    VectorXd mean(few.dimension());
    VectorXd deviation(few.dimension());
    for (Index j = 0; j < mean.size(); ++j) {
      const Values x = few.column(j);
      const double range = few.upper()[j] - few.lower()[j];
      mean[j] = sum_over(x.size(), [&](Index i) { return few.weight(i) * x[i]; });
      deviation[j] = range * std::sqrt(sum_over(x.size(), [&](Index i) {
                       return few.weight(i) * square((x[i] - mean[j]) / range);
                     }));
    }
    return {std::move(mean), Bandwidth::diagonal(std::move(deviation))};
  }

  GaussianMixture standardised(const LocalModel& model) const {
    std::vector<Part> shapes;
    model.add_shapes(1, 1, shapes);
    GaussianMixture mixture;
    for (const Part& shape : shapes)
      mixture.push_back({shape.share, to_vector(before_.to_local(shape.centres.points())),
                         Bandwidth::from_factor(before_.to_local(shape.bandwidth)).matrix()});
    return mixture;
  }

  /// Where the global estimate led, the mixture behind it stands in for it from now on.
  std::vector<LocalEstimate> afresh() const {
    const MixturePath<> path(cells_, mixture_work_limit(rows_), Job(), 1);
    const auto model =
        std::make_shared<MixtureModel<>>(path.best().mixture, after_, rows_.support());
    return {{model, {tuning::warm_smoothing, true}, 1, real(rows_.size())}};
  }

  /// Whether another component would do much better.
  bool is_outgrown(const FittedMixture& fit) {
    FactoredMixture components;
    if (!factor_all(fit.mixture, components)) return true;
    for (const Factored& component : components) {
      if (smallest(diagonal_of(component.factor)) < 1e-5)
        return true;  // columns may have become dependent
    }
    FittedMixture larger{with_splits(em_, fit.mixture, components, 1)};
    em_.improve(larger, tuning::warm_steps, 0.5);
    const double allowed =
        2 * parameters_per_component(rows_.dimension()) + tuning::warm_loss * sum(cells_.counts);
    return larger.log_likelihood > fit.log_likelihood + allowed;
  }

  const Model& old_;
  const Sample& rows_;
  Whitening before_;
  Whitening after_;
  Cells cells_;
  Em<> em_;
};

/// Whether a column has moved so little that its transform still suits it.
inline bool keeps_its_range(const Sample& before, const Sample& after, Index j) {
  const double slack = (before.upper()[j] - before.lower()[j]) / 2;
  return std::abs(after.lower()[j] - before.lower()[j]) < slack &&
         std::abs(after.upper()[j] - before.upper()[j]) < slack;
}

/// None where the choices must be made afresh.
SDKDE_ON_DEMAND std::optional<Model> warm_refit(const Model& old, const Sample& sample) {
  if (!old.choices || sample.support() != old.recipe->sample.support()) return std::nullopt;
  // With this many rows a global estimate is chosen sooner than local ones are placed.
  if (old.choices->locals.empty() && sample.size() > mixture_rows(sample.dimension()))
    return std::nullopt;
  const double growth = sample.effective_size() / old.choices->size;
  if (growth < 0.4 || growth > 2.5 ||
      sample.effective_size() < 4 * parameters_per_component(sample.dimension()))
    return std::nullopt;
  const Jittered ties = jittered(sample, tuning::point_mass_width);
  if (ties.has_point_mass()) return std::nullopt;
  const Sample rows = transformed(old.transforms, ties.sample, Job());
  for (Index j = 0; j < rows.dimension(); ++j) {
    const Transform& transform = old.transforms[to_size(j)];
    const bool is_anchored = !transform.steps().empty() || transform.domain().is_periodic();
    if (rows.lower()[j] == rows.upper()[j] ||
        (is_anchored && !keeps_its_range(old.origins, rows, j)))
      return std::nullopt;
  }
  std::optional<std::vector<LocalEstimate>> locals = Refit<>(old, rows).locals();
  if (!locals) return std::nullopt;

  const auto context =
      Access::make<SelectionContext>(FitContext(old.kernel, old.options, nullptr),
                                     Setting{rows, old.transforms, old.kernel, nullptr});
  Plan plan{rows, old.transforms, context, rows, tail_parts(rows, context), std::move(*locals)};
  const Choices choices{plan.locals, old.choices->size};
  plan.make_room_for_tail();
  Model model = build(plan, {rows, old.options});
  model.choices = std::make_shared<Choices>(choices);
  model.recipe = std::make_shared<Recipe>(Recipe{sample, old.recipe->fit});
  model.diagnostics = {
      {Diagnostic::Kind::chosen_parts,
       "the estimate has local bandwidths, and keeps the choices of the fit before it"}};
  return model;
}

}  // namespace sdkde::detail
