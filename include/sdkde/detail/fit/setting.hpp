// The first stage of a fit: the coordinates that the caller's axes ask for.
#pragma once

#include <concepts>
#include <memory>
#include <utility>

#include "../../bandwidth/concept.hpp"
#include "../statistics/subsample.hpp"

namespace sdkde::detail {

/// The middle of the widest gap between the values on a periodic axis.
SDKDE_ON_DEMAND double emptiest_place(const Sample& sample, Index j) {
  const Axis axis = sample.axis(j);
  VectorXd values = take(sample.column(j), some_rows(sample.size(), 4096));
  for (double& value : Span<double>(values)) value = axis.fold(value);
  values = SortedValues(values).values;
  double gap = values[0] + axis.length() - values[values.size() - 1];
  double place = values[0] - gap / 2;
  for (Index i = 1; i < values.size(); ++i) {
    if (values[i] - values[i - 1] <= gap * (1 + 1e-6)) continue;  // rounding must not break ties
    gap = values[i] - values[i - 1];
    place = values[i] - gap / 2;
  }
  return place;
}

/// Log and logit axes are transformed, and a periodic one is cut where it is emptiest, so that
/// selectors and scores see its clusters whole. Without `transforms_axes`, y is x.
SDKDE_ON_DEMAND SDKDE_SETUP SelectionContext selection_context(
    const Sample& sample, const SummedKernel& kernel, std::shared_ptr<const ScoreFitter> fitter,
    const FitContext& context, bool transforms_axes) {
  if (sample.has_discrete_axes())
    refuse(
        {"integer, categorical and point-mass axes need AutoBandwidth, in one process; leave the "
         "selector out, or make the axes continuous"});
  Transforms transforms;
  for (Index j = 0; j < sample.dimension(); ++j) {
    const Axis axis = sample.axis(j);
    Transform& transform = transforms.emplace_back(transforms_axes || !axis.is_logarithmic()
                                                       ? axis
                                                       : Axis::bounded(axis.lower(), axis.upper()));
    if (transforms_axes && axis.is_periodic()) transform.cut_at(emptiest_place(sample, j));
  }
  Sample rows = sample.support().empty()
                    ? sample
                    : transformed(transforms, sample, context.options().job("support"));
  return Access::make<SelectionContext>(
      context, Setting{std::move(rows), std::move(transforms), kernel, std::move(fitter)});
}

template <ScoreEstimator S>
std::shared_ptr<const ScoreFitter> score_fitter(S score) {
  const auto estimator = std::make_shared<const S>(std::move(score));
  const auto fit = [estimator](const Sample& rows, const FitContext& context) {
    return FittedScore::of(estimator, rows, context);
  };
  return std::make_shared<ScoreFitter>(ScoreFitter{traits_of(*estimator), LearnedScore<S>, fit});
}

template <Kernel K, std::floating_point T, ScoreEstimator S>
SDKDE_SETUP SelectionContext selection_context(const Sample& sample, S score,
                                               const Options& options, Diagnostics& diagnostics,
                                               bool transforms_axes = true) {
  const SummedKernel kernel = summed_kernel<K>(sample.dimension());
  return selection_context(sample, kernel, score_fitter(std::move(score)),
                           {kernel, resolve(options, std::same_as<T, float>), &diagnostics},
                           transforms_axes);
}

}  // namespace sdkde::detail
