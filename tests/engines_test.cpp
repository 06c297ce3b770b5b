// Every engine and instruction set against brute force, in the units that the tolerance bounds.
#include "from_parts.hpp"

namespace engines_test {

using namespace truth;
using namespace sdkde::detail;
using sdkde::Goal;
using sdkde::Job;
using sdkde::Request;
using sdkde::SelfTerm;
using sdkde::Sources;
using sdkde::Sums;
using Chooser = Engines (*)(const Sources&);

/// An engine that costs nothing, so that the planner takes it wherever it applies.
struct Favoured final : sdkde::Engine {
  Engines::Pointer inner;

  explicit Favoured(Engines::Pointer engine) : inner(std::move(engine)) {}

  bool applies(const Request& request) const override { return inner->applies(request); }
  double cost(const Request& /*request*/) const override { return 0; }
  void evaluate(const Request& request, const Job& job, Sums& sums) const override {
    inner->evaluate(request, job, sums);
  }
  bool prepare_for_points(const Job& job) const override { return inner->prepare_for_points(job); }
  std::optional<double> log_sum_at(sdkde::Points point, double log_floor) const override {
    return inner->log_sum_at(point, log_floor);
  }
};

Engines cheapest(const Sources& sources) {
  return sources.kernel.is_gaussian() ? gaussian_engines(sources) : radial_engines(sources);
}

Engines direct(const Sources& sources) { return {cheapest(sources).exact}; }

/// The lattice for a Gaussian, and running sums or splatting for the other kernels.
Engines fast(const Sources& sources) {
  Engines engines = cheapest(sources);
  if (engines.fast) engines.fast = std::make_unique<Favoured>(std::move(engines.fast));
  return engines;
}

Sources on(Isa isa, Sources sources) {
  sources.isa = isa;
  return sources;
}

double log_sum_at(const KernelSum& sum, const MatrixXd& point) {
  return sum.log_sum_at(point, -infinity, Job());
}

sdkde::RadialKernel gaussian(Index d) { return sdkde::RadialKernel::of<sdkde::Gaussian>(d); }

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
  double worst(double tolerance, Chooser engines, Isa isa = best_isa()) const {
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

TEST_CASE("each engine keeps each tolerance on awkward data") {
  Random random(1);
  for (const Index d : {1, 2, 3, 6}) {
    bool plain = d % 2 == 0;
    for (const std::string& kind : data_kinds) {
      plain = !plain;
      const MatrixXd x = awkward(kind, 2500, d, random);
      const double h = 0.04 * static_cast<double>(d * d) * (1 + random.uniform());
      const Problem problem(
          plain ? sdkde::Sample(x) : sdkde::Sample(x, awkward_weights(x.rows(), random)),
          plain ? sdkde::Bandwidth::isotropic(std::min(h, 0.8), d)
                : random_bandwidth(std::min(h, 0.8), d, random),
          random);
      for (const double tolerance : {1e-2, 1e-4, 1e-6, 1e-8, 1e-10, 0.0}) {
        CAPTURE(d, kind, plain, tolerance);
        CHECK(problem.worst(tolerance, direct) <= 1);
        if (d <= 3 && tolerance > 0) CHECK(problem.worst(tolerance, fast) <= 1);
      }
    }
  }
}

TEST_CASE("each instruction set that this processor has gives the right sums") {
  Random random(2);
  for (const Index d : {1, 2, 3, 5, 17, 70}) {
    const Problem problem(random.normals(1300, d), random_bandwidth(0.3 * std::sqrt(d), d, random),
                          random);
    for (const Isa isa : {Isa::portable, Isa::baseline, Isa::avx2, Isa::avx512}) {
      for (const double tolerance : {1e-4, 1e-6, 1e-9}) {
        if (isa > best_isa()) continue;
        CAPTURE(d, isa, tolerance);
        CHECK(problem.worst(tolerance, direct, isa) <= 1);
        if (d <= 3) CHECK(problem.worst(tolerance, fast, isa) <= 1);
      }
    }
  }
}

TEST_CASE("float holds in many dimensions, whether kernels overlap or not") {
  Random random(3);
  for (const double h : {0.05, 0.4, 1.0}) {
    for (const char* kind : {"smooth", "far clusters", "outliers", "spike"}) {
      MatrixXd x = awkward(kind, 1500, 24, random);
      x.bottomRows(500) = x.topRows(500) + h * random.normals(500, 24) / 2;
      const VectorXd weights = random.normals(1500, 1).array().exp();
      const Problem problem({x, weights}, sdkde::Bandwidth::isotropic(h, 24), random);
      CAPTURE(h, kind);
      CHECK(problem.worst(1e-4, direct) <= 1);
      CHECK(problem.worst(1e-6, direct) <= 1);
    }
  }
}

TEST_CASE("the lattice holds in its worst case: light points at every distance from a heavy one") {
  Random random(4);
  for (const Index d : {1, 2, 3}) {
    MatrixXd x = MatrixXd::Zero(40000, d);
    const VectorXi light = some_rows(x.rows(), 120);
    for (Index i = 4; i < light.size(); ++i) x(light[i], i % d) = static_cast<double>(i) / 17;
    const Problem problem(x, sdkde::Bandwidth::isotropic(1, d), random);
    for (const double tolerance : {1e-2, 1e-3, 1e-4, 1e-6, 1e-8, 1e-10}) {
      CAPTURE(d, tolerance);
      CHECK(problem.worst(tolerance, fast) <= 1);
    }
  }
}

/// The worst error of a sum, and of a source's own without its term, in tolerances.
double worst_error(const Sources& sources, const MatrixXd& queries, Chooser engines) {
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

std::vector<sdkde::RadialKernel> other_kernels(Index d) {
  using namespace sdkde;
  return {RadialKernel::of<Exponential>(d), RadialKernel::of<Uniform>(d),
          RadialKernel::of<Triangular>(d),  RadialKernel::of<Triweight>(d),
          RadialKernel::of<Tricube>(d),     RadialKernel::of<Cosine>(d)};
}

TEST_CASE("the other kernels are right in each engine and instruction set") {
  Random random(5);
  for (const Index d : {1, 3, 30}) {
    int turn = 0;
    for (const std::string& kind : data_kinds) {
      const MatrixXd x = awkward(kind, d < 30 ? 1500 : 300, d, random);
      const auto sample =
          ++turn % 2 == 0 ? sdkde::Sample(x) : sdkde::Sample(x, awkward_weights(x.rows(), random));
      const sdkde::Bandwidth bandwidth = random_bandwidth(d < 30 ? 0.2 : 1.5, d, random);
      const MatrixXd queries = x.topRows(13) + 0.2 * random.normals(13, d);
      for (const sdkde::RadialKernel& kernel : other_kernels(d)) {
        const Isa isa = std::min(best_isa(), static_cast<Isa>(++turn % 5));
        CAPTURE(d, kind, isa, kernel.reach());
        CHECK(worst_error(on(isa, {sample, bandwidth, kernel, 1e-6}), queries, direct) <= 1);
        if (d == 1) CHECK(worst_error({sample, bandwidth, kernel, 1e-6}, queries, fast) <= 1);
      }
    }
  }
}

TEST_CASE("compressed sources keep a grid's values within the tolerance of the peak") {
  Random random(7);
  const MatrixXd grid = sdkde::Grid(-2.03, 3.1, 41).points();
  for (const std::string& kind : data_kinds) {
    const MatrixXd x = awkward(kind, 30000, 1, random);
    const auto sample =
        kind < "p" ? sdkde::Sample(x) : sdkde::Sample(x, awkward_weights(x.rows(), random));
    const sdkde::Bandwidth bandwidth = random_bandwidth(0.3, 1, random);
    for (const sdkde::RadialKernel& kernel : other_kernels(1)) {
      const auto values = [&](double tolerance, Chooser engines) {
        const KernelSum sum({sample, bandwidth, kernel, tolerance}, engines);
        return exponentials(sum({grid, Goal::sum}, Job()).log_sum);
      };
      const VectorXd right = values(0, direct);
      for (const double tolerance : {1e-3, 1e-6, 1e-8}) {
        CAPTURE(kind, kernel.reach(), tolerance);
        CHECK(gap(values(tolerance, fast), right) <= tolerance * right.maxCoeff());
      }
    }
  }
}

TEST_CASE("splatting gives the sums at a grid's points") {
  Random random(11);
  for (const Index d : {2, 3}) {
    const sdkde::Grid grid(column({-2.1, -1, 0.3}).head(d), column({1.7, 3, 2.5}).head(d),
                           column({23, 17, 6}).head(d));
    int turn = 0;
    for (const std::string& kind : data_kinds) {
      const sdkde::Sample sample(awkward(kind, 200, d, random), awkward_weights(200, random));
      for (const sdkde::RadialKernel& kernel : other_kernels(d)) {
        if (!kernel.is_compact()) continue;
        const Isa isa = std::min(best_isa(), static_cast<Isa>(++turn % 3));
        const sdkde::Bandwidth h = random_bandwidth(0.05 * std::pow(3, turn % 4), d, random);
        const KernelSum sum(on(isa, {sample, h, kernel, 1e-9}), fast);
        const MatrixXd points = grid.points();
        const Request on_grid{.points = points, .goal = Goal::sum, .grid = &grid};
        const VectorXd right = exponentials(sum({points, Goal::log_sum}, Job()).log_sum);
        CAPTURE(d, kind, turn);
        CHECK(fast(sum.sources()).fast->applies(on_grid));
        CHECK(gap(exponentials(sum(on_grid, Job()).log_sum), right) <= 1e-12);
      }
    }
  }
}

TEST_CASE("a grid far from the origin keeps the tolerance") {
  const MatrixXd x = 1.7e9 + 3e-3 * Random(10).normals(60000, 1).array();
  const sdkde::Grid grid(1.7e9 - 0.005, 1.7e9 + 0.005, 16);
  const auto values = [&](double tolerance) {
    return sdkde::KDE<sdkde::Epanechnikov>(x, sdkde::FixedBandwidth{1e-3},
                                           sdkde::Options{tolerance})
        .pdf(grid);
  };
  CHECK(gap(values(1e-6), values(0)) <= 1e-6 * values(0).maxCoeff());
}

TEST_CASE("a tree of many buckets, and a lattice for one point at a time, are right") {
  Random random(8);
  for (const Index d : {1, 2, 4}) {
    for (const std::string& kind : data_kinds) {
      const sdkde::Sample sample(awkward(kind, 20000, d, random));
      const Sources sources(sample, random_bandwidth(0.03, d, random), gaussian(d), 1e-6);
      MatrixXd queries = sample.points().topRows(12);
      for (Index i = 0; i < queries.rows(); ++i)
        queries.row(i) += 1e-3 * std::pow(2, i) * random.normals(1, d);
      CAPTURE(d, kind);
      CHECK(worst_error(sources, queries, cheapest) <= 1);
    }
  }
}

/// Each row is replaced by all its images on one axis.
sdkde::Sample with_images(const sdkde::Sample& sample, Index j, const sdkde::Axis& axis,
                          double width) {
  const Index n = sample.size();
  const Index copies = std::ssize(images_of(0, axis, width));
  MatrixXd x = sample.points().replicate(copies, 1);
  for (Index i = 0; i < n; ++i) {
    for (Index k = 0; const double place : images_of(x(i, j), axis, width))
      x(i + n * k++, j) = place;
  }
  return {x, sample.weights().replicate(copies, 1)};
}

TEST_CASE("folds give the sums that images do") {
  using sdkde::Axis;
  Random random(9);
  const MatrixXd x = awkward("box", 300, 4, random);
  const sdkde::Sample sample(x, awkward_weights(300, random));
  MatrixXd queries = awkward("box", 40, 4, random);
  queries.row(3) << 0, 2, 0, 2;  // on the ends
  const std::vector<Axis> axes{Axis::bounded(0, 2), Axis::periodic(0, 2), Axis::real(),
                               Axis::at_most(2)};
  for (const double h : {0.1, 0.5, 1.5}) {
    const auto bandwidth = sdkde::Bandwidth::diagonal(h * column({1, 0.7, 1.2, 0.9}));
    sdkde::Sample imaged = sample;
    for (Index j = 0; j < 4; ++j) imaged = with_images(imaged, j, axes[to_size(j)], 1.2 * h);
    const double log_copies = std::log(real(imaged.size()) / real(sample.size()));
    for (const double tolerance : {1e-6, 1e-10}) {
      const KernelSum sum({sample.with_support(axes), bandwidth, gaussian(4), tolerance}, cheapest);
      const Sums sums = sum({queries, Goal::gradient}, Job());
      for (Index i = 0; i < queries.rows(); i += 3) {
        const Sum right = brute_force(imaged, bandwidth.factor(), queries.row(i));
        CAPTURE(h, tolerance, i);
        CHECK_THAT(sums.log_sum[i], near(right.log_sum + log_copies, tolerance));
        CHECK_THAT(log_sum_at(sum, queries.row(i)), near(sums.log_sum[i], 1e-12));
        CHECK(gap(sums.gradient.row(i).transpose(), right.mean_offset) <= 10 * tolerance);
      }
    }
  }
}

TEST_CASE("a source can leave its own term out") {
  Random random(6);
  for (const std::string& kind : data_kinds) {
    const sdkde::Sample sample(awkward(kind, 1200, 2, random), awkward_weights(1200, random));
    const sdkde::Bandwidth bandwidth = random_bandwidth(0.1, 2, random);
    const KernelSum sum({sample, bandwidth, gaussian(2), 1e-6}, cheapest);
    const Sums sums = sum({sample.points(), Goal::log_sum, SelfTerm::left_out}, Job());
    for (Index i = 0; i < 60; ++i) {
      const double right =
          brute_force(sample, bandwidth.factor(), sample.points().row(i), i).log_sum;
      CAPTURE(kind, i);
      CHECK_THAT(sums.log_sum[i], near(right, 1e-6 * (1 - right)));
    }
  }
}

}  // namespace engines_test
