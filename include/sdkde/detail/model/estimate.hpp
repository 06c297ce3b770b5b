#pragma once

#include <array>
#include <cstdint>
#include <istream>
#include <memory>
#include <ostream>
#include <string_view>
#include <utility>

#include "cumulative.hpp"
#include "modes.hpp"
#include "sampler.hpp"

namespace sdkde::detail {

/// What stands behind `Density`: a model, and whatever its queries build on first use.
class Estimate {
 public:
  explicit Estimate(Model fitted) : model(std::move(fitted)), evaluator(model, model.kernel) {}

  const Model model;
  const Evaluator evaluator;

  /// The T that make() returns, built once for each slot. The slots are untyped so that a query's
  /// code is compiled only where it is used.
  enum Slot { bandwidth, sampler, cumulative, log_pdf_at_draws, slots };
  template <class T, class Make>
  const T& cached(Slot slot, const Make& make) const {
    return *static_cast<const T*>(
        cache_[slot].get([&] { return std::shared_ptr<const void>(new T(make())); }).get());
  }

 private:
  std::array<Lazy<std::shared_ptr<const void>>, slots> cache_;
};

/// A small estimate builds at once what one-point queries use, so that none of them allocates.
SDKDE_ON_DEMAND std::shared_ptr<const Estimate> make_estimate(Model model, bool is_trial) {
  auto estimate = std::make_shared<const Estimate>(std::move(model));
  if (!is_trial && estimate->model.origins.size() <= 4096) estimate->evaluator.prepare_for_points();
  return estimate;
}

inline void require_continuous(const Model& model, std::string_view query) {
  if (model.strata)
    refuse(
        {query,
         " needs continuous axes; take a marginal or a conditional that leaves no discrete one"});
}

inline void require_dimension(const Model& model, Index wanted, std::string_view query) {
  if (model.dimension() != wanted)
    refuse({query, " needs ", wanted == 1 ? "one dimension" : "two dimensions", " and this has ",
            model.dimension(), "; take a marginal first"});
}

SDKDE_ON_DEMAND const Bandwidth& bandwidth_of(const Estimate& estimate) {
  const Model& model = estimate.model;
  require_continuous(model, "bandwidth");
  return estimate.cached<Bandwidth>(Estimate::bandwidth, [&] {
    return in_data_units(typical_bandwidth(model.parts), model.transforms, model.origins);
  });
}

SDKDE_ON_DEMAND const Sampler<>& sampler_of(const Estimate& estimate) {
  return estimate.cached<Sampler<>>(Estimate::sampler, [&] { return Sampler<>(estimate.model); });
}

/// In one dimension.
SDKDE_ON_DEMAND const Cumulative<>& cumulative_of(const Estimate& estimate) {
  return estimate.cached<Cumulative<>>(Estimate::cumulative,
                                       [&] { return Cumulative<>(estimate.model); });
}

SDKDE_ON_DEMAND MatrixXd modes_of(const Estimate& estimate) {
  require_continuous(estimate.model, "modes");
  return ModeSearch<>(estimate.model, estimate.evaluator).distinct();
}

}  // namespace sdkde::detail
