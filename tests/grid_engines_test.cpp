// The engines that serve grids, against full sums.
#include "engine_problems.hpp"

namespace grid_engines_test {

using namespace engine_problems;

/// A user's kernel, with a corner away from its centre and its edge.
struct Kinked {
  static constexpr double radius = 2;
  static double profile(double r) { return r < 0.7 ? 1.35 - r : 1 - r / 2; }
};

/// One with a corner that never ends.
struct Mesa {
  static double log_profile(double r) { return std::min(0.0, 3 * (1 - r)); }
};

Engines binned(const Sources& sources) {
  Engines engines = direct(sources);
  engines.add(new Favoured(std::make_unique<BinnedEngine<>>(sources)));
  return engines;
}

TEST_CASE("binning keeps a grid's values within the tolerance of the peak") {
  using namespace sdkde;
  Random random(7);
  int turn = 0;
  for (const Index d : {1, 2, 3}) {
    const Grid grid(truth::column({-2.03, -1, 0.3}).head(d), truth::column({3.1, 3, 1.5}).head(d),
                    truth::column({37, 19, 3}).head(d));
    const MatrixXd points = grid.points();
    const Request on_grid{.points = points, .goal = Goal::sum, .grid = &grid};
    for (const std::string& kind : data_kinds) {
      const MatrixXd x = awkward(kind, 600, d, random);
      const auto sample = kind < "p" ? Sample(x) : Sample(x, awkward_weights(x.rows(), random));
      const std::array kernels{RadialKernel::of<Exponential>(d), RadialKernel::of<Triangular>(d),
                               RadialKernel::of<Kinked>(d), RadialKernel::of<Triweight>(d),
                               RadialKernel::of<Epanechnikov>(d)};
      for (int trial = 0; trial < (d == 1 ? 5 : d == 2 ? 2 : kind == "ties"); ++trial) {
        const RadialKernel& kernel = kernels[to_size(d == 3 ? 3 : ++turn % 5)];
        const Bandwidth h = random_bandwidth(0.25 * real(d), d, random);
        const double tolerance = d == 1 ? std::pow(10, -2 - turn % 7) : 1e-2;
        const KernelSum full({sample, h, kernel, 0}, direct);
        const VectorXd right = exponentials(full({points}, Job()).log_sum);
        const double peak =
            std::max(right.maxCoeff(), std::exp(full({x}, Job()).log_sum.maxCoeff()));
        const KernelSum sum(
            on(std::min(best_isa(), static_cast<Isa>(turn % 4)), {sample, h, kernel, tolerance}),
            binned);
        CAPTURE(d, kind, turn, tolerance);
        CHECK(gap(exponentials(sum(on_grid, Job()).log_sum), right) <= tolerance * peak);
        if (kind == "smooth") CHECK(answered_share(BinnedEngine<>(sum.sources()), on_grid) > 0.9);
      }
    }
  }
}

TEST_CASE("binning holds in its worst case: all the mass at one place between the nodes") {
  using namespace sdkde;
  Random random(12);
  const Grid grid(truth::column({-2, -2}), truth::column({2, 2}), 41);
  const MatrixXd points = grid.points();
  for (const RadialKernel& kernel :
       {RadialKernel::of<Exponential>(2), RadialKernel::of<Epanechnikov>(2),
        RadialKernel::of<Kinked>(2)}) {
    for (int trial = 0; trial < 4; ++trial) {
      const MatrixXd x = 0.1 * random.normals(1, 2).replicate(2, 1);
      const double h = 0.3 + 0.3 * random.uniform();
      const KernelSum sum({x, Bandwidth::isotropic(h, 2), kernel, 1e-2}, binned);
      VectorXd right = (points.rowwise() - x.row(0)).rowwise().norm() / h;
      for (double& r : right) r = std::exp(kernel.log_at(r));
      CHECK(gap(exponentials(
                    sum({.points = points, .goal = Goal::sum, .grid = &grid}, Job()).log_sum),
                right) <= 1e-2);
    }
  }
}

TEST_CASE("binning holds at the corner of a kernel that never ends") {
  const sdkde::Grid grid(-4, 4, 200);
  const MatrixXd points = grid.points();
  const auto kernel = sdkde::RadialKernel::of<Mesa>(1);
  for (Index trial = 0; trial < 40; ++trial) {
    const double place = hashed_uniform(trial);
    const double h = 0.8 + hashed_uniform(trial + 40);
    const KernelSum sum(
        {MatrixXd::Constant(2, 1, place), sdkde::Bandwidth::isotropic(h, 1), kernel, 1e-3}, binned);
    VectorXd right = (points.array() - place).abs() / h;
    for (double& r : right) r = std::exp(kernel.log_at(r));
    CHECK(
        gap(exponentials(sum({.points = points, .goal = Goal::sum, .grid = &grid}, Job()).log_sum),
            right) <= 1e-3);
  }
}

TEST_CASE("binning answers a grid that covers only a tail") {
  const sdkde::Grid grid(2.5, 10.5, 512);
  const MatrixXd points = grid.points();
  for (const auto& kernel : {sdkde::RadialKernel::of<sdkde::Epanechnikov>(1),
                             sdkde::RadialKernel::of<sdkde::Exponential>(1)}) {
    const Sources sources(Random(13).normals(50000, 1), sdkde::Bandwidth::isotropic(0.1, 1), kernel,
                          1e-3);
    CHECK(answered_share(BinnedEngine<>(sources),
                         {.points = points, .goal = Goal::sum, .grid = &grid}) > 0.95);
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
        CHECK(SplatEngine<>(sum.sources()).applies(on_grid));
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

}  // namespace grid_engines_test
