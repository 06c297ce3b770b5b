// The queries that every estimate answers, whether it has parts or strata.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "../mixed/file.hpp"
#include "../mixed/slices.hpp"
#include "../sum/engines.hpp"

namespace sdkde::detail {

SDKDE_ON_DEMAND VectorXd log_pdf_of(const Estimate& estimate, Points points) {
  const Model& model = estimate.model;
  return model.strata ? model.strata->log_pdf(model, points) : estimate.evaluator.log_pdf(points);
}

SDKDE_ON_DEMAND VectorXd leave_one_out_of(const Estimate& estimate) {
  const Model& model = estimate.model;
  if (model.strata) return mixed_leave_one_out(model);
  return Evaluator(model, with_self_engines(model.kernel)).leave_one_out_log_pdf();
}

SDKDE_ON_DEMAND MatrixXd draws_from(const Estimate& estimate, Index count, std::uint64_t seed) {
  const Index most = max_rows / estimate.model.dimension();
  if (count < 0 || count > most) refuse({"`count` is ", count, "; it must lie from 0 to ", most});
  return estimate.model.strata ? mixed_draws(estimate.model, count, seed)
                               : sampler_of(estimate).random(count, seed);
}

/// Draws for integrals. They are the same on every call, and without strata more even than chance.
SDKDE_ON_DEMAND MatrixXd even_draws(const Estimate& estimate, Index count) {
  return estimate.model.strata ? mixed_draws(estimate.model, count, 0)
                               : sampler_of(estimate).even(count);
}

SDKDE_ON_DEMAND VectorXd cdf_of(const Estimate& estimate, Points points) {
  require_dimension(estimate.model, 1, "cdf");
  return estimate.model.strata ? mixed_cdf(estimate.model, points)
                               : cumulative_of(estimate).cdf(points);
}

SDKDE_ON_DEMAND VectorXd quantiles_of(const Estimate& estimate, VectorXd probabilities) {
  require_dimension(estimate.model, 1, "quantile");
  for (Index i = 0; i < probabilities.size(); ++i) {
    if (probabilities[i] >= 0 && probabilities[i] <= 1) continue;
    refuse({"`probabilities` has ", probabilities[i], " at row ", i, "; they must lie from 0 to 1"},
           {.row = i});
  }
  return estimate.model.strata ? mixed_quantile(estimate.model, probabilities)
                               : cumulative_of(estimate).quantile(std::move(probabilities));
}

SDKDE_ON_DEMAND Model marginal_of(const Model& joint, const Axes& axes) {
  return joint.strata ? mixed_marginal(joint, axes) : marginal(joint, axes);
}

SDKDE_ON_DEMAND Model conditional_of(const Model& joint, const Axes& axes, const VectorXd& values) {
  return joint.strata ? mixed_conditional(joint, axes, values) : conditional(joint, axes, values);
}

SDKDE_ON_DEMAND void save(const Model& model, std::ostream& stream) {
  ModelWriter<>(stream).write(model);
  if (model.strata) write_strata(*model.strata, stream);
}

SDKDE_ON_DEMAND Model load(std::istream& stream, SummedKernel (*kernel_in)(Index),
                           const Options& options) {
  Model model = ModelReader<>(stream).model(kernel_in, options);
  if (model.parts.empty()) model.strata = shared_strata(StrataReader<>(stream, model).read());
  return model;
}

inline const Recipe& recipe_of(const Model& model, std::string_view query) {
  if (!model.recipe)
    refuse({query,
            " repeats the fit, and a loaded estimate, a marginal or a conditional does not hold "
            "its sample, selector and score; fit those columns again"});
  return *model.recipe;
}

}  // namespace sdkde::detail
