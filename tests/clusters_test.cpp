// The modes that matter, and their basins.
#include "truth.hpp"

namespace clusters_test {

using namespace truth;
using namespace sdkde;

TEST_CASE("a sample from one mode has one cluster") {
  Random random(1);
  for (const Index d : {1, 2, 5, 13}) {
    for (const Index n : {60, 200, 3000}) {
      CAPTURE(n, d);
      const MatrixXd z = random.normals(n, d);
      CHECK(SDKDE<>(z).clusters().size() == 1);
      CHECK(SDKDE<>(MatrixXd((z / 2).array().exp())).clusters().size() == 1);
      CHECK(KDE<>(z, Scott{}).clusters().size() == 1);
    }
  }
}

TEST_CASE("clusters have their masses, modes and members") {
  Random random(2);
  for (const Index d : {1, 2, 10}) {
    CAPTURE(d);
    MatrixXd x = random.normals(600, d);
    const auto group = [](Index i) { return i % 10 < 6 ? 0 : i % 10 < 9 ? 1 : 2; };
    for (Index i = 0; i < x.rows(); ++i) x(i, 0) += 8 * group(i);
    const Clusters clusters = SDKDE<>(x).clusters();
    REQUIRE(clusters.size() == 3);
    CHECK(gap(clusters.masses(), column({0.6, 0.3, 0.1})) < 0.02);
    CHECK(gap(clusters.modes().col(0), column({0, 8, 16})) < 0.7);
    const Eigen::VectorXi labels = clusters.label(x);
    Index wrong = 0;
    for (Index i = 0; i < x.rows(); ++i) wrong += labels[i] == group(i) ? 0 : 1;
    CHECK(wrong <= 2);
  }
}

TEST_CASE("basins follow weights and supports, and end at the dip") {
  const Sample pair =
      Sample(MatrixXd(column({1, 4}).replicate(500, 1)), VectorXd(column({1, 3}).replicate(500, 1)))
          .with_support({Axis::at_least(-9)});
  const Clusters clusters = KDE<>(pair, FixedBandwidth{0.5}).clusters();
  CHECK(gap(clusters.masses(), column({0.75, 0.25})) < 0.01);
  CHECK(gap(clusters.modes(), column({4, 1})) < 1e-3);
  CHECK(clusters.label(column({-10, -8, 2.2, 2.6, 100})) == Eigen::VectorXi{{-1, 1, 1, 0, 0}});
}

}  // namespace clusters_test
