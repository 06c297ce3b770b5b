// What the automatic method chose, in words.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include "plan.hpp"

namespace sdkde::detail {

SDKDE_ON_DEMAND void report_column(Index j, const Transform& transform, const Jittered& ties,
                                   const FitContext& context) {
  using Kind = Diagnostic::Kind;
  using Step = Transform::Step::Kind;
  if (ties.steps[j] > 0)
    context.note(Kind::rounded_values,
                 text({"column ", j, " comes in steps of ", ties.steps[j],
                       ", so each value is spread over its step"}),
                 j);
  if (!std::isnan(ties.point_masses[j])) {
    context.note(
        Kind::point_mass,
        text({"column ", j, " has many rows at ", ties.point_masses[j],
              ", which become a narrow peak; if that value means \"missing\", drop those rows"}),
        j);
  }
  for (const Transform::Step& step : transform.steps()) {
    context.note(Kind::bent_axis,
                 text({"column ", j,
                       step.kind == Step::asinh
                           ? " is skewed or heavy-tailed, so kernels are summed on a log-like scale"
                       : step.kind == Step::unbound
                           ? " is stretched near its bound, so that kernels do not spill over it"
                           : " is stretched near its bound, to keep the estimate right there"}),
                 j);
  }
}

SDKDE_ON_DEMAND void report(const Plan& plan, const Cleaned& clean, const FitContext& context) {
  const Index d = plan.rows.dimension();
  for (Index j = 0; j < d; ++j)
    report_column(j, plan.transforms[to_size(j)], clean.jittered, context);
  note_dependence(clean, context);

  double local = 0;
  Index components = 0;
  for (const LocalEstimate& estimate : plan.locals) {
    local += estimate.weight;
    components = std::max(components, estimate.model->size());
  }
  const std::string locals = text({"local bandwidths, from mixtures of up to ", components,
                                   components == 1 ? " normal" : " normals"});
  const Index percent = std::lround(100 * local);
  context.note(Diagnostic::Kind::chosen_parts,
               percent == 0 ? "the estimate has one bandwidth, and a light tail"
               : plan.global.empty()
                   ? text({"the estimate has ", locals})
                   : text({100 - percent, "% of the estimate has one bandwidth, and ", percent,
                           "% has ", locals}));

  if (const double size = clean.sample.effective_size();
      size < tuning::doubtful_size + 2 * real(d)) {
    context.note(
        Diagnostic::Kind::doubtful,
        text({"the estimate rests on only about ", std::lround(size), " independent rows in ", d,
              d == 1 ? " dimension" : " dimensions", ", so trust only its outline",
              clean.chain_time > 1    ? "; run the chain for longer"
              : plan.input.weighted() ? "; a few weights dominate"
                                      : ""}));
  }
}

}  // namespace sdkde::detail
