#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "proposals.hpp"
#include "separation.hpp"

namespace sdkde::detail {

inline constexpr Index most_mixture_dimensions = 1024;
inline constexpr Index most_components = 48;

/// The free parameters of one component, with its weight.
constexpr double parameters_per_component(Index d) { return real((d + 1) * (d + 2)) / 2; }

/// A mixture that starts as one normal and grows a step at a time.
SDKDE_ON_DEMAND class Growth {
 public:
  Growth(const Cells& cells, const Job& job, double prior_reach = infinity)
      : em_(cells, most_components, job, prior_reach),
        fit_{{{1, filled(cells.dimension(), 0), identity(cells.dimension())}}} {
    em_.improve(fit_, 3, 0);
  }

  const FittedMixture& fit() const { return fit_; }
  Index size() const { return std::ssize(fit_.mixture); }
  double work() const { return em_.work(); }

  /// Adds up to `count` components, as far as there are rows for them. False if it added none.
  bool grow(Index count, int most_steps, double enough) {
    const Index d = em_.dimension();
    const double room =
        std::min(real(most_components), std::ceil(sum(em_.cells().counts) / real(d + 3)) - 1);
    count = std::min({count, size(), static_cast<Index>(room) - size()});
    FactoredMixture components;
    if (count <= 0 || !factor_all(fit_.mixture, components)) return false;

    FittedMixture next{size() == 1 && d > 2 ? separate_clusters(em_.cells()) : GaussianMixture()};
    if (next.mixture.size() < 2) next.mixture = with_splits(em_, fit_.mixture, components, count);
    if (d <= 2 && count == 1) {  // a split and a bump race for a few steps, and the winner goes on
      constexpr int race = 7;
      FittedMixture bump{with_bump(em_, fit_.mixture, components)};
      em_.improve(next, race, enough);
      if (std::ssize(bump.mixture) > size()) em_.improve(bump, race, enough);
      if (bump.log_likelihood > next.log_likelihood) next = std::move(bump);
    }
    if (count > 1 && d <= tuning::most_bump_dimensions &&
        std::ssize(next.mixture) < most_components) {
      em_.improve(next, 3, enough);
      if (factor_all(next.mixture, components))
        next.mixture = with_bump(em_, next.mixture, components, tuning::least_bump_gain);
    }
    em_.improve(next, most_steps, enough);
    if (!std::isfinite(next.log_likelihood)) return false;
    fit_ = std::move(next);
    return true;
  }

 private:
  Em<> em_;
  FittedMixture fit_;
};

}  // namespace sdkde::detail
