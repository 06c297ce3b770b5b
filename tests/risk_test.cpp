// The estimate of the mean integrated squared error, against its closed form for a normal.
#include "truth.hpp"

namespace risk_test {

using namespace truth;
using namespace sdkde;

/// The MISE of a Gaussian KDE with H = h² I on n rows of the standard normal (Marron and Wand,
/// 1992).
double exact_mise(double h, double n, double d) {
  const auto term = [d](double variance) { return std::pow(2 * pi * variance, -d / 2); };
  return term(2 * h * h) / n + (1 - 1 / n) * term(2 + 2 * h * h) - 2 * term(2 + h * h) + term(2);
}

/// Its units are the sample's own.
detail::Risk<> risk_of(const MatrixXd& x, const detail::Smoother& smoother) {
  const FitContext context(RadialKernel::of<Gaussian>(x.cols()), {.tolerance = 1e-6}, nullptr);
  detail::Preprocessed data = detail::preprocessed(x, context);
  data.whitening = {VectorXd::Zero(x.cols()), Bandwidth::isotropic(1, x.cols())};
  return {data, smoother, Job()};
}

double error_at(const detail::Risk<>& risk, double h) { return risk({h, 0, 0, h}).error; }

TEST_CASE("a plain KDE's risk is its exact MISE less a constant, and is least at the same h") {
  const double n = 20000;
  for (const double d : {1.0, 2.0}) {
    const detail::Risk<> risk = risk_of(Random(1).normals(20000, std::lround(d)), {});
    const double best = std::pow(4 / ((d + 2) * n), 1 / (d + 4));
    for (const double multiple : {0.25, 0.5, 2.0, 4.0}) {
      const double h = multiple * best;
      CAPTURE(d, multiple);
      CHECK_THAT((error_at(risk, h) - error_at(risk, best)) /
                     (exact_mise(h, n, d) - exact_mise(best, n, d)),
                 near(1, 0.15));
    }
    const MatrixXd unit = MatrixXd::Identity(std::lround(d), std::lround(d));
    CHECK(gap(risk.best_factor(unit) / best, unit) < 0.15);
  }
}

TEST_CASE("the empirical score's risk is the integral of its response") {
  const double n = 20000;
  const detail::Risk<> risk =
      risk_of(Random(2).normals(20000, 1), {.least_gain = 1, .most_gain = 1});
  const auto mise = [&](double h) {
    double sum = 0;
    for (int i = 0; i < 20000; ++i) {
      const double frequency = 0.01 * (i + 0.5);
      const double u = h * h * frequency * frequency / 2;
      const double k = std::exp(-u) * (1 + u * std::exp(-u));
      const double power = std::exp(-frequency * frequency);
      sum += (1 - k) * (1 - k) * power + k * k * (1 - power) / n;
    }
    return sum * 0.01 / pi;
  };
  for (const double h : {0.05, 0.1, 0.6, 0.9}) {
    CAPTURE(h);
    CHECK_THAT((error_at(risk, h) - error_at(risk, 0.25)) / (mise(h) - mise(0.25)), near(1, 0.15));
  }
}

TEST_CASE("a model that is right lets the kernel be nearly as wide as the data") {
  const detail::Smoother smoother{.model = {{1, column({0}), column({1})}}};
  const double h = risk_of(Random(3).normals(5000, 1), smoother).best_factor(column({1}))(0);
  CHECK((h > 0.8 && h < 1.1));
}

}  // namespace risk_test
