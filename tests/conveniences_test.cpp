// The forms in which points, weights and bandwidths arrive from other programs.
#include "truth.hpp"

namespace conveniences_test {

using namespace truth;
using namespace sdkde;

TEST_CASE("points may be vectors of arrays or of vectors, or braces") {
  const std::vector<std::array<float, 2>> arrays{{0, 0}, {2, 0}};
  const KDE<> kde(arrays, FixedBandwidth{1.0});
  const double right = std::exp(-1) / (2 * pi);
  CHECK_THAT(kde.pdf(std::vector<std::vector<int>>{{1, 1}})[0], near(right, 1e-7));
  CHECK(kde.score(decltype(arrays){}).rows() == 0);
  CHECK(kde.pdf(decltype(arrays){}).size() == 0);
  CHECK_THAT(kde.pdf_at({1, 1}), near(right, 1e-7));
  CHECK_THAT(kde.log_pdf_at({1, 1}), near(std::log(right), 1e-6));
  CHECK(gap(kde.score_at({1, 3}), column({0, -3})) < 1e-5);
  CHECK(refuses([&] { kde.pdf(std::vector<std::vector<double>>{{1, 1}, {2}}); }, "row 1 has 1"));
  CHECK(refuses([&] { kde.score(std::vector{1.0, 1.0}); }, "score_at"));

  CHECK_THAT(kde.marginal(0).cdf(1), near(0.5, 1e-6));
  CHECK_THAT(kde.conditional(0, 7).quantile(0.975), near(1.959964, 1e-5));
  CHECK(gap(kde.marginal(1).cdf({-1, 1}), column({0.1586553, 0.8413447})) < 1e-6);
  CHECK(gap(kde.marginal(1).quantile({0.1586553, 0.5}), column({-1, 0})) < 1e-5);
  std::mt19937_64 engine(5);
  CHECK(kde.draw(3, 5) == kde.draw(3, engine));
}

TEST_CASE("log weights may have any size, and weights that have underflowed are refused") {
  const VectorXd x = column({1, 2, 3});
  const Sample sample =
      Sample::from_log_weights(x, column({-5000, -5000 + std::log(3), -INFINITY}));
  CHECK(gap(sample.weights(), column({0.25, 0.75, 0})) < 1e-12);
  CHECK_THAT(sample.log_mean_weight(), near(-5000 + std::log(4.0 / 3), 1e-9));
  CHECK_THAT(KDE<>(sample, FixedBandwidth{1.0}).effective_size(), near(1.6, 1e-9));
  CHECK(refuses([&] { Sample::from_log_weights(x, column({0, NAN, 0})); }, "row 1"));
  CHECK(refuses([&] { Sample(x, column({-900, -800, -950}).array().exp()); }, "from_log_weights"));
}

TEST_CASE("rules take SciPy's factor and R's adjust") {
  const VectorXd x = column({1, 2, 4, 9});
  const auto h = [&](const auto& rule) { return KDE<>(x, rule).bandwidth().widths()[0]; };
  CHECK_THAT(h(Scott{.factor = 0.25}), near(0.25 * std::sqrt(38.0 / 3), 1e-12));
  CHECK_THAT(h(Scott{.adjust = 2}), near(2 * std::pow(4, -0.2) * std::sqrt(38.0 / 3), 1e-12));
  CHECK_THAT(h(Silverman{.adjust = 2}), near(2 * 0.9 * std::pow(4, -0.2) * 3.5 / 1.34, 1e-12));
  CHECK(refuses([&] { h(Scott{.factor = 0}); }, "`factor`"));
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

TEST_CASE("a few rows in far clusters are not taken for dependent columns") {
  Random random(1);
  const KDE<> kde(awkward("far clusters", 100, 50, random), Scott{});
  CHECK(kde.bandwidth().is_diagonal());
}

struct Parabola {
  static constexpr double radius = 2;
  static constexpr std::array<double, 3> polynomial{8, 0, -2};
  static double profile(double r) { return 8 - 2 * r * r; }
};

struct Mismatched : Parabola {
  static constexpr std::array<double, 2> polynomial{8, -4};
};

TEST_CASE("a kernel of one's own may state its polynomial") {
  const VectorXd x = Random(2).normals(500, 1);
  CHECK(gap(KDE<Parabola>(x, Scott{}).pdf(x), KDE<Epanechnikov>(x, Scott{}).pdf(x)) < 1e-9);
  CHECK(refuses([&] { KDE<Mismatched>(x, Scott{}); }, "`polynomial`"));
}

}  // namespace conveniences_test
