// The one H that serves the whole sample best, for the score and the kernel in use.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "../../bandwidth/validation.hpp"
#include "../risk/risk.hpp"

namespace sdkde::detail {

SDKDE_ON_DEMAND SDKDE_SETUP Bandwidth by_likelihood(const Preprocessed& data,
                                                    const SelectionContext& context) {
  const Index rows = context.score_traits().is_kernel_sum
                         ? 4096
                         : std::max<Index>(10240, 40 * data.sample().dimension());
  const Validation<> validation(data.sample(), context, mode_shape(data, context), rows, 1024);
  const auto loss = [&](const Vector3& t) {
    return validation.negative_log_likelihood(std::exp(t[0]));
  };
  Vector3 start{-0.35};
  // A compact kernel must first reach its neighbours.
  while (context.kernel().is_compact() && start[0] < 5 && loss(start) == infinity) start[0] += 0.3;
  return validation.for_whole(std::exp(descend(loss, start, 1, 0.24, 0.06)[0]));
}

SDKDE_ON_DEMAND SDKDE_SETUP Bandwidth by_squared_error(const Preprocessed& data,
                                                       const SelectionContext& context) {
  const Index d = data.sample().dimension();
  const auto best_for = [&](const ScoreTraits::Response& response) {
    const Risk<> risk(
        data, {response.gain, response.gain, response.pilot, {}, context.kernel().kurtosis()},
        context.options().job("bandwidth"));
    return data.whitening.from_local(risk.best_factor(identity(d)));
  };
  if (const auto& response = context.score_traits().response) return best_for(*response);

  // Nothing is known of this score. At worst it calls for less than a plain KDE's bandwidth, and at
  // best for about twice the empirical score's; cross-validation is steady enough in between.
  constexpr Index rows = 32768;
  const Bandwidth debiased = best_for({1});
  const double plain =
      std::min(0.0, (best_for({0}).log_volume() - debiased.log_volume()) / real(d));
  const double thinning =
      data.sample().effective_size() / thin(data.sample(), rows).effective_size();
  const Validation<> validation(data.sample(), context,
                                debiased.scaled(std::pow(thinning, 1 / real(d + 8))), rows, rows);
  return validation.for_whole(
      std::exp(minimise([&](double t) { return validation.squared_error(std::exp(t)); },
                        plain - 0.05, 0.7, 0.18, 0.1)));
}

/// It is the score's own choice if that has one. Otherwise it minimises the squared error in one or
/// two dimensions, and maximises the held-out likelihood above.
SDKDE_ON_DEMAND SDKDE_SETUP Bandwidth global_bandwidth(const SelectionContext& context) {
  if (std::optional<Bandwidth> own = context.score().best_bandwidth()) return std::move(*own);
  const Preprocessed data = preprocessed(context.sample(), context);
  if (!data.cleaned.is_enough()) return rule_of_thumb(context.sample(), context);
  return data.sample().dimension() <= 2 ? by_squared_error(data, context)
                                        : by_likelihood(data, context);
}

}  // namespace sdkde::detail
