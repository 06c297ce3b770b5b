// Values and weights at the limits of floating point.
#include "truth.hpp"

namespace extremes_test {

using namespace truth;
using namespace sdkde;

TEST_CASE("one huge value is fitted around, or its column is named") {
  for (const Index d : {1, 2, 3}) {
    for (const double huge : {1e100, 1e155, -1e200, 1.7e308}) {
      MatrixXd x = Random(1).normals(600, d);
      x(300, d - 1) = huge;
      const MatrixXd origin = MatrixXd::Zero(1, d);
      CAPTURE(d, huge);
      try {
        const SDKDE<> kde(x);
        CHECK(gap(kde.log_pdf(origin), normal_log_pdf(origin)) < 0.3);
      } catch (const InvalidInput& error) {
        CHECK(error.column() == d - 1);
        CHECK(std::abs(huge) > 1e140);
      }
    }
  }
}

TEST_CASE("when one weight dominates, the kernel keeps its width or the weights are blamed") {
  const MatrixXd x = Random(2).normals(200, 2);
  const std::vector<std::function<Density<>(const Sample&)>> fits{
      [](const Sample& sample) { return SDKDE<>(sample); },
      [](const Sample& sample) { return KDE<>(sample, Silverman{}); },
      [](const Sample& sample) { return KDE<>(sample, SheatherJones{}); }};
  for (const double rest : {-10.0, -40.0, -300.0, -2000.0}) {
    VectorXd logs = VectorXd::Constant(200, rest);
    logs[17] = 0;
    for (const Index d : {1, 2}) {
      for (const auto& fit : fits) {
        CAPTURE(rest, d, &fit - fits.data());
        try {
          const Density<> kde = fit(Sample::from_log_weights(x.leftCols(d), logs));
          CHECK(kde.bandwidth().widths().minCoeff() > 0.01);
        } catch (const InvalidInput& error) {
          CHECK(std::string(error.what()).find("weight") != std::string::npos);
          CHECK(!error.column());
        }
      }
    }
  }
}

TEST_CASE("units do not matter with a bound on each minimum, or with clusters far apart") {
  Random random(3);
  for (int trial = 0; trial < 12; ++trial) {
    const Index d = 1 + trial % 3;
    const bool is_bounded = trial < 9;
    const MatrixXd x =
        awkward(is_bounded ? "smooth" : "far clusters", is_bounded ? 60 : 600, d, random);
    const auto fit = [&](const Sample& sample) {
      std::vector<Axis> support;
      for (Index j = 0; j < d && is_bounded; ++j)
        support.push_back(Axis::at_least(sample.lower()[j]));
      return SDKDE<>(sample.with_support(support));
    };
    const MatrixXd points = fit(x).draw(300, 1);
    const VectorXd moved = fit(2.54 * x.array() - 40).log_pdf(2.54 * points.array() - 40);
    CAPTURE(trial);
    CHECK(gap(moved.array() + static_cast<double>(d) * std::log(2.54), fit(x).log_pdf(points)) <
          0.01);
    if (is_bounded) continue;
    const MatrixXd origin = MatrixXd::Zero(1, d);
    CHECK(gap(fit(x).log_pdf(origin).array() + std::log(3), normal_log_pdf(origin)) < 0.4);
  }
}

TEST_CASE("results in float stay in the support") {
  Random random(4);
  const VectorXd x = 0.7 + 0.1 * uniforms(400, random).array();  // 0.7F < 0.7, and 0.8F > 0.8
  const Sample sample = Sample(x).with_support({Axis::bounded(0.7, 0.8)});
  const KDE<Gaussian, float> kde(sample, FixedBandwidth{0.01});
  const VectorXd ends = kde.quantile({0, 1}).cast<double>();
  CHECK(gap(ends, column({0.7, 0.8})) < 1e-7);
  CHECK((ends[0] >= 0.7 && ends[1] <= 0.8));
}

}  // namespace extremes_test
