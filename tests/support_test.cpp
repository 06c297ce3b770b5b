// Bounded and periodic axes.
#include <random>

#include "datasets.hpp"
#include "from_parts.hpp"

namespace support_test {

using namespace truth;
using namespace sdkde;

/// The trapezoid rule, in one or two dimensions.
double mass_on(const Density<>& kde, const Grid& grid) {
  Eigen::ArrayXXd values = kde.pdf(grid).reshaped(grid.counts()[0], Eigen::AutoSize);
  for (const Index i : {Index{0}, values.rows() - 1}) values.row(i) /= 2;
  for (const Index j : {Index{0}, values.cols() - 1})
    values.col(j) /= grid.dimension() == 2 ? 2 : 1;
  return values.sum() * grid.spacing().prod();
}

TEST_CASE("bounds enter both passes, as mirror images of the sample") {
  Random random(1);
  const VectorXd x = uniforms(200, random).cwiseAbs2();
  const auto imaged = [](const VectorXd& points, bool periodic) {
    VectorXd all(14 * points.size());
    for (Index k = 0; k < 14; ++k) {
      const auto turn = static_cast<double>(k - 7);
      all.segment(k * points.size(), points.size()) = periodic || k % 2 == 1
                                                          ? VectorXd(turn + points.array())
                                                          : VectorXd(turn + 1 - points.array());
    }
    return all;
  };
  for (const bool periodic : {false, true}) {
    for (const double h : {0.03, 0.6}) {
      const Axis axis = periodic ? Axis::periodic(0, 1) : Axis::bounded(0, 1);
      const Empirical kde(Sample(x).with_support({axis}), FixedBandwidth{h});
      const VectorXd centres =
          Empirical(imaged(x, periodic), FixedBandwidth{h}).shifted_samples().middleRows(1400, 200);
      const VectorXd points = VectorXd::LinSpaced(11, 0, 1);
      CAPTURE(periodic, h);
      CHECK(gap(kde.pdf(points),
                14 * KDE<>(imaged(centres, periodic), FixedBandwidth{h}).pdf(points)) < 2e-5);

      const VectorXd others = kde.shifted_samples().bottomRows(199);
      CHECK_THAT(
          kde.leave_one_out_log_pdf()[0],
          near(KDE<>(Sample(others).with_support({axis}), FixedBandwidth{h}).log_pdf_at(x[0]),
               1e-5));
    }
  }
}

TEST_CASE("a sample that fills many closed axes is found flat") {
  Random random(11);
  for (const auto& [n, d] : {std::pair{10, 2}, {300, 3}, {400, 8}}) {
    for (const Axis axis : {Axis::bounded(0, 2), Axis::periodic(0, 2)}) {
      const SDKDE<> kde(
          Sample(awkward("box", n, d, random)).with_support({static_cast<std::size_t>(d), axis}));
      const VectorXd logs = kde.log_pdf(awkward("box", 500, d, random)).array() + d * std::log(2);
      CAPTURE(n, d, axis.is_periodic());
      CHECK_THAT(logs.array().exp().mean(), near(1, 0.1));
      CHECK(kde.bandwidth().widths().maxCoeff() < 2);
      // The nearest normal density loses 0.176 on each axis.
      if (n > 10) CHECK(logs.mean() / d > -0.176 / 4);
    }
  }
}

TEST_CASE("on many closed axes, a conditional is a slice and a row can be left out") {
  Random random(12);
  const MatrixXd x = awkward("box", 50, 12, random);
  const auto fit = [](const MatrixXd& points) {
    return KDE<>(Sample(points).with_support({12, Axis::bounded(0, 2)}), FixedBandwidth{0.6});
  };
  const KDE<> kde = fit(x);
  CHECK_THAT(kde.leave_one_out_log_pdf()[0],
             near(fit(x.bottomRows(49)).log_pdf_at(x.row(0)), 1e-5));
  const std::vector<Index> given{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
  const VectorXd point = awkward("box", 12, 1, random);
  CHECK_THAT(kde.conditional(given, point.head(11)).log_pdf_at(point[11]),
             near(kde.log_pdf_at(point) - kde.marginal(given).log_pdf_at(point.head(11)), 1e-4));
}

TEST_CASE("a tight sample on many periodic axes is right at the far side") {
  const KDE<> kde(Sample(MatrixXd::Constant(1, 16, 1)).with_support({16, Axis::periodic(0, 2)}),
                  FixedBandwidth{0.1});
  const double on_each_axis = std::log(2 / (0.1 * std::sqrt(2 * pi))) - 50;
  CHECK_THAT(kde.log_pdf_at(VectorXd::Zero(16)), near(16 * on_each_axis, 1e-3));
}

TEST_CASE("a lone row at a bound is not propped up by its own image") {
  const KDE<> kde(Sample(column({0.1, 20, 21})).with_support({Axis::at_least(0)}),
                  FixedBandwidth{1.0});
  const auto term = [](double r) { return std::exp(200 - r * r / 2); };
  CHECK_THAT(kde.leave_one_out_log_pdf()[0],
             near(std::log((term(19.9) + term(20.9)) / (2 * std::sqrt(2 * pi))) - 200, 0.15));
}

TEST_CASE("the defaults are right up to the edge, and form a distribution") {
  Random random(2);
  const VectorXd u = uniforms(20000, random);
  struct Case {
    VectorXd sample;
    Axis axis;
    double at_zero;
  };
  const std::vector<Case> cases{
      {u, Axis::bounded(0, 1), 1},
      {-u.array().log(), Axis::at_least(0), 1},
      {-random.normals(20000, 1).cwiseAbs(), Axis::at_most(0), std::sqrt(2 / pi)},
      {1 - u.array().pow(1.0 / 3), Axis::bounded(0, 1), 3},
      {u.array().sqrt() - 1, Axis::bounded(-1, 0), 2},
      {random.normals(20000, 1), Axis::periodic(0, 20), 1 / std::sqrt(2 * pi)},
      {2 * random.normals(20000, 1), Axis::periodic(0, 6), 0.2039}};
  for (const Case& trial : cases) {
    const SDKDE<> kde(Sample(trial.sample).with_support({trial.axis}));
    const Axis& axis = trial.axis;
    const Grid grid(std::max(axis.lower(), -30.0), std::min(axis.upper(), 30.0), 60001);
    CAPTURE(&trial - cases.data());
    CHECK_THAT(kde.pdf_at(0) / trial.at_zero, near(1, 0.06));
    CHECK_THAT(mass_on(kde, grid), near(1, 1e-5));
    CHECK(gap(kde.pdf(column({-31, 31})), axis.is_periodic()
                                              ? kde.pdf(column({axis.fold(-31), axis.fold(31)}))
                                              : column({0, 0})) < 1e-7);

    const VectorXd x = kde.quantile(column({0.2, 0.7}));
    CHECK(gap(kde.cdf(x), column({0.2, 0.7})) < 1e-9);
    CHECK_THAT(mass_on(kde, Grid(grid.lower()[0], x[1], 60001)), near(0.7, 1e-5));
    CHECK(gap(kde.score(x),
              (kde.log_pdf(x.array() + 1e-3) - kde.log_pdf(x.array() - 1e-3)) / 2e-3) < 5e-3);
    std::mt19937 engine(1);
    const Eigen::ArrayXd draws = kde.draw(100000, engine);
    CHECK((draws >= axis.lower() && draws <= axis.upper()).all());
    CHECK_THAT((draws < x[1]).cast<double>().mean(), near(0.7, 0.005));
  }
}

TEST_CASE("rows tied on a bound raise no spike") {
  for (const Index j : {2, 4}) {  // depths from 40 km, and counts of stations from 10
    const VectorXd x = dataset("quakes", 5).col(j);
    const double bound = x.minCoeff();
    const double histogram = (x.array() < bound + 4).cast<double>().mean() / 4;
    CHECK_THAT(SDKDE<>(Sample(x).with_support({Axis::at_least(bound)})).pdf_at(bound) / histogram,
               near(1, 0.5));
  }
}

TEST_CASE("a low floor at a bound is not taken for a tail") {
  Random random(5);
  const VectorXd x = (1 + 0.5 * random.normals(10000, 1).array()).abs();
  CHECK_THAT(SDKDE<>(Sample(x).with_support({Axis::at_least(0)})).pdf_at(0),
             near(4 * std::exp(-2) / std::sqrt(2 * pi), 0.04));
}

TEST_CASE("mass is 1 in a corner, however correlated the sample") {
  Random random(3);
  MatrixXd x = random.normals(3000, 2);
  x.col(1) = 0.8 * x.col(0) + 0.6 * x.col(1);
  for (const Axis second : {Axis::at_least(0), Axis::periodic(0, 2.5), Axis::real()}) {
    const Sample sample = Sample(x.cwiseAbs()).with_support({Axis::at_least(0), second});
    const Grid grid(column({0, std::max(second.lower(), -6.0)}),
                    column({8, std::min(second.upper(), 8.0)}),
                    std::array{401, second.is_real() ? 1201 : 401});
    for (const Density<>& kde : std::array<Density<>, 3>{
             SDKDE<>(sample), Empirical(sample, Scott{}), SDKDE(sample, MixtureScore{})}) {
      CHECK_THAT(mass_on(kde, grid), near(1, 1e-4));
      const double parts = kde.marginal({0}).pdf_at(0.1) * kde.conditional({0}, {0.1}).pdf_at(0.05);
      CHECK_THAT(parts / kde.pdf_at(column({0.1, 0.05})), near(1, 1e-4));
    }
  }
}

TEST_CASE("a bound in the tail of a correlated axis leaves the contours right") {
  Random random(13);
  const auto draw = [&](Index n) {
    MatrixXd x = random.normals(n, 4);
    x.col(0) = (x.col(0).array() + 3).abs();
    x.col(1) = x.col(0) + 0.2 * x.col(1);
    return x;
  };
  const MatrixXd x = draw(4000);
  const MatrixXd fresh = draw(4000);
  const SDKDE<> kde(
      Sample(x).with_support({Axis::at_least(0), Axis::real(), Axis::real(), Axis::real()}));
  CHECK(kde.log_pdf(fresh).mean() > SDKDE<>(x).log_pdf(fresh).mean() - 0.05);
  const Density<> pair = kde.marginal({0, 1});
  CHECK_THAT((pair.pdf(fresh.leftCols(2)).array() > pair.level(0.68)).cast<double>().mean(),
             near(0.68, 0.03));
}

TEST_CASE("a bound far from the data changes nothing") {
  Random random(4);
  const MatrixXd x = random.normals(1000, 2).lazyProduct(MatrixXd{{1, 1}, {0, 0.2}}).array() + 50;
  CHECK(gap(SDKDE<>(Sample(x).with_support({Axis::at_least(0), Axis::bounded(0, 100)})).pdf(x),
            SDKDE<>(x).pdf(x)) < 1e-6);
}

TEST_CASE("modes may lie on a bound or across a seam") {
  const MatrixXd x{{0.2, 359}, {0.3, 1}};
  const MatrixXd modes = KDE<>(Sample(x).with_support({Axis::at_least(0), Axis::periodic(0, 360)}),
                               FixedBandwidth{2.0})
                             .modes();
  REQUIRE(modes.rows() == 1);
  CHECK_THAT(std::hypot(modes(0), std::remainder(modes(1), 360)), near(0, 0.01));
}

TEST_CASE("a bad support names its cause") {
  CHECK(refuses([] { Sample(column({1, -2, 3})).with_support({Axis::at_least(0)}); }, "row 1"));
  CHECK(refuses([] { Sample(MatrixXd::Zero(1, 2)).with_support({Axis::real()}); }, "1 axes for 2"));
  CHECK(refuses([] { Axis::bounded(1, 1); }, "rise"));
  CHECK(refuses([] { Axis::periodic(0, INFINITY); }, "finite"));
}

TEST_CASE("log_pdf is right far out on one of several closed axes") {
  Random random(14);
  MatrixXd x = awkward("box", 60, 7, random);
  std::vector<Axis> support(7, Axis::periodic(0, 2));
  support[3] = Axis::at_most(2);
  const KDE<> kde(Sample(x).with_support(support), FixedBandwidth{0.5});
  for (const double far : {1e7, 1e13, 1e100}) {
    x.col(3).fill(-far);
    CHECK(gap(kde.log_pdf(x) / (-2 * far * far), VectorXd::Ones(60)) < 1e-5);
  }
}

TEST_CASE("rows of little or no weight hide no image") {
  for (const double weight : {0.0, 1e-200}) {
    const Sample sample(column({4, 9, 9.99}), column({1, 1, weight}));
    const KDE<> kde(sample.with_support({Axis::periodic(0, 10)}), FixedBandwidth{0.1});
    const double right = std::log(5 / std::sqrt(2 * pi)) - 10.5 * 10.5 / 2;  // from the row at 9
    CHECK_THAT(kde.log_pdf_at(0.05), near(right, 1e-4));
    CHECK_THAT(kde.log_pdf(column({0.05}))[0], near(right, 1e-4));
  }
}

TEST_CASE("the tolerance holds at every point of a support, however far from the rows") {
  Random random(15);
  const MatrixXd x = 1 + 0.05 * random.normals(40, 2).array();
  MatrixXd points = awkward("box", 40, 2, random);
  points.topRows(4) << 0, 0, 2, 1, 1, 2, 1e-3, 1.999;
  for (const Axis second : {Axis::real(), Axis::bounded(0, 2), Axis::periodic(0, 2)}) {
    for (const double h : {0.03, 0.12, 0.5}) {
      const KDE<> kde(Sample(x).with_support({Axis::bounded(0, 2), second}),
                      FixedBandwidth{MatrixXd(h * h * MatrixXd{{1, 0.7}, {0.7, 1}})});
      CAPTURE(second.lower(), second.is_periodic(), h);
      CHECK(error_of(kde, points, kde.log_pdf(points)) <= 1e-6);
    }
  }
}

TEST_CASE("the mean of angles is the circular one") {
  const Sample sample = Sample(column({350, 20})).with_support({Axis::periodic(0, 360)});
  const KDE<> kde(sample, FixedBandwidth{10.0});
  CHECK_THAT(kde.mean()[0], near(5, 0.02));
  CHECK_THAT(kde.covariance()(0), near(15 * 15 + 10 * 10, 0.5));
}

TEST_CASE("heaps just above round numbers keep their masses beside a bound") {
  Random random(16);
  VectorXd x(30000);
  for (Index i = 0; i < x.size(); ++i) {
    const double heap = column({0.3, 0.3, 0.3, 0.4, 0.5, 0.7, 1, 1, 1.5, 2})[i % 10];
    x[i] = heap + std::floor(-4 * std::log(random.uniform())) / 100;
  }
  const SDKDE<> kde(Sample(x).with_support({Axis::at_least(0)}));
  CHECK(gap(kde.cdf({0.2, 0.9, 1.4}), column({0, 0.6, 0.8})) < 0.01);
}

}  // namespace support_test
