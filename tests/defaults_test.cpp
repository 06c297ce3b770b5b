// The data-driven scores and selectors, against known densities and R.
#include "datasets.hpp"
#include "support/catalogue.hpp"
#include "truth.hpp"

namespace defaults_test {

using namespace truth;
using namespace sdkde;
using Kind = Diagnostic::Kind;
using Fit = std::function<VectorXd(const Sample&, const MatrixXd&)>;

template <class Estimator, BandwidthSelector B = AutoBandwidth>
requires std::constructible_from<Estimator, Sample, B> Fit fit(const B& selector = {}) {
  return [=](const Sample& sample, const MatrixXd& points) {
    return Estimator(sample, selector).pdf(points);
  };
}

const std::vector<std::pair<std::string, Fit>>& fits() {
  static const std::vector<std::pair<std::string, Fit>> all{
      {"defaults", fit<SDKDE<>>()},
      {"empirical", fit<Empirical>()},
      {"plain", fit<KDE<>>()},
      {"mixture", fit<SDKDE<Gaussian, MixtureScore>>()},
      {"matching", fit<SDKDE<Gaussian, ScoreMatching>>()},
      {"Sheather-Jones", fit<KDE<>>(SheatherJones{})},
      {"least squares", fit<KDE<>>(CrossValidation{})},
      {"likelihood", fit<KDE<>>(CrossValidation{CrossValidation::Criterion::likelihood})}};
  return all;
}

double mise(const Fit& estimate, const std::string& name, Index n) {
  const support::Density& density = support::known_density(name);
  const MatrixXd points = density.lattice.points();
  const VectorXd right = density.pdf(points);
  double sum = 0;
  for (const std::uint64_t seed : {1U, 2U, 3U, 4U}) {
    sum += support::integrated_squared_error(density.lattice, right,
                                             estimate(density.sample(n, seed), points));
  }
  return sum / 4;
}

TEST_CASE("the defaults beat a plug-in KDE on smooth, spiky, skewed and curved densities") {
  for (const std::string name :
       {"marron_wand_01", "marron_wand_10", "gamma_6", "student_t3", "banana", "ring"}) {
    CAPTURE(name);
    CHECK(mise(fit<SDKDE<>>(), name, 5000) < 0.8 * mise(fit<KDE<>>(SheatherJones{}), name, 5000));
  }
}

TEST_CASE("other kernels and scores get a bandwidth that suits them") {
  const double plain = mise(fit<KDE<>>(SheatherJones{}), "marron_wand_06", 3000);
  CHECK(mise(fit<SDKDE<Epanechnikov>>(), "marron_wand_06", 3000) < plain);
  CHECK(mise(fit<SDKDE<Gaussian, MixtureScore>>(), "marron_wand_06", 3000) < plain);
  CHECK(mise(fit<SDKDE<Gaussian, ScoreMatching>>(), "marron_wand_06", 3000) < 1.2 * plain);
}

TEST_CASE("SheatherJones gives R's bw.SJ, finely binned") {
  const auto h = [](const Sample& x) { return KDE<>(x, SheatherJones{}).bandwidth().widths()[0]; };
  CHECK_THAT(h(dataset("faithful", 2).col(0)) / 0.139683, near(1, 2e-4));
  CHECK_THAT(h(dataset("faithful", 2).col(1)) / 2.49685, near(1, 2e-4));
  CHECK_THAT(h(dataset("galaxies", 1)) / 638.265, near(1, 2e-4));
  CHECK_THAT(h(dataset("quakes", 5).col(3)),
             near(0.09, 0.035));  // in steps of 0.1, where R gives 0.01
}

TEST_CASE("cross-validation finds the optimum of its definition") {
  const VectorXd x = support::known_density("marron_wand_08").sample(150, 1);
  const auto losses = [&](double h) {
    std::array<double, 2> sums{};
    for (Index i = 0; i < x.size(); ++i) {
      const auto at = [&](double width, Index left_out) {
        return std::exp(
                   brute_force(x, MatrixXd::Constant(1, 1, width), x.row(i), left_out).log_sum) /
               (width * std::sqrt(2 * pi));
      };
      sums[0] += at(h * std::sqrt(2), -1) - 2 * at(h, i) * 150 / 149;
      sums[1] -= std::log(at(h, i));
    }
    return sums;
  };
  for (const std::size_t which : {0U, 1U}) {
    double best = 1;
    for (int step = 0; step < 150; ++step) {
      if (losses(std::pow(0.98, step))[which] < losses(best)[which]) best = std::pow(0.98, step);
    }
    const CrossValidation selector{static_cast<CrossValidation::Criterion>(which)};
    CHECK_THAT(KDE<>(x, selector).bandwidth().widths()[0] / best, near(1, 0.025));
  }
}

TEST_CASE("every selector recovers a normal from spoilt data") {
  Random random(1);
  const VectorXd x = random.normals(3000, 1);
  const auto spoilt = [&](const std::function<double(double, Index)>& spoil) {
    return Sample(VectorXd::NullaryExpr(x.size(), [&](Index i) { return spoil(x[i], i); }));
  };
  VectorXd sorted = x;
  std::sort(sorted.begin(), sorted.end());
  struct Case {
    std::string name;
    Sample sample;
    double mass;  // of the normal
  };
  const std::vector<Case> cases{
      {"sorted", sorted, 1},
      {"rounded", spoilt([](double v, Index) { return std::round(2 * v) / 2; }), 1},
      {"finely rounded", spoilt([](double v, Index) { return std::round(100 * v) / 100; }), 1},
      {"repeated", x.replicate(7, 1), 1},
      {"outliers", spoilt([](double v, Index i) { return i < 3 ? std::pow(1e9, i + 1) : v; }), 1},
      {"coded", spoilt([](double v, Index i) { return i % 10 == 0 ? -999 : v; }), 0.9},
      {"rounded and coded",
       spoilt([](double v, Index i) { return i % 10 == 0 ? -999 : std::round(50 * v) / 50; }), 0.9},
      {"far clusters",
       spoilt([](double v, Index i) { return v + 1e8 * static_cast<double>(i % 2); }), 0.5},
      {"weighted", Sample(2 * x, (-1.5 * x.array().square()).exp()), 1}};
  const VectorXd points = VectorXd::LinSpaced(161, -4, 4);
  const VectorXd right = (-points.array().square() / 2).exp() / std::sqrt(2 * pi);
  for (const Case& trial : cases) {
    for (const auto& entry : fits()) {
      CAPTURE(trial.name, entry.first);
      CHECK(gap(entry.second(trial.sample, points) / trial.mass, right) < 0.05);
    }
  }
}

TEST_CASE("no selector fails on valid data, however small or odd") {
  Random random(2);
  std::vector<MatrixXd> samples{column({1, 2}),
                                column({0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}),
                                random.normals(9, 1),
                                random.normals(3, 2),
                                random.normals(12, 30),
                                random.normals(100, 3).cwiseSign(),
                                random.normals(200, 2).cwiseMax(0)};
  for (const std::string& kind : data_kinds)
    samples.push_back(awkward(kind, 150, 2 + std::ssize(samples) % 2, random));
  for (const MatrixXd& x : samples) {
    for (const auto& entry : fits()) {
      CAPTURE(&x - samples.data(), entry.first);
      const VectorXd values = entry.second(x, x);
      CHECK((values.allFinite() && values.maxCoeff() > 0));
    }
  }
}

TEST_CASE("fallbacks are reported") {
  Random random(3);
  const MatrixXd x = random.normals(500, 1);
  CHECK(noted(SDKDE<>(x).diagnostics(), Kind::chosen_score));
  CHECK(noted(SDKDE<>(x.topRows(4)).diagnostics(), Kind::rule_of_thumb));
  CHECK(noted(SDKDE<>(x.replicate(3, 1)).diagnostics(), Kind::repeated_rows));
  CHECK(noted(KDE<>(x.array().round()).diagnostics(), Kind::rounded_values));
  CHECK(noted(SDKDE<>(random.normals(20, 30)).diagnostics(), Kind::doubtful));
  CHECK(refuses([&] { SDKDE<>(x.replicate(1, 2)); }, "column 1"));
  CHECK(SDKDE<>(x.replicate(1, 2), FixedBandwidth{1.0}).pdf_at(column({0, 0})) > 0.05);
}

TEST_CASE("many clusters far apart are each resolved") {
  Random random(4);
  MatrixXd x = random.normals(20000, 1);
  for (Index i = 0; i < x.size(); ++i) x(i) += 1e3 * static_cast<double>(i % 40 * (i % 40));
  for (const Fit& estimate : {fit<SDKDE<>>(), fit<KDE<>>()}) {
    CHECK_THAT(40 * estimate(x, column({0, 1e3, 4e3, 9e3})).mean(), near(0.39, 0.04));
  }
}

TEST_CASE("a large sample is as good through the table as without") {
  for (const Index d : {1, 2}) {
    const MatrixXd x = Random(5).normals(60000, d);
    const SDKDE<> kde(x);
    const Bandwidth h = Bandwidth::isotropic(0.6, d);
    const MatrixXd few = x.topRows(500);  // too few for a table
    const MatrixXd scores = fit_score(x, AutoScore{}, FixedBandwidth{h})(few);
    CHECK(gap(SDKDE<>(x, FixedBandwidth{h}).shifted_samples().topRows(500),
              few + scores.lazyProduct(h.matrix()) / 2) < 0.03);
    CHECK_THAT(kde.pdf_at(VectorXd::Zero(d)) * std::pow(2 * pi, static_cast<double>(d) / 2),
               near(1, 0.015));
  }
}

TEST_CASE("in eight dimensions the defaults come near the true likelihood") {
  Random random(6);
  const MatrixXd mix = random.normals(8, 8);
  const MatrixXd z = random.normals(4000, 8);
  MatrixXd x = z.lazyProduct(mix);
  for (Index i = 0; i < x.rows(); i += 2) x(i, 0) += 1e3;
  const double log_det = Bandwidth::full(mix.transpose().lazyProduct(mix)).log_volume();
  const double right =
      -z.bottomRows(2000).squaredNorm() / 4000 - 4 * std::log(2 * pi) - log_det - std::log(2);
  CHECK_THAT(SDKDE<>(x.topRows(2000)).log_pdf(x.bottomRows(2000)).mean(), near(right - 0.06, 0.08));
}

}  // namespace defaults_test
