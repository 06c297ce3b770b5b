#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "../mixture/path.hpp"
#include "../support/boundary.hpp"
#include "cleaning.hpp"

namespace sdkde::detail {

/// The period over which a spectrum first bins a sample, in whitened units.
constexpr double spectral_period(Index dimension) { return dimension == 1 ? 24 : 12; }

/// What learned scores and data-driven selectors start from.
struct Preprocessed {
  Cleaned cleaned;
  Whitening whitening;
  std::vector<Axis> ends;  ///< those at which the density does not vanish; empty without a support

  const Sample& sample() const { return cleaned.sample; }
  Axis end(Index j) const { return ends.empty() ? Axis::real() : ends[to_size(j)]; }
};

/// Makes the support's symmetries the spectrum's: an end becomes the centre, and the spectrum's
/// period divides the axis' own.
SDKDE_ON_DEMAND void align(Whitening& whitening, const std::vector<Axis>& ends) {
  VectorXd scales = whitening.shape.widths();
  for (Index j = 0; const Axis& axis : ends) {
    if (!axis.is_real())
      whitening.centre[j] = std::isinf(axis.lower()) ? axis.upper() : axis.lower();
    const double fitting = axis.repeat() / spectral_period(scales.size());
    if (fitting < infinity) scales[j] = fitting / std::max(1.0, std::round(fitting / scales[j]));
    ++j;
  }
  whitening.shape = Bandwidth::diagonal(std::move(scales));
}

/// Throws unless the sample has a density. With too few rows, the whitening is by the moments.
SDKDE_ON_DEMAND Preprocessed preprocessed(const Sample& sample, const FitContext& context) {
  Cleaned clean = cleaned(sample, tuning::blurred_point_mass_width, context);
  if (!clean.is_enough()) {
    const FitContext quiet = context.for_trials();
    const Moments moments(sample, quiet);
    return {std::move(clean), {moments.mean(), Bandwidth::diagonal(moments.deviation())}, {}};
  }
  Whitening whitening = whitening_of(clean.sample);
  std::vector<Axis> ends = nonzero_ends(clean.sample);
  if (count_closed(ends) > 0 && sample.dimension() <= 2) align(whitening, ends);
  return {std::move(clean), std::move(whitening), std::move(ends)};
}

/// The sample for a model that knows nothing of the support. In many dimensions, more copies than
/// these would pass for data and buy a model of the outer edges.
SDKDE_ON_DEMAND Sample unfolded(const Preprocessed& data) {
  const Index n = data.sample().size();
  return unfolded(
      data.sample(), data.ends,
      std::max<Index>(2 * n,
                      data.sample().dimension() <= 2 ? 65536 : std::min<Index>(4 * n, 65536)));
}

/// The most rows that a mixture is fitted to.
constexpr Index mixture_rows(Index d) { return d <= 2 ? 32768 : std::max<Index>(8192, 32 * d); }

/// A fraction of what the empirical score would cost, but some tenths of a second at least.
inline double mixture_work_limit(const Sample& sample) {
  return std::clamp(0.2 * square(real(sample.size())) * real(sample.dimension()), 6e9, 2e11);
}

SDKDE_ON_DEMAND Cells cells_of(const Sample& sample, const Whitening& whitening) {
  const Sample few = thin(sample, mixture_rows(sample.dimension()));
  VectorXd counts = few.weights();
  scale(counts, few.effective_size());
  return cells_of(whitening.to_local(few.points()), std::move(counts));
}

/// In whitened coordinates, with warped components where they apply.
SDKDE_ON_DEMAND MixturePath<> mixture_path(const Sample& sample, const Whitening& whitening,
                                           const Job& job) {
  MixturePath<> path(cells_of(sample, whitening), mixture_work_limit(sample), job.part(0, 0.9));
  path.add_warped(job.part(0.9, 1));
  return path;
}

inline bool suits_mixture(const Sample& sample) {
  return sample.dimension() <= most_mixture_dimensions &&
         sample.effective_size() > real(sample.dimension()) + 2;
}

}  // namespace sdkde::detail
