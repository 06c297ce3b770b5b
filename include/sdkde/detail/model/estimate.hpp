#pragma once

#include <array>
#include <cstdint>
#include <istream>
#include <memory>
#include <ostream>
#include <string_view>
#include <utility>

#include "cumulative.hpp"
#include "file.hpp"
#include "modes.hpp"
#include "summaries.hpp"

namespace sdkde::detail {

/// What stands behind `Density`: a model, and whatever its queries build on first use.
class Estimate {
 public:
  explicit Estimate(Model fitted) : model(std::move(fitted)), evaluator(model) {}

  const Model model;
  const Evaluator evaluator;

  /// The T that make() returns, built once for each slot. The slots are untyped so that a query's
  /// code is compiled only where it is used.
  enum Slot { bandwidth, sampler, cumulative, levels, slots };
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

SDKDE_ON_DEMAND const Bandwidth& bandwidth_of(const Estimate& estimate) {
  const Model& model = estimate.model;
  return estimate.cached<Bandwidth>(Estimate::bandwidth, [&] {
    return in_data_units(typical_bandwidth(model.parts), model.transforms, model.origins);
  });
}

SDKDE_ON_DEMAND MatrixXd draws_from(const Estimate& estimate, Index count, std::uint64_t seed) {
  return estimate.cached<Sampler<>>(Estimate::sampler, [&] { return Sampler<>(estimate.model); })
      .random(count, seed);
}

SDKDE_ON_DEMAND const Cumulative<>& cumulative_of(const Estimate& estimate,
                                                  std::string_view query) {
  if (const Index d = estimate.model.dimension(); d != 1)
    refuse({query, " needs one dimension and this has ", d, "; take a marginal first"});
  return estimate.cached<Cumulative<>>(Estimate::cumulative,
                                       [&] { return Cumulative<>(estimate.model); });
}

SDKDE_ON_DEMAND double log_level_of(const Estimate& estimate, double mass) {
  if (!(mass > 0 && mass < 1))
    refuse({"`mass` is ", mass, "; it must lie between 0 and 1, such as 0.95"});
  return estimate
      .cached<Levels<>>(Estimate::levels,
                        [&] { return Levels<>(estimate.model, estimate.evaluator); })
      .log_level(mass);
}

SDKDE_ON_DEMAND MatrixXd modes_of(const Estimate& estimate) {
  return ModeSearch<>(estimate.model, estimate.evaluator).distinct();
}

SDKDE_ON_DEMAND void save(const Model& model, std::ostream& stream) {
  ModelWriter<>(stream).write(model);
}

SDKDE_ON_DEMAND Model load(std::istream& stream, SummedKernel (*kernel_in)(Index),
                           const Options& options) {
  return ModelReader<>(stream).model(kernel_in, options);
}

}  // namespace sdkde::detail
