#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "posterior.hpp"

namespace sdkde::detail {

/// The vector field Σₖ rₖ(x) (x − μₖ) Bₖ, where rₖ is component k's share of x. With Bₖ = −Σₖ⁻¹ it
/// is the mixture's score.
SDKDE_ON_DEMAND struct MixtureField {
  FactoredMixture components;
  std::vector<MatrixXd> maps{};
  double background = -infinity;  ///< see Posterior::evaluate

  static MixtureField score_of(const GaussianMixture& mixture) {
    MixtureField field{factored(mixture)};
    for (const Factored& component : field.components)
      scale(field.maps.emplace_back(component.precision), -1);
    return field;
  }

  /// At a panel's worth of points.
  void evaluate(Posterior<>& posterior, Points points, Rows out) const {
    posterior.evaluate(components, points, {}, background);
    const Panel sums(out.cols());
    for (std::size_t k = 0; k < components.size(); ++k) {
      const Values share = posterior.share(static_cast<Index>(k));
      if (out.cols() > 4 && range_of(share).upper < 1e-12) continue;
      const Panel& part = posterior.mapped(components[k], maps[k]);
      for (Index j = 0; j < out.cols(); ++j)
        dispatch<32>(best_isa(),
                     SharedSum{share.data(), part.column(j), sums.column(j), out.rows()});
    }
    copy(sums.rows(out.rows()), out);
  }

  MatrixXd operator()(Points points, const Job& job) const {
    MatrixXd values = new_matrix(points.rows(), points.cols());
    for_each_panel(points, std::ssize(components), job,
                   [&](Posterior<>& posterior, Index first, Points run) {
                     evaluate(posterior, run, Rows(values).middle_rows(first, run.rows()));
                   });
    return values;
  }

  /// Makes the field vanish where a sample of this size from the mixture would have no points. What
  /// lies there is an outlier, and the model knows nothing of it.
  void fade_beyond(double sample_size) {
    background = log_density_at_reach(components, std::log(sample_size) + 4);
  }
};

}  // namespace sdkde::detail
