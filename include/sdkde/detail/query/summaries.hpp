// Where a model's mass lies: its mean, its covariance and a grid that covers it.
#pragma once

#include <algorithm>
#include <cmath>

#include "../statistics/quantile.hpp"
#include "basic.hpp"

namespace sdkde::detail {

/// Enough even draws for moments and levels that are right to about 10⁻³.
inline Index integration_draws(const Model& model) {
  return Index{1} << (model.dimension() <= 2 ? 17 : 18);
}

/// Calls visit(points, share) on weighted points that together have the model's mean: its centres
/// where y = x, and even draws otherwise.
SDKDE_ON_DEMAND void for_each_stand_in(const Model& model,
                                       FunctionRef<void(const Sample&, double)> visit) {
  if (model.strata) visit(mixed_draws(model, integration_draws(model), 0), 1);
  for (const Part& part : model.parts) {
    // A light part can be wide, so each has some draws whatever its share.
    const auto count = static_cast<Index>((part.share + 0.5 / real(std::ssize(model.parts))) *
                                          real(integration_draws(model))) +
                       1;
    if (part.share > 0)
      visit(is_trivial(model.transforms) ? part.centres
                                         : Sample(Sampler<>(model, {&part, 1}).even(count)),
            part.share);
  }
}

/// On a periodic axis it is the circular mean: the direction of the mean of the unit vectors.
SDKDE_ON_DEMAND VectorXd mean_of(const Model& model) {
  VectorXd mean = filled(model.dimension(), 0);  // of the cosine, on a periodic axis
  VectorXd sines = mean;
  for_each_stand_in(model, [&](const Sample& points, double share) {
    for (Index j = 0; j < mean.size(); ++j) {
      const Axis& axis = model.transforms[to_size(j)].domain();
      const auto average = [&](const auto& f) {
        return sum_over(points.size(),
                        [&](Index i) { return points.weight(i) * f(points.points()(i, j)); });
      };
      if (!axis.is_periodic()) {
        mean[j] += share * average([](double x) { return x; });
        continue;
      }
      const double rate = 2 * pi / axis.length();
      mean[j] += share * average([&](double x) { return std::cos(rate * (x - axis.lower())); });
      sines[j] += share * average([&](double x) { return std::sin(rate * (x - axis.lower())); });
    }
  });
  for (Index j = 0; j < mean.size(); ++j) {
    const Axis& axis = model.transforms[to_size(j)].domain();
    if (axis.is_periodic())
      mean[j] = axis.fold(axis.lower() + axis.length() * std::atan2(sines[j], mean[j]) / (2 * pi));
  }
  return mean;
}

/// On a periodic axis, offsets from the mean go the shorter way round.
SDKDE_ON_DEMAND MatrixXd covariance_of(const Model& model) {
  const VectorXd mean = mean_of(model);
  MatrixXd covariance = zeros(mean.size(), mean.size());
  for_each_stand_in(model, [&](const Sample& points, double share) {
    const auto write = [&](Index first, Rows rows) {
      for (Index j = 0; j < rows.cols(); ++j) {
        const Axis& axis = model.transforms[to_size(j)].domain();
        for (Index i = 0; i < rows.rows(); ++i) {
          const double offset = points.points()(first + i, j) - mean[j];
          rows(i, j) = (axis.is_periodic() ? std::remainder(offset, axis.length()) : offset) *
                       std::sqrt(points.weight(first + i));
        }
      }
    };
    add(covariance, gram_matrix(points.size(), mean.size(), write, model.options.job("covariance")),
        share);
  });
  if (is_trivial(model.transforms)) {
    for (const Part& part : model.parts) add(covariance, part.bandwidth.matrix(), part.share);
  }
  return covariance;
}

/// The values between which lies all but `tail` of a column's weight on each side.
SDKDE_ON_DEMAND Range central_range(const Sample& sample, Index j, double tail) {
  if (sample.weighted()) {
    const SortedValues sorted(sample.column(j), sample.unequal_weights());
    return {sorted.quantile(tail), sorted.quantile(1 - tail), true};
  }
  const Quantiles quantiles(sample, j);
  return {quantiles(tail), quantiles(1 - tail), true};
}

/// The extent of one part along an axis, in x: its centres, less far outliers, with a margin for
/// their kernels.
SDKDE_ON_DEMAND Range extent_of(const Part& part, const Model& model, Index j, double tail) {
  const Transform& transform = model.transforms[to_size(j)];
  const double margin = part.bandwidth.widths()[j] *
                        std::min(model.kernel.reach(), model.kernel.is_gaussian() ? 4.0 : 6.0);
  const Range bulk = central_range(part.centres, j, tail);
  const double slack = (bulk.upper - bulk.lower) / 2;
  const double from = std::max(part.centres.lower()[j], bulk.lower - slack) - margin;
  const double to = std::min(part.centres.upper()[j], bulk.upper + slack) + margin;
  const Axis& domain = transform.domain();
  const bool is_cut_below = from <= transform.range().lower();
  const bool is_cut_above = to >= transform.range().upper();
  const Range extent{is_cut_below ? domain.lower() : transform.inverse(from),
                     is_cut_above ? domain.upper() : transform.inverse(to), true};
  const bool wraps =
      domain.is_periodic() && (is_cut_below || is_cut_above || extent.lower >= extent.upper);
  return wraps ? Range{domain.lower(), domain.upper(), true} : extent;
}

/// The extent of some draws along an axis, less the extremes and with a margin. It runs on to an
/// end that is near.
SDKDE_ON_DEMAND Range extent_of(const Sample& draws, const Axis& domain, Index j, double tail) {
  const Range bulk = central_range(draws, j, tail);
  const double margin = (bulk.upper - bulk.lower) / 20;
  return {bulk.lower - 2 * margin < domain.lower() ? domain.lower() : bulk.lower - margin,
          bulk.upper + 2 * margin > domain.upper() ? domain.upper() : bulk.upper + margin, true};
}

SDKDE_ON_DEMAND Grid grid_over(const Model& model, Index points_per_axis) {
  require_continuous(model, "grid");
  const Index d = model.dimension();
  const double tail = 1e-3 / real(d);
  const bool is_one_part = model.parts.size() == 1;
  const Sample draws = is_one_part ? model.origins : Sample(Sampler<>(model).even(8192));
  VectorXd lower(d);
  VectorXd upper(d);
  for (Index j = 0; j < d; ++j) {
    const Range extent = is_one_part
                             ? extent_of(model.parts[0], model, j, tail)
                             : extent_of(draws, model.transforms[to_size(j)].domain(), j, tail / 2);
    lower[j] = extent.lower;
    upper[j] = extent.upper;
  }
  return {lower, upper, points_per_axis};
}

}  // namespace sdkde::detail
