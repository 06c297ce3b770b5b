// The paper's estimator, against its definition.
#include "truth.hpp"

namespace estimator_test {

using namespace truth;
using namespace sdkde;

/// The points moved by H ŝ / 2, where ŝ is the score of the KDE of `pilot` at c² H.
MatrixXd shifted(const MatrixXd& x, const Sample& pilot, const Bandwidth& bandwidth, double c = 1) {
  const MatrixXd factor = bandwidth.factor();
  MatrixXd moved = x;
  for (Index i = 0; i < x.rows(); ++i) {
    moved.row(i) +=
        factor.lazyProduct(brute_force(pilot, c * factor, x.row(i)).mean_offset) / (2 * c);
  }
  return moved;
}

TEST_CASE("SD-KDE follows its definition, for any weights and bandwidth") {
  Random random(1);
  for (const Index d : {1, 2, 4, 9}) {
    const Sample sample(random.normals(300, d), awkward_weights(300, random));
    const Bandwidth h = random_bandwidth(0.5, d, random);
    const Empirical kde(sample, FixedBandwidth{h.matrix()}, EmpiricalScore{.pilot = 1.5},
                        Options{.tolerance = 0});
    const Sample centres = sample.moved_to(shifted(sample.points(), sample, h, 1.5));
    CHECK(gap(kde.shifted_samples(), centres.points()) < 1e-11);
    const MatrixXd queries = 2 * random.normals(5, d);
    for (Index i = 0; i < queries.rows(); ++i) {
      const double right =
          log_gaussian_peak(h.factor()) + brute_force(centres, h.factor(), queries.row(i)).log_sum;
      CHECK_THAT(kde.log_pdf(queries)[i], near(right, 1e-9));
      CHECK_THAT(std::log(kde.pdf_at(queries.row(i))), near(right, 1e-9));
    }
  }
}

TEST_CASE("each iteration shifts the original sample by the previous estimate's score") {
  Random random(2);
  const MatrixXd x = random.normals(200, 2);
  const Bandwidth h = random_bandwidth(0.4, 2, random);
  MatrixXd right = x;
  for (const int iterations : {1, 2, 3}) {
    right = shifted(x, right, h);
    CHECK(gap(SDKDE(x, FixedBandwidth{h}, IteratedScore{iterations}).shifted_samples(), right) <
          1e-5);
  }
}

TEST_CASE("a known score may own what cannot be copied") {
  const MatrixXd x{{1, 2}, {-3, 5}};
  const SDKDE kde(
      x, FixedBandwidth{MatrixXd{{2, 1}, {1, 4}}},
      FunctionScore{[sign = std::make_unique<double>(-1)](const auto& p) { return *sign * p; }});
  CHECK(gap(kde.shifted_samples(), MatrixXd{{-1, -2.5}, {-2.5, -3.5}}) < 1e-14);
}

TEST_CASE("float keeps its tolerance on clusters far apart") {
  Random random(3);
  Eigen::MatrixXf x = random.normals(2000, 5).cast<float>();
  x.bottomRows(900).array() += 1e4F;
  const Eigen::VectorXf got =
      SDKDE<Gaussian, EmpiricalScore, float>(x, FixedBandwidth{0.5}).log_pdf(x);
  CHECK(gap(got.cast<double>(),
            Empirical(x, FixedBandwidth{0.5}, Options{.tolerance = 0}).log_pdf(x)) < 1e-4);
}

TEST_CASE("log_pdf is right at any distance") {
  const KDE<> kde(column({0, -1}), FixedBandwidth{1.0}, Options{.tolerance = 0});
  for (const double r : {40.0, 1e4, 1e9, 1e100}) {
    CHECK_THAT(kde.log_pdf_at(r) / (-r * r / 2 - std::log(2 * std::sqrt(2 * pi))), near(1, 1e-12));
  }
  CHECK(kde.pdf(column({1e3, 1e300})).isZero(0));
}

TEST_CASE("where AutoScore falls back to the empirical score, it is that score in full") {
  Random random(6);
  const Sample sample = Sample(uniforms(30000, random)).with_support({Axis::bounded(0, 1)});
  const Options options{.tolerance = 1e-11};
  const SDKDE<> kde(sample, FixedBandwidth{0.01}, options);
  REQUIRE(noted(kde.diagnostics(), Diagnostic::Kind::chosen_score));
  CHECK(gap(kde.shifted_samples(),
            Empirical(sample, FixedBandwidth{0.01}, options).shifted_samples()) < 1e-11);

  const MatrixXd few = random.normals(5, 2);
  const Bandwidth h = random_bandwidth(0.7, 2, random);
  CHECK(gap(SDKDE<>(few, FixedBandwidth{h}, Options{.tolerance = 0}).shifted_samples(),
            shifted(few, few, h)) < 1e-13);
}

}  // namespace estimator_test
