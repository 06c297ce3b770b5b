#pragma once

#include "../base/lazy.hpp"
#include "../linear/dense.hpp"
#include "../statistics/quantile.hpp"
#include "cumulative.hpp"
#include "kernel_mixture.hpp"
#include "mirrored_sum.hpp"
#include "sampler.hpp"

namespace sdkde::detail {

struct KernelMixture::Workings {
  const MixtureParts& parts;
  Folding folding;
  std::array<Lazy<std::unique_ptr<MirroredSum>>, 2> sums{};  // with images, and with folds
  Lazy<Sampler> sampler{};
  Lazy<Cumulative> cumulative{};
  Lazy<VectorXd> drawn_logs{};  // the log-density at even draws

  /// One-point queries count as a batch of the default size.
  const MirroredSum& sum(Index queries = 4096) const {
    const bool folds = folding.pays_for(queries);
    return *sums[folds ? 1 : 0].get([&] {
      return std::make_unique<MirroredSum>(parts, folds ? folding.folds : std::vector<Fold>());
    });
  }

  /// With `log_sum` as the log-density in the user's units.
  Sums evaluate(const Points& points, Goal goal, const Job& job) const {
    const Domain& domain = parts.domain;
    if (domain.is_all_space()) return sum(points.rows())(points, goal, job);
    MatrixXd working = points;
    Rows rows = working;
    VectorXd log_slopes(points.rows());
    job.silent().for_each_run(points.rows(), 1 << 14, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i) log_slopes[i] = domain.enter(rows, i);
    });
    // A bend magnifies absolute errors.
    Sums at = sum(points.rows())(working,
                                 goal == Goal::sum && domain.is_bent() ? Goal::log_sum : goal, job);
    at.log_sum += log_slopes;
    return at;
  }

  const Sampler& draws() const {
    return sampler.get([&] { return Sampler(parts); });
  }

  MatrixXd even_draws() const {
    return draws().even(Index{1} << (parts.centres.dimension() <= 2 ? 17 : 18),
                        {parts.options, "draws"});
  }

  /// Points with the estimate's mean.
  Sample stand_in() const { return parts.domain.is_all_space() ? parts.centres : even_draws(); }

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
  // NOLINTNEXTLINE(modernize-make-unique): an aggregate
  workings_.reset(
      new Workings{parts_, parts_.domain.folding(parts_.centres, parts_.bandwidth, parts_.kernel,
                                                 *parts_.options.tolerance)});
  // Images wait for the first query, unless there may be too many, which the fit must report.
  if (parts_.domain.is_all_space() || dimension() > 2 ||
      parts_.bandwidth.widths().maxCoeff() >
          (parts_.centres.upper() - parts_.centres.lower()).minCoeff())
    workings_->sum(0);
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
  if (parts_.domain.is_all_space()) {
    if (std::optional<VectorXd> values = workings_->sum().on_grid(grid, job))
      return std::move(*values);
  }
  const Index runs = divide_up(grid.size(), 1 << 21);  // bounds the workspace
  VectorXd values = large_vector<double>(grid.size());
  for (Index run = 0; run < runs; ++run) {
    const Index first = run * grid.size() / runs;
    const Index count = (run + 1) * grid.size() / runs - first;
    const VectorXd logs =
        workings_->evaluate(grid.points(first, count), Goal::sum, job.step(run, runs)).log_sum;
    job.silent().for_each_run(count, 1 << 14, [&](Index begin, Index size) {
      for (Index i = begin; i < begin + size; ++i) values[first + i] = std::exp(logs[i]);
    });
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
    const Quantiles quantiles(centres, j);
    const double low = quantiles(tail);
    const double high = quantiles(1 - tail);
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
  if (points.rows() == 0) return MatrixXd::Zero(0, dimension());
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
  VectorXd logs = workings_->sum(parts_.centres.size()).leave_one_out({parts_.options, "density"});
  if (!parts_.domain.is_bent()) return logs;
  MatrixXd points = parts_.origins.points();
  Rows rows = points;
  parts_.domain.to_user(rows);
  for (Index i = 0; i < logs.size(); ++i) logs[i] += parts_.domain.enter(rows, i);
  return logs;
}

inline VectorXd mean_of(const Sample& sample) {
  const VectorXd weights = sample.weights();
  VectorXd mean(sample.dimension());
  for (Index j = 0; j < mean.size(); ++j) mean[j] = sample.points().col(j).dot(weights);
  return mean;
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
SDKDE_COMPILED double KernelMixture::log_level(double mass) const {
  if (!(mass > 0 && mass < 1))
    throw InvalidInput(text("`mass` is ", mass, "; it must lie between 0 and 1, such as 0.95"));
  VectorXd logs = workings_->drawn_logs.get([&] { return log_pdf(workings_->even_draws()); });
  const auto at =
      logs.begin() +
      std::min(logs.size() - 1, static_cast<Index>((1 - mass) * static_cast<double>(logs.size())));
  std::nth_element(logs.begin(), at, logs.end());
  return *at;
}

/// Kernels add their covariance to the centres'. Folds and stretches have no such formula.
SDKDE_COMPILED MatrixXd KernelMixture::covariance() const {
  const Sample points = workings_->stand_in();
  const VectorXd centre = mean_of(points);
  const Job job(parts_.options, "covariance");
  MatrixXd spread = gram_matrix(
      points.size(), dimension(),
      [&](Index first, Rows rows) {
        for (Index j = 0; j < rows.cols(); ++j) {
          for (Index i = 0; i < rows.rows(); ++i)
            rows(i, j) =
                (points.points()(first + i, j) - centre[j]) * std::sqrt(points.weight(first + i));
        }
      },
      job);
  if (parts_.domain.is_all_space()) spread += parts_.bandwidth.matrix();
  return spread;
}

SDKDE_COMPILED VectorXd KernelMixture::mean() const { return mean_of(workings_->stand_in()); }

}  // namespace sdkde::detail
