// Regions, boxes, entropy and divergence, on estimates that are known in closed form.
#include "truth.hpp"

namespace regions_test {

using namespace truth;
using namespace sdkde;

/// One kernel is exactly a normal density.
KDE<> normal(const MatrixXd& mean, const MatrixXd& covariance) {
  return KDE<>(mean, FixedBandwidth{covariance});
}

double area(const MatrixXd& line) {
  const Index k = line.rows() - 1;
  return (line.col(0).head(k).dot(line.col(1).tail(k)) -
          line.col(1).head(k).dot(line.col(0).tail(k))) /
         2;
}

TEST_CASE("intervals are the highest-density region") {
  const KDE<> far(column({0, 1e4}), FixedBandwidth{1.0});
  CHECK(gap(far.intervals(0.95), MatrixXd{{-1.95996, 1.95996}, {9998.04004, 10001.95996}}) < 0.01);
  const KDE<> half(Sample(column({0})).with_support({Axis::at_least(0)}), FixedBandwidth{2.0});
  CHECK(gap(half.intervals(0.5), MatrixXd{{0, 2 * 0.67449}}) < 0.01);
  const KDE<> seam(Sample(column({0})).with_support({Axis::periodic(0, 360)}),
                   FixedBandwidth{10.0});
  CHECK(gap(seam.intervals(0.6827), MatrixXd{{0, 10}, {350, 360}}) < 0.05);

  Random random(1);
  const SDKDE<> skewed(MatrixXd(random.normals(2000, 1).array().exp()));
  const MatrixXd ends = skewed.intervals(0.9);
  CHECK_THAT((skewed.cdf(ends.col(1)) - skewed.cdf(ends.col(0))).sum(), near(0.9, 2e-3));
  CHECK_THAT(skewed.pdf_at(ends(0, 0)) / skewed.level(0.9), near(1, 1e-4));
  CHECK(refuses([&] { skewed.intervals(95); }, "`mass`"));
  CHECK(refuses([&] { skewed.contours(0.5); }, "two dimensions"));
}

TEST_CASE("contours are closed, and keep the region on their left") {
  const MatrixXd covariance{{4, 1.8}, {1.8, 1}};
  const auto ellipse = normal(MatrixXd{{3, -1}}, covariance).contours(0.9);
  REQUIRE(ellipse.size() == 1);
  CHECK(ellipse[0].topRows(1) == ellipse[0].bottomRows(1));
  CHECK_THAT(area(ellipse[0]) / (-2 * std::log(0.1) * pi * std::sqrt(4 - 1.8 * 1.8)),
             near(1, 0.01));

  MatrixXd circle(60, 2);
  for (Index i = 0; i < 60; ++i)
    circle.row(i) << 5 * std::cos(pi * static_cast<double>(i) / 30),
        5 * std::sin(pi * static_cast<double>(i) / 30);
  const auto ring = KDE<>(circle, FixedBandwidth{0.5}).contours(0.6827);
  REQUIRE(ring.size() == 2);
  CHECK(area(ring[1]) < 0);  // a hole
  CHECK_THAT(area(ring[0]) + area(ring[1]), near(2 * pi * 5, 0.4));

  const Sample corner =
      Sample(MatrixXd::Zero(1, 2)).with_support({Axis::at_least(0), Axis::at_least(0)});
  const auto quarter = KDE<>(corner, FixedBandwidth{1.0}).contours(0.5);
  REQUIRE(quarter.size() == 1);
  CHECK_THAT(area(quarter[0]), near(std::log(2) * pi / 2, 0.01));
}

TEST_CASE("a box has its mass") {
  const KDE<> kde = normal(MatrixXd::Zero(1, 3), MatrixXd{{1, -0.5, 0}, {-0.5, 1, 0}, {0, 0, 4}});
  const double inf = HUGE_VAL;
  CHECK_THAT(kde.probability({0, 0, -inf}, {inf, inf, 2}), near(normal_cdf(1) / 6, 2e-3));
  CHECK_THAT(kde.probability({-inf, -inf, 1}, {inf, inf, 3}),
             near(normal_cdf(1.5) - normal_cdf(0.5), 1e-6));
  CHECK(kde.probability({-inf, -inf, -inf}, {inf, inf, inf}) == 1);
  CHECK(refuses([&] { kde.probability({0, 1, 0}, {1, 0, 1}); }, "column 1"));
  CHECK(refuses([&] { kde.probability({0, 0}, {1, 1}); }, "3 dimensions"));

  const Axis turn = Axis::periodic(0, 360);
  const KDE<> torus(Sample(MatrixXd::Zero(1, 2)).with_support({turn, turn}), FixedBandwidth{10.0});
  const double within = 2 * normal_cdf(1) - 1;
  CHECK_THAT(torus.marginal(0).probability(-10, 10), near(within, 1e-6));
  CHECK_THAT(torus.probability({-10, 350}, {10, 370}), near(within * within, 2e-3));
}

TEST_CASE("entropy and divergence are those of normals") {
  for (const Index d : {1, 2, 6}) {
    const KDE<> p = normal(MatrixXd::Zero(1, d), MatrixXd::Identity(d, d));
    const KDE<> q = normal(MatrixXd::Ones(1, d), 4 * MatrixXd::Identity(d, d));
    const auto dimension = static_cast<double>(d);
    CHECK_THAT(q.entropy(), near(dimension * (1 + std::log(8 * pi)) / 2, 5e-3));
    CHECK_THAT(kl_divergence(p, q), near(dimension * (std::log(2) - 0.25), 5e-3));
    CHECK(kl_divergence(p, p) == 0);
  }
  const KDE<> line(column({0}), FixedBandwidth{1.0});
  const KDE<> half(Sample(column({0})).with_support({Axis::at_least(0)}), FixedBandwidth{1.0});
  CHECK_THAT(kl_divergence(half, line), near(std::log(2), 1e-5));
  CHECK(kl_divergence(line, half) == HUGE_VAL);
}

TEST_CASE("a box under correlated kernels has Sheppard's orthant probability") {
  constexpr double inf = INFINITY;
  const Eigen::Matrix3d h{{1, 0.6, -0.3}, {0.6, 1, 0.2}, {-0.3, 0.2, 1}};
  const sdkde::KDE<> kde(MatrixXd::Zero(50, 3), sdkde::FixedBandwidth{MatrixXd(h)});
  CHECK_THAT(kde.probability({0, 0, -inf}, {inf, inf, inf}),
             near(0.25 + std::asin(0.6) / (2 * pi), 2e-6));
  CHECK_THAT(kde.probability({0, 0, 0}, {inf, inf, inf}),
             near(0.125 + (std::asin(0.6) + std::asin(-0.3) + std::asin(0.2)) / (4 * pi), 2e-5));
}

}  // namespace regions_test
