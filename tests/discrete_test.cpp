// Integer, categorical and point-mass axes.
#include <sstream>

#include "truth.hpp"

namespace discrete_test {

using namespace truth;
using namespace sdkde;

double poisson(double mean, Random& random) {
  double count = 0;
  for (double t = -std::log(random.uniform()); t < mean; t -= std::log(random.uniform())) ++count;
  return count;
}

/// A category, a measurement that depends on it, a count and an amount that is often 0.
Sample survey(Index n, Random& random) {
  MatrixXd x(n, 4);
  for (auto row : x.rowwise()) {
    const double u = random.uniform();
    const double kind = u < 0.5 ? 0 : u < 0.8 ? 2 : 1;
    const double size = random.normal() + (kind == 1 ? 2 : 0);
    row << kind, size, poisson(std::exp(size / 2), random),
        random.uniform() < 0.3 + kind / 5 ? 0 : std::exp(size / 3 + random.normal() / 2);
  }
  return Sample(x).with_support(
      {Axis::categorical(3), Axis::real(), Axis::integer(0), Axis::at_least(0).with_point_mass(0)});
}

MatrixXd correlations(const MatrixXd& x) {
  const MatrixXd centred = (x.rowwise() - x.colwise().mean()).colwise().normalized();
  return centred.transpose() * centred;
}

TEST_CASE("draws keep the shares, means and correlations, and are no copies") {
  Random random(1);
  const Sample sample = survey(3000, random);
  const MatrixXd& x = sample.points();
  const SDKDE<> kde(sample);
  const MatrixXd draws = kde.draw(100000, 1);
  CHECK_NOTHROW(Sample(draws).with_support(sample.support()));
  const auto zeros = [](const MatrixXd& rows) -> MatrixXd {
    return (rows.array() == 0).cast<double>().colwise().mean();
  };
  CHECK(gap(zeros(draws), zeros(x)) < 0.01);
  CHECK(gap(draws.colwise().mean(), x.colwise().mean()) < 0.03);
  CHECK(gap(kde.mean().transpose(), draws.colwise().mean()) < 0.02);
  CHECK(gap(correlations(draws), correlations(x)) < 3 / std::sqrt(3000));
  CHECK(!(draws.col(1).array() == x(0, 1)).any());
}

TEST_CASE("the joint, its marginals and its conditionals agree, and sum to 1") {
  Random random(2);
  const Sample sample = survey(600, random);
  const SDKDE<> kde(Sample(sample.points(), uniforms(600, random)).with_support(sample.support()));
  for (const Index row : {0, 1, 2, 3, 4, 5}) {
    const VectorXd x = sample.points().row(row);
    for (const std::vector<Index>& axes : {std::vector<Index>{0}, {3, 1}, {3, 2, 0}, {1, 2, 3}}) {
      std::vector<Index> rest{0, 1, 2, 3};
      for (const Index j : axes) std::erase(rest, j);
      const VectorXd given = x(axes);
      CHECK_THAT(kde.marginal(axes).log_pdf_at(given) +
                     kde.conditional(axes, given).log_pdf_at(VectorXd(x(rest))),
                 near(kde.log_pdf_at(x), 1e-4));
    }
  }
  CHECK_THAT(kde.conditional({1, 2, 3}, {0.5, 1, 0}).pdf(column({0, 1, 2})).sum(), near(1, 1e-9));

  const Density<> counts = kde.marginal(2);
  const VectorXd masses = counts.pdf(VectorXd::LinSpaced(301, 0, 300));
  CHECK_THAT(masses.sum(), near(1, 1e-4));
  CHECK_THAT(counts.cdf(2.5), near(masses.head(3).sum(), 1e-6));
  CHECK_THAT(counts.probability(1, 2), near(masses[1] + masses[2], 1e-6));
  CHECK(counts.quantile({0, masses[0] / 2, masses[0] + 1e-6}) == column({0, 0, 1}));
  CHECK(counts.pdf(column({-1, 0.5})).isZero());
  CHECK_THAT(counts.entropy(),
             near(-(masses.array() * (masses.array() + 1e-300).log()).sum(), 0.02));

  const Density<> amounts = kde.marginal(3);
  const VectorXd middles = VectorXd::LinSpaced(3000, 0.0005, 2.9995);
  CHECK_THAT(amounts.pdf_at(0) + amounts.pdf(middles).sum() / 1000, near(amounts.cdf(3), 1e-3));
  CHECK(amounts.quantile(0.1) == 0);
  CHECK_THAT(amounts.cdf(amounts.quantile(0.9)), near(0.9, 1e-6));
  CHECK(kde.conditional({0, 2, 3}, {1, 2, 0}).intervals(0.5).rows() >= 1);
}

TEST_CASE("a conditional is a classifier, and a rare category borrows strength") {
  Random random(3);
  MatrixXd x = random.normals(2003, 2);
  for (Index i = 0; i < x.rows(); ++i)
    x.row(i) << (i < 2000 ? static_cast<double>(i % 2) : 2),
        x(i, 1) + static_cast<double>(2 * (i % 2));
  const SDKDE<> kde(Sample(x).with_support({Axis::categorical(4), Axis::real()}));
  for (const double value : {0.0, 1.0, 2.0})
    CHECK_THAT(kde.conditional(1, value).pdf_at(1), near(1 / (1 + std::exp(2 - 2 * value)), 0.04));
  for (const double rare : {2.0, 3.0})
    CHECK_THAT(std::sqrt(kde.conditional(0, rare).covariance()(0)), near(1.3, 0.5));
  const VectorXd alone = kde.leave_one_out_log_pdf();
  CHECK_THAT(alone.mean(), near(-std::log(2) - (1 + std::log(2 * pi)) / 2, 0.05));
}

TEST_CASE("many categorical columns cost no more than their rows") {
  Random random(4);
  const auto draw = [&](Index n) {
    MatrixXd x = MatrixXd::NullaryExpr(n, 20, [&] { return std::floor(5 * random.uniform()); });
    x.col(1) = x.col(0);
    return x;
  };
  const SDKDE<> kde(Sample(draw(1000)).with_support(std::vector(20, Axis::categorical(5))));
  CHECK_THAT(kde.log_pdf(draw(500)).mean(), near(-19 * std::log(5), 0.25));
  const MatrixXd draws = kde.draw(2000, 1);
  CHECK((draws.col(0).array() == draws.col(1).array()).cast<double>().mean() > 0.95);
}

TEST_CASE("discrete estimates are saved whole") {
  Random random(5);
  const Sample sample = survey(300, random);
  const SDKDE<> kde(sample);
  std::stringstream file;
  kde.save(file);
  const std::string bytes = file.str();
  const Density<> loaded = load(file);
  CHECK(loaded.log_pdf(sample.points()) == kde.log_pdf(sample.points()));
  CHECK(loaded.draw(50, 1) == kde.draw(50, 1));
  CHECK(loaded.support(3) == sample.axis(3));
  for (std::size_t at = 0; at < bytes.size(); at += bytes.size() / 61) {
    std::string damaged = bytes;
    damaged[at] ^= 4;
    std::istringstream stream(damaged);
    CHECK_THROWS_AS(load(stream), InvalidInput);
  }
}

TEST_CASE("what a discrete axis does not allow is refused") {
  const MatrixXd x{{0.5, 1}, {0.7, 2.5}, {0.1, 3}};
  const InvalidInput error = refusal([&] {
    Sample(x).with_support({Axis::real(), Axis::integer()});
  });
  CHECK((error.row() == 1 && error.column() == 1));
  CHECK(refuses([] { Sample(column({0, 3})).with_support({Axis::categorical(3)}); }, "row 1"));
  CHECK(refuses([] { Axis::integer().with_point_mass(0); }, "continuous"));
  const Sample codes = Sample(column({0, 1, 1})).with_support({Axis::categorical(2)});
  CHECK(refuses([&] { KDE<>(codes, Silverman{}); }, "AutoBandwidth"));
  CHECK(refuses([&] { SDKDE<>(codes).modes(); }, "continuous axes"));

  const Sample coded = Sample(column({-999, 1, 2, 4, -999, 3}))
                           .with_support({Axis::at_least(0).with_point_mass(-999)});
  CHECK_THAT(SDKDE<>(coded).cdf(-1), near(1.0 / 3, 0.05));

  const Eigen::VectorXf floats{{-0.1F, 1, 2, 4, -0.1F, 3}};
  const SDKDE<Gaussian, AutoScore, float> rounded(
      Sample(floats).with_support({Axis::at_least(0).with_point_mass(-0.1)}));
  CHECK_THAT(rounded.pdf_at(-0.1F), near(1.0 / 3, 0.05));
}

TEST_CASE("a category that changes only a correlation is kept") {
  Random random(8);
  MatrixXd x = random.normals(1000, 3);
  for (auto row : x.rowwise()) {
    row[2] = random.uniform() < 0.5 ? 1 : 0;
    row[1] = (row[2] == 1 ? 0.9 : -0.9) * row[0] + 0.436 * row[1];
  }
  const SDKDE<> kde(Sample(x).with_support({Axis::real(), Axis::real(), Axis::categorical(2)}));
  CHECK(kde.conditional({0, 1}, {1, 1}).pdf_at(1) > 0.98);
}

TEST_CASE("a query with discrete axes can be cancelled") {
  Random random(9);
  const Sample sample = survey(200, random);
  bool goes_on = true;
  const SDKDE<> kde(sample, Options{.progress = [&](const Progress&) { return goes_on; }});
  goes_on = false;
  CHECK_THROWS_AS(kde.pdf(sample.points()), Cancelled);
  CHECK_THROWS_AS(kde.leave_one_out_log_pdf(), Cancelled);
}

}  // namespace discrete_test
