// The automatic method: clean the sample, transform its axes, and stack one global estimate, many
// local ones and a tail by their likelihood on held-out rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "global_part.hpp"
#include "plan.hpp"
#include "report.hpp"
#include "selection.hpp"
#include "tail.hpp"
#include "transform_choice.hpp"

namespace sdkde::detail {

/// The same context, in the coordinates that further transforms lead to, and on these rows.
SDKDE_ON_DEMAND SDKDE_SETUP SelectionContext moved_on(const SelectionContext& context,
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
SDKDE_ON_DEMAND SDKDE_SETUP Plan transformed_plan(const Sample& sample, const Cleaned& clean,
                                                  const SelectionContext& context,
                                                  Scope scope = Scope::whole) {
  const Job job = context.options().job("transform");
  Transforms transforms;
  for (Index j = 0; j < sample.dimension(); ++j) transforms.emplace_back(sample.axis(j));
  if (scope == Scope::whole && clean.is_enough())
    transforms = TransformChoice<>(clean.sample, clean.jittered.sample, job).transforms();
  const Sample rows = transformed(transforms, clean.jittered.sample, job);
  const Sample independent = clean.rows.size() > 0
                                 ? transformed(transforms, clean.sample, job)
                                 : rows.with_effective_size(clean.sample.effective_size());
  Plan plan{sample, transforms, moved_on(context, transforms, independent), rows};
  plan.tail = tail_parts(independent, context);
  for (Part& part : plan.tail) part.share *= scope == Scope::whole ? 1 : tuning::stratum_tail;
  return plan;
}

/// A point mass would shrink one bandwidth to nothing. Above two dimensions a mixture's local parts
/// do all that its global flow would, except across the seam of a filled period.
SDKDE_ON_DEMAND bool needs_global_part(const Cleaned& clean, const SelectionContext& context) {
  const Sample& sample = context.sample();
  if (!clean.is_enough() || sample.dimension() > most_mixture_dimensions) return true;
  if (clean.jittered.has_point_mass()) return false;
  return sample.dimension() <= 2 || !context.score_traits().follows_mixture ||
         count_closed(nonzero_ends(sample)) > 0;
}

SDKDE_ON_DEMAND SDKDE_SETUP Plan choose_plan(const Sample& sample, const SelectionContext& context,
                                             Scope scope = Scope::whole) {
  const Cleaned clean = cleaned(sample, tuning::point_mass_width, context);
  Plan plan = transformed_plan(sample, clean, context, scope);
  if (needs_global_part(clean, plan.context))
    plan.global = {
        shifted_part(plan.context, plan.rows, global_bandwidth(plan.context), context.options())};
  if (clean.is_enough() && sample.dimension() <= most_mixture_dimensions &&
      !is_beyond_validation(plan))
    Selection<>(plan, clean, scope).complete();

  plan.make_room_for_tail();
  report(plan, clean, context);
  plan.is_plain = context.score_traits().follows_mixture && clean.is_enough() &&
                  clean.chain_time == 1 && !clean.jittered.has_point_mass();
  return plan;
}

}  // namespace sdkde::detail
