// The forms in which points and weights arrive from other programs.
#include <span>

#include "truth.hpp"

namespace input_test {

using namespace truth;
using namespace sdkde;

TEST_CASE("every form of input gives the same estimate") {
  const std::vector<double> values{1, 2, 4, 8};
  const VectorXd x = column({1, 2, 4, 8});
  const Eigen::Matrix<double, 4, 2, Eigen::RowMajor> table = x.replicate(1, 2);
  const VectorXd right = KDE<>(x, Scott{}).pdf(x);
  CHECK(KDE<>(values, Scott{}).pdf(std::span(values)) == right);
  CHECK(KDE<>(std::array{1, 2, 4, 8}, Scott{}).pdf(std::vector<float>{1, 2, 4, 8}) == right);
  CHECK(KDE<>(table.col(1), Scott{}).pdf(table.col(0)) == right);
  CHECK(KDE<>(x.array() + 0, Scott{}).pdf(x.array()) == right);
  CHECK(KDE<>(x, Scott{}).pdf(MatrixXd(0, 1)).size() == 0);

  const KDE<> plane(table, FixedBandwidth{1.0});
  const MatrixXd points{{1, 2}, {3, 5}};
  const double value = plane.pdf(points)[1];
  CHECK(plane.pdf(points.row(1))[0] == value);
  CHECK(plane.pdf(Eigen::RowVector2d(3, 5))[0] == value);
  CHECK(plane.pdf_at(Eigen::Vector2f(3, 5)) == value);
}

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

}  // namespace input_test
