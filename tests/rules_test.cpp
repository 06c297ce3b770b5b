#include "datasets.hpp"
#include "truth.hpp"

namespace rules_test {

using namespace truth;
using namespace sdkde;

template <BandwidthSelector B>
MatrixXd chosen(const Sample& sample, const B& selector) {
  return KDE<>(sample, selector).bandwidth().matrix();
}

double silverman(const Sample& sample) { return std::sqrt(chosen(sample, Silverman{})(0, 0)); }

TEST_CASE("Silverman gives R's bw.nrd0") {
  CHECK_THAT(silverman(dataset("faithful", 2).col(0)), near(0.33477703, 1e-8));
  CHECK_THAT(silverman(dataset("faithful", 2).col(1)), near(3.9875588, 1e-7));
  CHECK_THAT(silverman(dataset("galaxies", 1)), near(1001.8393, 1e-4));
  const KDE<> tied(column({1, 1, 1, 1, 2}), Silverman{});
  CHECK_THAT(tied.bandwidth().widths()[0], near(0.2917182, 1e-7));
  CHECK(noted(tied.diagnostics(), Diagnostic::Kind::zero_iqr));
}

TEST_CASE("the quartiles of a large sample are exact") {
  Random random(1);
  const VectorXd x = awkward("heavy tails", 100001, 1, random);
  VectorXd sorted = x;
  std::sort(sorted.begin(), sorted.end());
  const double right = 0.9 * (sorted[75000] - sorted[25000]) / 1.34 * std::pow(100001, -0.2);
  CHECK_THAT(silverman(x), near(right, 1e-14));
  CHECK_THAT(silverman(sorted), near(right, 1e-14));
}

TEST_CASE("above 1-D the rules scale the weighted covariance by Kish's n") {
  Random random(2);
  const MatrixXd x = random.normals(700, 3).lazyProduct(random.normals(3, 3));
  VectorXd w = awkward_weights(700, random);
  const Sample sample(x, w);
  w /= w.sum();
  const double n = 1 / w.squaredNorm();
  const MatrixXd centred = x.rowwise() - w.transpose().lazyProduct(x).eval();
  const MatrixXd covariance =
      centred.transpose().lazyProduct(w.asDiagonal() * centred) / (1 - 1 / n);
  CHECK(gap(chosen(sample, Scott{}), covariance * std::pow(n, -2.0 / 7)) < 1e-12);
  CHECK(gap(chosen(sample, Silverman{}), covariance * std::pow(n * 1.25, -2.0 / 7)) < 1e-12);
}

TEST_CASE("RateOptimal is the paper's rule on each axis") {
  const MatrixXd x = dataset("faithful", 2);
  const VectorXd sigma = column({0.33477703, 3.9875588}) / (0.9 * std::pow(272, -0.2));
  CHECK(gap(KDE<>(x, RateOptimal{0.5}).bandwidth().widths(), 0.5 * std::pow(272, -0.1) * sigma) <
        1e-6);
}

TEST_CASE("rows of no weight, and the weights' scale, do not matter") {
  const VectorXd x = column({1, 4, 2, 8, 5, 1e9});
  CHECK_THAT(silverman({x, column({3e300, 3e300, 3e300, 3e300, 3e300, 0})}),
             near(silverman(x.head(5)), 1e-12));
}

TEST_CASE("too few rows, or a few extreme ones, give a diagonal and say so") {
  Random random(3);
  MatrixXd coded = random.normals(200, 2);
  coded.row(5).setConstant(-1e12);
  for (const MatrixXd& x : {random.normals(3, 3), coded}) {
    const KDE<> kde(x, Scott{});
    CHECK(kde.bandwidth().is_diagonal());
    CHECK(noted(kde.diagnostics(), Diagnostic::Kind::diagonal_bandwidth));
  }
}

TEST_CASE("data without a density is refused by a rule and fine with a fixed bandwidth") {
  Random random(4);
  MatrixXd x = random.normals(50, 3);
  x.col(2) = 3 * x.col(0) - x.col(1);
  CHECK(refuses([&] { chosen(x, RateOptimal{}); }, "column 2"));
  CHECK(refuses([&] { chosen(x.cast<float>(), Scott{}); }, "column 2"));
  x.col(1).setConstant(0.1);
  CHECK(refuses([&] { chosen(x, Silverman{}); }, "column 1"));
  CHECK(gap(chosen(x, FixedBandwidth{2.0}), 4 * MatrixXd::Identity(3, 3)) == 0);
}

TEST_CASE("a fixed bandwidth is h, an h for each axis, or H") {
  const MatrixXd x = MatrixXd::Zero(1, 2);
  const MatrixXd full{{4, 1}, {1, 9}};
  CHECK(gap(chosen(x, FixedBandwidth{column({2, 3})}), MatrixXd{{4, 0}, {0, 9}}) == 0);
  CHECK(gap(chosen(x, FixedBandwidth{full}), full) < 1e-14);
  CHECK(chosen(column({0}), FixedBandwidth{column({3})})(0, 0) == 9);
  CHECK(chosen(column({0}), FixedBandwidth{MatrixXd::Constant(1, 1, 4)})(0, 0) == 4);
  CHECK(refuses([] { FixedBandwidth(-1.0); }, "positive"));
  CHECK(refuses([] { FixedBandwidth(MatrixXd{{1, 2}, {2, 1}}); }, "positive definite"));
  CHECK(refuses([] { FixedBandwidth(MatrixXd{{1, 0}, {0.5, 1}}); }, "symmetric"));
  CHECK(refuses([&] { chosen(x, FixedBandwidth{column({1, 2, 3})}); }, "3 axes"));
}

TEST_CASE("rules take SciPy's factor and R's adjust") {
  const VectorXd x = column({1, 2, 4, 9});
  const auto h = [&](const auto& rule) { return KDE<>(x, rule).bandwidth().widths()[0]; };
  CHECK_THAT(h(Scott{.factor = 0.25}), near(0.25 * std::sqrt(38.0 / 3), 1e-12));
  CHECK_THAT(h(Scott{.adjust = 2}), near(2 * std::pow(4, -0.2) * std::sqrt(38.0 / 3), 1e-12));
  CHECK_THAT(h(Silverman{.adjust = 2}), near(2 * 0.9 * std::pow(4, -0.2) * 3.5 / 1.34, 1e-12));
  CHECK(refuses([&] { h(Scott{.factor = 0}); }, "`factor`"));
}

TEST_CASE("a few rows in far clusters are not taken for dependent columns") {
  Random random(1);
  const KDE<> kde(awkward("far clusters", 100, 50, random), Scott{});
  CHECK(kde.bandwidth().is_diagonal());
}

TEST_CASE("dependent columns that were rounded to float are still refused") {
  Random random(5);
  for (const double offset : {0.0, 100.0, 1e3}) {
    MatrixXd x = random.normals(500, 3).array() + offset;
    x.col(2) = 0.3 * x.col(0) + 0.7 * x.col(1);
    const Eigen::MatrixXf rounded = x.cast<float>();
    CAPTURE(offset);
    CHECK(refuses([&] { KDE<>(rounded, Scott{}); }, "column 2"));
    CHECK(refuses([&] { SDKDE<>{rounded}; }, "column 2"));
  }
}

}  // namespace rules_test
