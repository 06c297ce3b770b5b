// The fitted estimate as a distribution.
#include <random>

#include "truth.hpp"

namespace distribution_test {

using namespace truth;
using namespace sdkde;

struct BareBiweight {
  static constexpr double radius = 1;
  static double profile(double r) { return (1 - r * r) * (1 - r * r); }
};

TEMPLATE_TEST_CASE("each kernel's score, draws, cdf and quantile agree with its pdf", "", Gaussian,
                   Exponential, Uniform, Tricube, Cosine, BareBiweight) {
  Random random(1);
  const Sample plane(random.normals(300, 2), awkward_weights(300, random));
  const KDE<TestType> kde(plane, FixedBandwidth{random_bandwidth(0.7, 2, random)},
                          Options{.tolerance = 0});
  const MatrixXd points = random.normals(6, 2);
  for (const Index j : {0, 1}) {
    const Eigen::RowVector2d step = 1e-6 * Eigen::RowVector2d::Unit(j);
    CHECK(gap(kde.score(points).col(j),
              (kde.log_pdf(points.rowwise() + step) - kde.log_pdf(points.rowwise() - step)) /
                  2e-6) < 1e-6);
  }

  std::minstd_rand engine(1);
  const MatrixXd draws = kde.draw(200000, engine);
  const MatrixXd second =
      plane.points().transpose().lazyProduct(plane.weights().asDiagonal() * plane.points());
  CHECK(gap(draws.transpose().lazyProduct(draws) / 200000, second + kde.bandwidth().matrix()) <
        0.025);

  const KDE<TestType> line(plane.moved_to(plane.points().col(0)), FixedBandwidth{0.3});
  const VectorXd p = column({1e-7, 0.01, 0.3, 0.5, 0.9, 1 - 1e-7});
  const VectorXd x = line.quantile(p);
  CHECK(gap(line.cdf(x), p) < 1e-10);
  const Grid middle(x[1], x[4], 200001);
  CHECK_THAT(line.pdf(middle).mean() * (x[4] - x[1]), near(0.89, 1e-5));
  CHECK_THAT((line.draw(200000, engine).array() < x[2]).template cast<double>().mean(),
             near(0.3, 0.004));
}

TEST_CASE("cdf keeps the tolerance on awkward data") {
  Random random(2);
  for (const std::string& kind : data_kinds) {
    for (const double tolerance : {1e-3, 1e-6, 1e-10}) {
      const Sample sample(awkward(kind, 20000, 1, random), awkward_weights(20000, random));
      const KDE<> kde(sample, FixedBandwidth{0.2}, Options{.tolerance = tolerance});
      const VectorXd points = sample.points().middleRows(10, 20) + random.normals(20, 1);
      const VectorXd right = points.unaryExpr([&](double x) {
        return sample.points()
            .col(0)
            .unaryExpr([&](double c) { return normal_cdf((x - c) / 0.2); })
            .dot(sample.weights());
      });
      CAPTURE(kind, tolerance);
      CHECK(gap(kde.cdf(points), right) <= std::max(tolerance, kind == "far clusters" ? 1e-9 : 0));
      CHECK(gap(kde.cdf(kde.quantile(right.cwiseMin(0.999))), right.cwiseMin(0.999)) < 1e-8);
    }
  }
}

TEST_CASE("cdf and quantile at the ends") {
  const KDE<> normal(column({0}), FixedBandwidth{1.0});
  CHECK(normal.cdf(column({-INFINITY, INFINITY})) == column({0, 1}));
  CHECK(normal.quantile(column({0, 1})) == column({-INFINITY, INFINITY}));
  CHECK_THAT(normal.quantile(column({1e-12}))[0], near(-7.034484, 1e-5));
  CHECK(gap(KDE<Uniform>(column({0}), FixedBandwidth{1.0}).quantile(column({0, 1})),
            std::sqrt(3) * column({-1, 1})) < 1e-12);
  CHECK(refuses([&] { normal.quantile(column({0.5, 1.5})); }, "row 1"));
  CHECK(refuses([] { KDE<>(MatrixXd::Zero(1, 2), FixedBandwidth{1.0}).cdf(MatrixXd::Zero(1, 2)); },
                "marginal"));
}

TEST_CASE("the score is right far out") {
  const KDE<> kde(MatrixXd{{0, 0}, {-1, 0}}, FixedBandwidth{0.5});
  CHECK(gap(kde.score(MatrixXd{{1e3, 2e3}}), MatrixXd{{-4e3, -8e3}}) < 1e-6);
}

TEST_CASE("a joint density is its marginal times its conditional") {
  Random random(3);
  const Empirical joint(Sample(random.normals(400, 4), awkward_weights(400, random)),
                        FixedBandwidth{random_bandwidth(0.6, 4, random)});
  for (const double far : {1.0, 30.0}) {
    const VectorXd x = far * random.normals(4, 1);
    const double given = joint.marginal({3, 1}).log_pdf_at(column({x[3], x[1]}));
    const double rest = joint.conditional({3, 1}, {x[3], x[1]}).log_pdf_at(column({x[0], x[2]}));
    CHECK_THAT(given + rest, near(joint.log_pdf_at(x), 1e-5 * far * far));
  }
  CHECK(refuses([&] { joint.marginal({1, 1}); }, "once"));
  CHECK(refuses([&] { joint.marginal({4}); }, "0 to 3"));
  CHECK(refuses([&] { joint.conditional({0}, {1, 2}); }, "`values` has 2"));
}

TEST_CASE("a level encloses its mass") {
  for (const Index d : {2, 4}) {  // where χ² has a closed form
    const KDE<> normal(MatrixXd::Zero(1, d), FixedBandwidth{1.0});
    for (const double mass : {0.1, 0.68, 0.95, 0.999}) {
      const double u = std::log(normal.pdf_at(VectorXd::Zero(d)) / normal.level(mass));
      CHECK_THAT(1 - std::exp(-u) * (d == 2 ? 1 : 1 + u), near(mass, 1e-3));
    }
  }
  Random random(4);
  const Empirical kde(
      Sample(random.normals(5000, 1).array().cube().tanh(), awkward_weights(5000, random)),
      FixedBandwidth{0.05});
  const Eigen::ArrayXd values = kde.pdf(Grid(-2, 2, 400001));
  CHECK_THAT((values > kde.level(0.68)).select(values, 0).sum() * 1e-5, near(0.68, 1e-3));
  CHECK(refuses([&] { kde.level(95); }, "0.95"));
}

TEST_CASE("modes come highest first") {
  const MatrixXd places{{0, 0}, {9, 1}, {9, 1.5}, {-8, 8}};
  const KDE<> kde(Sample(places, column({3, 2, 2, 1})), FixedBandwidth{1.0});
  CHECK(gap(kde.modes(), MatrixXd{{9, 1.25}, {0, 0}, {-8, 8}}) < 1e-4);
  const MatrixXd smooth = SDKDE<>(Random(5).normals(30000, 2)).modes();
  CHECK(gap(smooth, MatrixXd::Zero(1, 2)) < 0.1);
}

TEST_CASE("leaving one out drops that row's kernel and nothing else") {
  Random random(6);
  for (const char* kind : {"smooth", "outliers", "ties"}) {
    const Sample sample(awkward(kind, 8000, 2, random), awkward_weights(8000, random));
    const Empirical kde(sample, FixedBandwidth{0.3});
    const Sample centres = sample.moved_to(kde.shifted_samples());
    const MatrixXd factor = kde.bandwidth().factor();
    const VectorXd logs = kde.leave_one_out_log_pdf();
    for (Index i = 0; i < 30; ++i) {
      const double sum = brute_force(centres, factor, sample.points().row(i), i).log_sum;
      CHECK_THAT(logs[i], near(sum + log_gaussian_peak(factor) - std::log1p(-sample.weight(i)),
                               1e-6 * (1 - sum)));
    }
  }
  CHECK(
      refuses([] { KDE<>(column({0}), FixedBandwidth{1.0}).leave_one_out_log_pdf(); }, "two rows"));
}

TEST_CASE("the mean and the covariance are the estimate's") {
  const MatrixXd x{{0, 0}, {4, 8}};
  const KDE<Triangular> kde(Sample(x, column({3, 1})), FixedBandwidth{column({1, 2})});
  CHECK(gap(kde.mean(), column({1, 2})) < 1e-12);
  CHECK(gap(kde.covariance(), MatrixXd{{4, 6}, {6, 16}}) < 1e-12);

  const KDE<> half(Sample(column({0})).with_support({Axis::at_least(0)}), FixedBandwidth{1.0});
  CHECK_THAT(half.mean()[0], near(std::sqrt(2 / pi), 1e-3));
  CHECK_THAT(half.covariance()(0), near(1 - 2 / pi, 1e-3));
}

TEST_CASE("a level's logarithm holds where the level overflows") {
  const KDE<> kde(MatrixXd::Zero(1, 4), FixedBandwidth{1e-100});
  const double median_chi_square = 3.356694;
  CHECK_THAT(kde.log_level(0.5),
             near(400 * std::log(10) - 2 * std::log(2 * pi) - median_chi_square / 2, 0.01));
}

TEST_CASE("the density is 0 at the ends of the line") {
  const VectorXd ends = column({-INFINITY, INFINITY});
  const Eigen::ArrayXd z = Random(7).normals(200, 1);
  for (const Density<>& kde :
       std::array<Density<>, 3>{KDE<>(z, Scott{}), SDKDE<>(z), SDKDE<>(z.exp())}) {
    CHECK(kde.cdf(ends) == column({0, 1}));
    CHECK(kde.pdf(ends) == column({0, 0}));
    CHECK(kde.log_pdf_at(ends[0]) == -INFINITY);
    CHECK(kde.pdf_at(ends[1]) == 0);
  }
}

}  // namespace distribution_test
