// Where a model's mass lies: its mean, its covariance, its levels and a grid that covers it.
#pragma once

#include <algorithm>
#include <cmath>

#include "../statistics/quantile.hpp"
#include "evaluator.hpp"
#include "sampler.hpp"

namespace sdkde::detail {

/// Enough even draws for moments and levels that are right to about 10⁻³.
inline Index integration_draws(const Model& model) {
  return Index{1} << (model.dimension() <= 2 ? 17 : 18);
}

/// Calls visit(points, share) on weighted points that together have the model's mean: its centres
/// where y = x, and even draws otherwise.
SDKDE_ON_DEMAND void for_each_stand_in(const Model& model,
                                       FunctionRef<void(const Sample&, double)> visit) {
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

/// It covers the heaviest part's centres, less far outliers, with a margin for their kernels. With
/// several parts it also covers all but the extremes of some even draws.
SDKDE_ON_DEMAND Grid grid_over(const Model& model, Index points_per_axis) {
  const Index d = model.dimension();
  const double tail = 1e-3 / real(d);
  const Part& part = model.heaviest();
  const VectorXd widths = part.bandwidth.widths();
  const double margin = model.parts.size() > 1 ? 1
                                               : std::min(model.kernel.reach(),
                                                          model.kernel.is_gaussian() ? 4.0 : 6.0);
  const Sample draws = model.parts.size() > 1 ? Sample(Sampler<>(model).even(8192)) : part.centres;
  VectorXd lower(d);
  VectorXd upper(d);
  for (Index j = 0; j < d; ++j) {
    const Transform& transform = model.transforms[to_size(j)];
    const Axis& range = transform.range();
    const Axis& domain = transform.domain();
    const Range bulk = central_range(part.centres, j, tail);
    const double slack = model.parts.size() > 1 ? 0 : (bulk.upper - bulk.lower) / 2;
    const double from = std::max(part.centres.lower()[j], bulk.lower - slack) - margin * widths[j];
    const double to = std::min(part.centres.upper()[j], bulk.upper + slack) + margin * widths[j];
    lower[j] = from <= range.lower() ? domain.lower() : transform.inverse(from);
    upper[j] = to >= range.upper() ? domain.upper() : transform.inverse(to);
    if (domain.is_periodic() &&
        (from <= range.lower() || to >= range.upper() || lower[j] >= upper[j])) {
      lower[j] = domain.lower();
      upper[j] = domain.upper();
    }
    if (model.parts.size() == 1) continue;
    const Range drawn = central_range(draws, j, tail / 2);
    lower[j] = std::min(lower[j], drawn.lower);
    upper[j] = std::max(upper[j], drawn.upper);
  }
  return {lower, upper, points_per_axis};
}

/// The region p ≥ level holds the mass P(p(X) ≥ level), so a level is a quantile of p at draws.
SDKDE_ON_DEMAND class Levels {
 public:
  Levels(const Model& model, const Evaluator& evaluator)
      : logs_(evaluator.log_pdf(Sampler<>(model).even(integration_draws(model)))) {}

  double log_level(double mass) const {
    VectorXd logs = logs_;
    return order_statistic(
        logs, std::min(logs.size() - 1, static_cast<Index>((1 - mass) * real(logs.size()))));
  }

 private:
  VectorXd logs_;
};

}  // namespace sdkde::detail
