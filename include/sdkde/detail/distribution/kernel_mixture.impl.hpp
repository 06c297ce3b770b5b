#pragma once

#include "../base/lazy.hpp"
#include "../statistics/quantile.hpp"
#include "cumulative.hpp"
#include "folded_sum.hpp"
#include "kernel_mixture.hpp"
#include "sampler.hpp"

namespace sdkde::detail {

struct KernelMixture::Workings {
  const MixtureParts& parts;
  Lazy<std::unique_ptr<FoldedSum>> folded{};
  Lazy<Sampler> sampler{};
  Lazy<Cumulative> cumulative{};
  Lazy<VectorXd> drawn_logs{};  // the log-density at even draws

  const FoldedSum& sum() const {
    return *folded.get([&] { return std::make_unique<FoldedSum>(parts); });
  }

  /// With `log_sum` as the log-density in the user's units.
  Sums evaluate(const Points& points, Goal goal, const Job& job) const {
    const Domain& domain = parts.domain;
    if (domain.is_all_space()) return sum()(points, goal, job);
    MatrixXd working = points;
    Rows rows = working;
    VectorXd log_slopes(points.rows());
    job.silent().for_each_run(points.rows(), 1 << 14, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i) log_slopes[i] = domain.enter(rows, i);
    });
    // A bend magnifies absolute errors.
    Sums sums = sum()(working, goal == Goal::sum && domain.is_bent() ? Goal::log_sum : goal, job);
    sums.log_sum += log_slopes;
    return sums;
  }

  const Sampler& draws() const {
    return sampler.get([&] { return Sampler(parts); });
  }

  const Cumulative& line(std::string_view name) const {
    if (parts.centres.dimension() != 1) {
      throw InvalidInput(text(name, " needs one dimension and this has ", parts.centres.dimension(),
                              "; take a marginal first"));
    }
    return cumulative.get([&] {
      return Cumulative(sum().sum().sources(), parts.domain.map(0),
                        {parts.options, "distribution"});
    });
  }
};

SDKDE_COMPILED KernelMixture::KernelMixture(MixtureParts parts) : parts_(std::move(parts)) {
  parts_.centres = parts_.domain.folded(parts_.centres);
  parts_.origins = parts_.domain.folded(parts_.origins);
  workings_.reset(new Workings{parts_});  // NOLINT(modernize-make-unique): an aggregate
  // Images wait for the first query, unless there may be too many, which the fit must report.
  if (parts_.domain.is_all_space() || dimension() > 2 ||
      parts_.bandwidth.widths().maxCoeff() >
          (parts_.centres.upper() - parts_.centres.lower()).minCoeff())
    workings_->sum();
}

SDKDE_COMPILED KernelMixture::~KernelMixture() = default;

SDKDE_COMPILED void KernelMixture::prepare_if_small() const {
  if (parts_.centres.size() <= 4096) workings_->sum().sum().prepare_for_points();
}

SDKDE_COMPILED VectorXd KernelMixture::log_pdf(const Points& points) const {
  require_queries(points, dimension());
  return workings_->evaluate(points, Goal::log_sum, {parts_.options, "density"}).log_sum;
}

SDKDE_COMPILED double KernelMixture::log_pdf_at(Rows point) const {
  require_finite(point, "`point`", "pass finite coordinates");
  const double log_slope = parts_.domain.enter(point, 0);
  return log_slope == -infinity ? log_slope : log_slope + workings_->sum().log_at(point);
}

SDKDE_COMPILED VectorXd KernelMixture::pdf(const Grid& grid) const {
  if (grid.dimension() != dimension()) {
    throw InvalidInput(text("`grid` has ", grid.dimension(), " axes but the dimension is ",
                            dimension(), "; give it one for each column"));
  }
  const Job job(parts_.options, "density");
  const Index runs = divide_up(grid.size(), 1 << 21);  // bounds the workspace
  VectorXd values(grid.size());
  for (Index run = 0; run < runs; ++run) {
    const Index first = run * grid.size() / runs;
    const Index count = (run + 1) * grid.size() / runs - first;
    values.segment(first, count) = exponentials(
        workings_->evaluate(grid.points(first, count), Goal::sum, job.step(run, runs)).log_sum);
  }
  return values;
}

