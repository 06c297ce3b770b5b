// What repeats a fit: `refit` and the confidence band.
#include <sstream>

#include "truth.hpp"

namespace refit_test {

using namespace truth;
using namespace sdkde;

bool is_warm(const Density<>& kde) {
  return kde.diagnostics().back().message.find("before it") != std::string::npos;
}

TEST_CASE("a refit follows a drift, and chooses afresh after a change of shape") {
  Random random(1);
  for (const Index d : {1, 2, 4}) {
    CAPTURE(d);
    SDKDE<> kde(random.normals(800, d));
    for (const double scale : {0.9, 0.5, 0.1}) {
      kde = kde.refit(MatrixXd(scale * random.normals(800, d).array() + 3));
      CHECK(is_warm(kde));
      const MatrixXd z = random.normals(4000, d);
      const double loss = (normal_log_pdf(z) - kde.log_pdf(scale * z.array() + 3)).mean() -
                          static_cast<double>(d) * std::log(scale);
      CHECK_THAT(loss, near(0, 0.03));
    }
    if (d > 1)
      CHECK(refuses([&] { kde.refit(random.normals(800, 1).replicate(1, d)); }, "combination"));
    MatrixXd split = random.normals(800, d);
    split.col(0).head(400).array() += 6;
    const SDKDE<> changed = kde.refit(split);
    CHECK(!is_warm(changed));
    CHECK(gap(changed.log_pdf(split), SDKDE<>(split).log_pdf(split)) == 0);
  }
}

TEST_CASE("a refit keeps the selector and the support") {
  Random random(2);
  const auto positive = [&] { return MatrixXd(random.normals(300, 1).cwiseAbs()); };
  const Sample first = Sample(positive()).with_support({Axis::at_least(0)});
  const MatrixXd next = positive();
  const Density<> plain = KDE<>(first, Silverman{});
  const KDE<> fresh(Sample(next).with_support(first.support()), Silverman{});
  CHECK(gap(plain.refit(next).pdf(next), fresh.pdf(next)) == 0);
  CHECK(SDKDE<>(first).refit({next, uniforms(300, random)}).pdf_at(-0.01) == 0);
  CHECK(refuses([&] { plain.refit(random.normals(9, 2)); }, "2 columns"));
}

TEST_CASE("the band of a plain KDE has the width of its standard error") {
  Random random(3);
  const double h = 0.3;
  const KDE<> kde(random.normals(4000, 1), FixedBandwidth{h});
  const VectorXd points = VectorXd::LinSpaced(15, -2, 2);
  const auto blurred = [&](double variance) -> Eigen::ArrayXd {
    return (-points.array().square() / (2 * variance)).exp() / std::sqrt(2 * pi * variance);
  };
  const Eigen::ArrayXd error =
      ((blurred(1 + h * h / 2) / (2 * std::sqrt(pi) * h) - blurred(1 + h * h).square()) / 4000)
          .sqrt();
  const MatrixXd band = kde.confidence_band(points, 0.95);
  CHECK_THAT(((band.col(1) - band.col(0)).array() / (2 * error)).mean(),
             near(2.18, 0.4));  // t on 12
  CHECK((band.col(0).array() < kde.pdf(points).array()).all());

  std::stringstream file;
  kde.save(file);
  CHECK(refuses([&] { load(file).confidence_band(points); }, "loaded"));
  CHECK(refuses([&] { kde.confidence_band(points, 1); }, "`confidence`"));
}

}  // namespace refit_test
