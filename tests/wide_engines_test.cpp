// The engines for many dimensions, against brute force.
#include "engine_problems.hpp"

namespace wide_engines_test {

using namespace engine_problems;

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

/// The worst error at some of the sources, without their own terms, in tolerances.
double worst_left_out(const KernelSum& sum) {
  const Sources& sources = sum.sources();
  const MatrixXd& x = sources.sample.points();
  const VectorXd logs =
      sum({x, Goal::log_sum, SelfTerm::left_out}, sdkde::Options().job("test")).log_sum;
  VectorXi rows = some_rows(x.rows(), 40);
  rows.head(4) = all_rows(4);
  VectorXd errors(rows.size());
  for (Index i = 0; const int row : rows) {
    const double right =
        brute_force(sources.sample, sources.bandwidth.factor(), x.row(row), row).log_sum;
    errors[i++] = std::abs(logs[row] - right) / (1 - right);
  }
  return errors.allFinite() ? errors.maxCoeff() / sources.tolerance : infinity;
}

Engines symmetric(const Sources& sources) {
  const auto* exact = new DirectEngine<GaussianSummer>(sources);
  Engines engines{Engines::Pointer(exact)};
  engines.add(new Favoured(std::make_unique<SymmetricEngine<>>(sources, *exact)));
  return engines;
}

TEST_CASE("meeting each pair once gives the shifts and the sums without self terms") {
  Random random(1);
  for (const auto& [kind, h] : {std::pair{"smooth", 1.0}, {"smooth", 0.2}, {"heavy tails", 2.0}}) {
    const MatrixXd x = awkward(kind, 2300, 13, random);
    const VectorXd weights = ((h < 1 ? 0 : 0.5) * random.normals(2300, 1).array()).exp();
    const Problem problem({x, weights}, random_bandwidth(h, 13, random), random);
    for (const double tolerance : {1e-4, 1e-9}) {
      CAPTURE(kind, h, tolerance);
      const KernelSum sum({problem.sample, problem.bandwidth, gaussian(13), tolerance}, symmetric);
      CHECK(worst_left_out(sum) <= 1);
      if (tolerance > 1e-6) CHECK(problem.worst(tolerance, symmetric) <= 1);
    }
  }
  const Sources sources(random.normals(1500, 13), sdkde::Bandwidth::isotropic(1, 13), gaussian(13),
                        1e-4);
  CHECK(answered_share(*symmetric(sources).others[1],
                       {sources.sample.points(), Goal::log_sum, SelfTerm::left_out}) == 1);
}

#ifdef SDKDE_AVX2

template <class Fast>
Engines forced(const Sources& sources) {
  Engines engines = direct(sources);
  engines.add(new Favoured(std::make_unique<Fast>(sources)));
  return engines;
}

TEST_CASE("screening keeps each tolerance") {
  Random random(2);
  for (bool plain = false; const std::string& kind : data_kinds) {
    plain = !plain;
    const MatrixXd x = awkward(kind, 1430, 19, random);
    const Problem problem(
        plain ? sdkde::Sample(x) : sdkde::Sample(x, awkward_weights(x.rows(), random)),
        random_bandwidth(0.2, 19, random), random);
    CAPTURE(kind);
    CHECK(problem.worst(plain ? 1e-9 : 1e-4, forced<ScreenedEngine<>>) <= 1);
  }
}

TEST_CASE("rows near a subspace are screened on its axes") {
  if (best_isa() < Isa::avx2) return;
  Random random(4);
  MatrixXd x =
      random.normals(4500, 9) * random.normals(9, 64) / 8 + 0.004 * random.normals(4500, 64);
  x.row(1) *= 30;
  const KernelSum sum({x, sdkde::Bandwidth::isotropic(0.1, 64), gaussian(64), 1e-6}, cheapest);
  const Request request{sum.sources().sample.points(), Goal::log_sum, SelfTerm::left_out};
  const Screen screen = ScreenTrial(sum.sources(), request).best();
  CHECK((screen.axes.cols() >= 8 && screen.axes.cols() <= 21));
  CHECK(gap(screen.axes.transpose() * screen.axes, identity(screen.axes.cols())) < 1e-12);
  CHECK(screen.cost < direct(sum.sources()).exact->cost(request) / 2);
  CHECK(worst_left_out(sum) <= 1);
}

TEST_CASE("the tree is chosen where it prunes nearly everything") {
  Random random(6);
  MatrixXd x = random.normals(20000, 24);
  x += 30 * random.normals(100, 24).replicate(200, 1);
  const Sources sources(x, sdkde::Bandwidth::isotropic(1, 24), gaussian(24), 1e-4);
  const Request request{x, Goal::mean_shift, SelfTerm::included};
  const double cost = direct(sources).exact->cost(request);
  CHECK(cost < ScreenedEngine<>(sources).cost(request));
  CHECK(cost < FixedPointEngine<>(sources).cost(request));
}

TEST_CASE("a far sentinel in some rows does not cost the others their close neighbours") {
  Random random(7);
  MatrixXd x = 3 * random.normals(2400, 17);
  x.topRows(20).array() += 1e5;
  x.middleRows(100, 100) = x.bottomRows(100) + 0.2 * random.normals(100, 17);
  const KernelSum sum({x, sdkde::Bandwidth::isotropic(1, 17), gaussian(17), 1e-4},
                      forced<FixedPointEngine<>>);
  const MatrixXd shifts = sum({x, Goal::mean_shift, SelfTerm::included}, Job()).gradient;
  for (Index row = 100; row < 200; row += 10) {
    const Sum right = brute_force(sum.sources().sample, identity(17), x.row(row));
    CHECK((shifts.row(row).transpose() - right.mean_offset).norm() <= 20 * 1e-4);
  }
}

TEST_CASE("shifts in fixed point keep the tolerance") {
  Random random(5);
  for (Index d = 10; const std::string& kind : data_kinds) {
    MatrixXd x = awkward(kind, 2100, d += 3, random);
    x.row(5) = x.row(6) = x.row(7).array() + 4;  // a clipped pair
    const double h = 0.33 * std::sqrt(real(d)) * (kind == "box" ? 0.6 : 1);
    const KernelSum sum({x, sdkde::Bandwidth::isotropic(h, d), gaussian(d), 1e-4},
                        forced<FixedPointEngine<>>);
    const Request request{sum.sources().sample.points(), Goal::mean_shift, SelfTerm::included};
    const MatrixXd shifts = sum(request, sdkde::Options().job("test")).gradient;
    double worst = 0;
    for (Index row = 0; row < x.rows(); row += row < 8 ? 1 : 29) {
      const Sum right = brute_force(sum.sources().sample, h * identity(d), x.row(row));
      worst = std::max(worst, (shifts.row(row).transpose() - right.mean_offset).norm());
    }
    CAPTURE(kind);
    CHECK(shifts.allFinite());
    CHECK(worst <= 20 * 1e-4);
    if (best_isa() >= Isa::avx2 && (kind == "smooth" || kind == "ties"))
      CHECK(answered_share(FixedPointEngine<>(sum.sources()), request) > 0.5);
  }
}

#endif

}  // namespace wide_engines_test
