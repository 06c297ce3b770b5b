// Kernel sums with their brute-force answers, and the means to force an engine on them.
#pragma once

#include "from_parts.hpp"

namespace engine_problems {

using namespace truth;
using namespace sdkde::detail;
using sdkde::Goal;
using sdkde::Job;
using sdkde::Request;
using sdkde::SelfTerm;
using sdkde::Sources;
using sdkde::Sums;

/// An engine that costs nothing, so that the planner takes it wherever it applies.
struct Favoured final : sdkde::Engine {
  Engines::Pointer inner;

  explicit Favoured(Engines::Pointer engine) : inner(std::move(engine)) {}

  bool applies(const Request& request) const override { return inner->applies(request); }
  double cost(const Request& /*request*/) const override { return 0; }
  bool leaves_out_self_terms() const override { return inner->leaves_out_self_terms(); }
  void evaluate(const Request& request, const Job& job, Sums& sums) const override {
    inner->evaluate(request, job, sums);
  }
  bool prepare_for_points(const Job& job) const override { return inner->prepare_for_points(job); }
  std::optional<double> log_sum_at(sdkde::Points point, double log_floor) const override {
    return inner->log_sum_at(point, log_floor);
  }
};

inline Engines cheapest(const Sources& sources) {
  return sources.kernel.is_gaussian() ? gaussian_self_engines(sources) : radial_engines(sources);
}

inline Engines direct(const Sources& sources) { return {cheapest(sources).exact}; }

/// The exact engine, and the last that was added to it: the lattice for a Gaussian in few
/// dimensions, and running sums or splatting for the other kernels where they serve.
inline Engines fast(const Sources& sources) {
  Engines all = cheapest(sources);
  Engines two{std::move(all.exact)};
  const auto last =
      std::find_if(all.others.rbegin(), all.others.rend(), [](auto& e) { return e != nullptr; });
  if (last != all.others.rend()) two.add(new Favoured(std::move(*last)));
  return two;
}

/// The share of a request's rows that this engine answers.
inline double answered_share(const sdkde::Engine& engine, const Request& request) {
  Sums sums(request, 0);
  if (engine.applies(request)) engine.evaluate(request, Job(), sums);
  return real(std::count(sums.answered.begin(), sums.answered.end(), 1)) /
         real(request.points.rows());
}

inline Sources on(Isa isa, Sources sources) {
  sources.isa = isa;
  return sources;
}

inline double log_sum_at(const KernelSum& sum, const MatrixXd& point) {
  return sum.log_sum_at(point, -infinity, Job());
}

inline sdkde::RadialKernel gaussian(Index d) { return sdkde::RadialKernel::of<sdkde::Gaussian>(d); }

struct Problem {
  sdkde::Sample sample;
  sdkde::Bandwidth bandwidth;
  MatrixXd queries;
  VectorXi checked;
  std::vector<Sum> at_queries{};
  std::vector<Sum> at_sources{};

  Problem(sdkde::Sample points, sdkde::Bandwidth h, Random& random)
      : sample(std::move(points)),
        bandwidth(std::move(h)),
        queries(random.normals(sample.size(), sample.dimension())),
        checked(some_rows(sample.size(), 120)) {
    // From on top of a source to far out in the tails.
    for (Index i = 0; i < queries.rows(); ++i)
      queries.row(i) *= i % 9 == 0 ? 25 : static_cast<double>(i % 9) / 2;
    bandwidth.colour(queries);
    queries += sample.points();
    checked.head(4) = all_rows(4);
    for (const int row : checked) {
      at_queries.push_back(brute_force(sample, bandwidth.factor(), queries.row(row)));
      at_sources.push_back(brute_force(sample, bandwidth.factor(), sample.points().row(row)));
    }
  }

  /// The worst error of any goal, as a multiple of what the tolerance allows it.
  double worst(double tolerance, EngineMaker engines, Isa isa = best_isa()) const {
    const KernelSum sum(on(isa, {sample, bandwidth, gaussian(sample.dimension()), tolerance}),
                        engines);
    const sdkde::Options options;
    const Job job = options.job("test");
    const Sums logs = sum({queries, Goal::log_sum}, job);
    const Sums plain = sum({queries, Goal::sum}, job);
    const Sums slopes = sum({queries, Goal::gradient}, job);
    const Sums shifts = sum({sample.points(), Goal::mean_shift, SelfTerm::included}, job);
    double peak = 0;
    for (const Sum& right : at_sources) peak = std::max(peak, std::exp(right.log_sum));

    Eigen::Array<double, 6, 1> errors = Eigen::Array<double, 6, 1>::Zero();
    for (Index i = 0; i < checked.size(); ++i) {
      const int row = checked[i];
      const Sum& right = at_queries[to_size(i)];
      const double depth = 1 - right.log_sum;
      const Eigen::Array<double, 6, 1> here{
          std::abs(logs.log_sum[row] - right.log_sum) / depth,
          std::abs(log_sum_at(sum, queries.row(row)) - right.log_sum) / depth,
          std::abs(std::exp(plain.log_sum[row]) - std::exp(right.log_sum)) / peak,
          std::abs(slopes.log_sum[row] - right.log_sum) / depth,
          (slopes.gradient.row(row).transpose() - right.mean_offset).norm() / (10 * depth),
          sample.weight(row) == 0
              ? 0
              : (shifts.gradient.row(row).transpose() - at_sources[to_size(i)].mean_offset).norm() /
                    20};
      if (!here.allFinite()) return infinity;
      errors = errors.max(here);
    }
    errors /= std::max(tolerance, 1e-12);
    UNSCOPED_INFO(
        "log, one point, sum, log with gradient, gradient, shift: " << errors.transpose());
    return errors.maxCoeff();
  }
};

/// The worst error of a sum, and of a source's own without its term, in tolerances.
inline double worst_error(const Sources& sources, const MatrixXd& queries, EngineMaker engines) {
  const KernelSum sum(sources, engines);
  const MatrixXd& x = sources.sample.points();
  const VectorXd logs = sum({queries, Goal::log_sum}, Job()).log_sum;
  const VectorXd others = sum({x, Goal::log_sum, SelfTerm::left_out}, Job()).log_sum;
  const auto error = [&](double found, const VectorXd& point, Index left_out) {
    const double right =
        brute_force(sources.sample, sources.bandwidth.factor(), point, left_out, [&](double r) {
          return sources.kernel.log_at(r);
        }).log_sum;
    if (found == right) return 0.0;
    return std::isfinite(found - right) ? std::abs(found - right) / (1 - right) : infinity;
  };
  double worst = 0;
  for (Index i = 0; i < queries.rows(); ++i) {
    worst = std::max({worst, error(logs[i], queries.row(i), -1), error(others[i], x.row(i), i),
                      error(log_sum_at(sum, queries.row(i)), queries.row(i), -1)});
  }
  return worst / sources.tolerance;
}

inline std::vector<sdkde::RadialKernel> other_kernels(Index d) {
  using namespace sdkde;
  return {RadialKernel::of<Exponential>(d), RadialKernel::of<Uniform>(d),
          RadialKernel::of<Triangular>(d),  RadialKernel::of<Triweight>(d),
          RadialKernel::of<Tricube>(d),     RadialKernel::of<Cosine>(d)};
}

}  // namespace engine_problems
