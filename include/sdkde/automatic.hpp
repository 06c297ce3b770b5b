#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "detail/automatic/method.hpp"
#include "score/auto.hpp"

namespace sdkde {

/// What `AutoBandwidth` chooses. A selector that returns it whole gets the automatic method's
/// estimate. As a `Bandwidth` it is one typical H, in the sample's units.
class AutoSelection : public Bandwidth {
 private:
  friend detail::Access;

  AutoSelection(Bandwidth typical, std::shared_ptr<const detail::Plan> plan)
      : Bandwidth(std::move(typical)), state_(std::move(plan)) {}

  std::shared_ptr<const detail::Plan> state_;
};

namespace detail {

SDKDE_ON_DEMAND SDKDE_SETUP AutoSelection select_automatically(const Sample& sample,
                                                               const SelectionContext& context) {
  const auto plan = std::make_shared<const Plan>(
      choose_plan(folded(sample, context.sample().support()), context));
  std::vector<Part> parts = plan->global;
  for (const LocalEstimate& local : plan->locals)
    local.model->add_shapes(local.smoothing.alpha, local.weight, parts);
  return Access::make<AutoSelection>(
      in_data_units(typical_bandwidth(parts), plan->transforms, plan->rows), plan);
}

SDKDE_ON_DEMAND Model build(const AutoSelection& selection, const SelectionContext& /*context*/,
                            const Placement& placement) {
  return build(*Access::state(selection), placement);
}

}  // namespace detail

/// The default selector. It allows for rounding, repeated rows and autocorrelation, transforms
/// skewed axes, and blends one global bandwidth with local ones by their likelihood on held-out
/// rows.
struct AutoBandwidth {
  /// Makes all of those choices for the sample.
  SDKDE_ON_DEMAND AutoSelection select(const Sample& sample,
                                       const SelectionContext& context) const {
    return detail::select_automatically(sample, context);
  }

  /// See `BandwidthSelector`. It is 0 for a mixture's score, which suits only the bandwidth of the
  /// sample that it was fitted to.
  int rate_order(const ScoreTraits& score) const {
    return score.follows_mixture ? 0 : score.rate_order();
  }
};

}  // namespace sdkde
