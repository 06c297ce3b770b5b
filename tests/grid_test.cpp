// Grids, and the density on them.
#include "truth.hpp"

namespace grid_test {

using namespace truth;
using namespace sdkde;

TEST_CASE("each axis of a grid runs evenly between its ends") {
  const Grid grid(column({0, -1}), column({1, 0.2}), std::array{5, 3});
  CHECK(grid.axis(0) == column({0, 0.25, 0.5, 0.75, 1}));
  CHECK(gap(grid.axis(1), column({-1, -0.4, 0.2})) < 1e-15);
  CHECK(grid.axis(1)[2] == 0.2);
  CHECK(refuses([&] { grid.axis(2); }, "0 to 1"));
}

TEST_CASE("a grid has the pointwise values, first axis fastest") {
  Random random(4);
  const Empirical kde(random.normals(20000, 2), FixedBandwidth{random_bandwidth(0.2, 2, random)});
  const Grid grid(column({-1, 0}), column({7, 2}), std::array{81, 41});
  CHECK(gap(grid.points().row(83), MatrixXd{{-0.8, 0.05}}) < 1e-15);
  CHECK(grid.points(82, 3) == grid.points().middleRows(82, 3));
  CHECK(gap(kde.pdf(grid), kde.pdf(grid.points())) < 4e-7);
}

TEST_CASE("the default grid covers the mass and leaves out an outlier") {
  Random random(5);
  MatrixXd x = random.normals(5000, 2);
  x(3, 0) = 1e7;
  const KDE<> kde(x, FixedBandwidth{0.3});
  const Grid grid = kde.grid(100);
  CHECK_THAT(kde.pdf(grid).sum() * grid.spacing().prod(), near(1 - 1 / 5000.0, 1e-5));
}

TEST_CASE("the default grid covers the mass under uneven weights") {
  Random random(6);
  for (int trial = 0; trial < 20; ++trial) {
    const VectorXd x = random.normals(500, 1);
    const Sample sample = Sample::from_log_weights(x, (3 + trial % 4) * random.normals(500, 1));
    for (const Density<>& kde : std::array<Density<>, 2>{SDKDE<>(sample), KDE<>(sample, Scott{})}) {
      const VectorXd ends = kde.cdf(kde.grid(2).points());
      CAPTURE(trial);
      CHECK(ends[1] - ends[0] > 0.995);
    }
  }
}

TEST_CASE("a compact kernel is right on a grid that no mirror image reaches") {
  Random random(7);
  const Sample sample = Sample(uniforms(20000, random)).with_support({Axis::bounded(0, 1)});
  const KDE<Epanechnikov> kde(sample, FixedBandwidth{0.02});
  const Grid middle(0.4, 0.6, 9);
  CHECK(gap(kde.pdf(middle),
            KDE<Epanechnikov>(sample.points(), FixedBandwidth{0.02}, Options{.tolerance = 0})
                .pdf(middle)) < 2e-6);
}

}  // namespace grid_test