SDKDE_COMPILED Grid KernelMixture::grid(Index points_per_axis) const {
  const Sample& centres = parts_.centres;
  const double tail = 1e-3 / static_cast<double>(dimension());
  const VectorXd margin = parts_.bandwidth.widths() *
                          std::min(parts_.kernel.reach(), parts_.kernel.is_gaussian() ? 4.0 : 6.0);
  VectorXd lower(dimension());
  VectorXd upper(dimension());
  for (Index j = 0; j < dimension(); ++j) {
    const double low = detail::quantile(centres, j, tail);
    const double high = detail::quantile(centres, j, 1 - tail);
    double from = std::max(centres.lower()[j], low - (high - low) / 2) - margin[j];
    double to = std::min(centres.upper()[j], high + (high - low) / 2) + margin[j];
    const AxisMap map = parts_.domain.map(j);
    if (map.axis.is_periodic() && (from < map.axis.lower() || to > map.axis.upper())) {
      from = -infinity;
      to = infinity;
    }
    lower[j] = from <= map.axis.lower() ? map.axis.lower() : map.backward(from);
    upper[j] = to >= map.axis.upper() ? map.axis.upper() : map.backward(to);
  }
  return {lower, upper, points_per_axis};
}

SDKDE_COMPILED MatrixXd KernelMixture::score(const Points& points) const {
  require_queries(points, dimension());
  Sums sums = workings_->evaluate(points, Goal::gradient, {parts_.options, "gradient"});
  parts_.bandwidth.colour_gradient(sums.gradient);
  for (Index i = 0; i < points.rows() && !parts_.domain.is_all_space(); ++i) {
    for (Index j = 0; j < dimension(); ++j) {
      const Mapped y = sums.log_sum[i] > -infinity
                           ? parts_.domain.maps()[to_size(j)].forward(points(i, j))
                           : Mapped{0, 0, 0};
      sums.gradient(i, j) = sums.gradient(i, j) * y.slope + y.bend;
    }
  }
  return std::move(sums.gradient);
}

SDKDE_COMPILED VectorXd KernelMixture::leave_one_out_log_pdf() const {
  VectorXd logs = workings_->sum().leave_one_out({parts_.options, "density"});
  if (!parts_.domain.is_bent()) return logs;
  MatrixXd points = parts_.origins.points();
  Rows rows = points;
  parts_.domain.to_user(rows);
  for (Index i = 0; i < logs.size(); ++i) logs[i] += parts_.domain.enter(rows, i);
  return logs;
}

inline VectorXd map_each(VectorXd values, const Job& job, const std::function<double(double)>& f) {
  job.for_each_run(values.size(), 512, [&](Index first, Index count) {
    for (double& value : values.segment(first, count)) value = f(value);
  });
  return values;
}

SDKDE_COMPILED VectorXd KernelMixture::cdf(const Points& points) const {
  const Cumulative& line = workings_->line("cdf");
  if (points.cols() != 1 || points.hasNaN())
    require_queries(points, 1);  // infinite points are fine
  return map_each(points, {parts_.options, "cdf"}, [&](double x) { return line.cdf(x); });
}

SDKDE_COMPILED VectorXd KernelMixture::quantile(const VectorXd& probabilities) const {
  for (Index i = 0; i < probabilities.size(); ++i) {
    if (probabilities[i] >= 0 && probabilities[i] <= 1) continue;
    throw InvalidInput(text("`probabilities` has ", probabilities[i], " at row ", i,
                            "; they must lie from 0 to 1"),
                       {.row = i});
  }
  const Cumulative& line = workings_->line("quantile");
  return map_each(probabilities, {parts_.options, "quantile"},
                  [&](double p) { return line.quantile(p, parts_.kernel.is_compact()); });
}

SDKDE_COMPILED MatrixXd KernelMixture::draw(Index count, std::uint64_t seed) const {
  if (count < 0 || count > max_rows / dimension()) {
    throw InvalidInput(
        text("`count` is ", count, "; it must lie from 0 to ", max_rows / dimension()));
  }
  return workings_->draws().random(count, seed, {parts_.options, "draws"});
}

/// The region p ≥ level holds the mass P(p(X) ≥ level), so the level is a quantile of p at draws.
SDKDE_COMPILED double KernelMixture::level(double mass) const {
  if (!(mass > 0 && mass < 1))
    throw InvalidInput(text("`mass` is ", mass, "; it must lie between 0 and 1, such as 0.95"));
  VectorXd logs = workings_->drawn_logs.get([&] {
    return log_pdf(workings_->draws().even(Index{1} << (dimension() <= 2 ? 17 : 18),
                                           {parts_.options, "draws"}));
  });
  const auto at =
      logs.begin() +
      std::min(logs.size() - 1, static_cast<Index>((1 - mass) * static_cast<double>(logs.size())));
  std::nth_element(logs.begin(), at, logs.end());
  return std::exp(*at);
}

}  // namespace sdkde::detail
