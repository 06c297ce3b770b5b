#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "../core/normal.hpp"
#include "integrals.hpp"

namespace sdkde::detail {

/// Half of the sample's rows, or the other half. Rows are dealt in runs, so that a chain's
/// neighbours stay together.
SDKDE_ON_DEMAND Sample half_of(const Sample& sample, Index run, Index split, bool is_second) {
  std::vector<int> rows;
  for (int i = 0; i < sample.size(); ++i) {
    const bool first_goes_first = hashed_uniform(split * sample.size() + i / (2 * run)) < 0.5;
    if ((first_goes_first == (i / run % 2 == 0)) != is_second) rows.push_back(i);
  }
  return subsample(sample, rows);
}

/// A fit to half the rows differs from the whole fit by about as much as that differs from the
/// truth, and this includes the choices that a fit makes and some of its bias. The spread is
/// measured on √p, whose variance is about the same everywhere.
SDKDE_ON_DEMAND MatrixXd confidence_band_of(const Estimate& estimate, Points points,
                                            double confidence) {
  constexpr Index splits = 12;
  require_mass(confidence, "`confidence`");
  const Model& model = estimate.model;
  const Recipe& recipe = recipe_of(model, "confidence_band");
  if (recipe.sample.effective_size() < 8)
    refuse({"confidence_band needs 8 effective rows or more, and the sample has ",
            recipe.sample.effective_size()});
  const auto roots = [&](const Estimate& fitted) {
    VectorXd logs = log_pdf_of(fitted, points);
    scale(logs, 0.5);
    return exponentials(std::move(logs));
  };
  const VectorXd whole = roots(estimate);

  const bool is_chain = std::any_of(
      model.diagnostics.begin(), model.diagnostics.end(),
      [](const Diagnostic& note) { return note.kind == Diagnostic::Kind::autocorrelated; });
  const Index run = is_chain ? divide_up(recipe.sample.size(), 24) : 1;
  const Job job = model.options.job("confidence band");
  VectorXd gaps = filled(whole.size(), 0);
  const auto half_fit = [&](Index k) {
    try {
      return recipe.fit(half_of(recipe.sample, run, k / 2, k % 2 == 1),
                        within(model.options, "confidence band", real(k) / real(2 * splits)));
    } catch (const InvalidInput& error) {
      refuse({"confidence_band fits halves of the sample, and one has too few distinct rows (",
              error.what(), ")"},
             {.column = error.column()});
    }
  };
  for (Index k = 0; k < 2 * splits; ++k) {
    job.report(real(k) / real(2 * splits));
    const VectorXd half = roots(Estimate(half_fit(k)));
    for (Index i = 0; i < gaps.size(); ++i)
      gaps[i] += std::abs(half[i] - whole[i]) / real(2 * splits);
  }

  const double z = -normal_quantile((1 - confidence) / 2);
  const double student = z * (1 + (z * z + 1) / (4 * real(splits)));  // Fisher's expansion of t
  MatrixXd band(whole.size(), 2);
  for (Index i = 0; i < whole.size(); ++i) {
    const double width =
        student * std::sqrt(pi / 2) * gaps[i];  // a normal's deviation, from its mean gap
    band(i, 0) = square(std::max(0.0, whole[i] - width));
    band(i, 1) = square(whole[i] + width);
  }
  return band;
}

}  // namespace sdkde::detail
