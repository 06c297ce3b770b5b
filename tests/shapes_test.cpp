// The defaults on skewed, heavy-tailed and bounded samples, judged on new rows.
#include "truth.hpp"

namespace shapes_test {

using namespace truth;
using namespace sdkde;

/// The share of the values that lie below a threshold.
double share_below(const VectorXd& values, double threshold) {
  return (values.array() < threshold).cast<double>().mean();
}

TEST_CASE("a lognormal sample gets one peak, its likelihood and a calibrated region") {
  Random random(1);
  for (const Index d : {1, 2, 4}) {
    const MatrixXd z = random.normals(4000, d);
    const MatrixXd x = z.array().exp();
    const VectorXd right = (normal_log_pdf(z) - z.rowwise().sum()).tail(2000);
    const SDKDE<> kde(x.topRows(2000));
    const VectorXd logs = kde.log_pdf(x.bottomRows(2000));
    CAPTURE(d);
    CHECK((right - logs).mean() < 0.04 * static_cast<double>(d));
    if (d > 1) continue;
    CHECK(count_peaks(kde.pdf(Grid(0, 10, 2001))) == 1);
    CHECK_THAT(share_below(logs, kde.log_level(0.95)), near(0.05, 0.02));
  }
}

TEST_CASE("a sharp peak and a long tail each get their own bandwidth") {
  Random random(2);
  VectorXd x = random.normals(6000, 1);
  for (Index i = 0; i < x.size(); i += 2) x[i] = 1 + x[i] / 1000;
  const SDKDE<> kde(x);
  CHECK_THAT(kde.pdf_at(1) * std::sqrt(2 * pi) / 500, near(1, 0.1));
  const VectorXd flank = VectorXd::LinSpaced(50, -2, 0.5);
  CHECK(gap(kde.log_pdf(flank), normal_log_pdf(flank).array() - std::log(2)) < 0.2);
}

TEST_CASE("no new row from a heavy tail is catastrophic") {
  Random random(3);
  const VectorXd x = awkward("heavy tails", 6000, 1, random);  // Cauchy
  const VectorXd right = -(pi * (1 + x.tail(5000).array().square())).log();
  const VectorXd shortfall = right - SDKDE<>(x.head(1000)).log_pdf(x.tail(5000));
  CHECK(shortfall.mean() < 0.05);
  CHECK(shortfall.maxCoeff() < 25);
}

TEST_CASE("true bounds cost no likelihood, and bounded axes keep their correlations") {
  Random random(4);
  for (const Index d : {2, 5, 12}) {
    const MatrixXd z = 0.2 * random.normals(2500, d) + random.normals(2500, 1).replicate(1, d);
    const MatrixXd x = (z / 2).array().exp();
    const Sample sample(x.topRows(500));
    const SDKDE<> bounded(sample.with_support({static_cast<std::size_t>(d), Axis::at_least(0)}));
    CAPTURE(d);
    CHECK(bounded.log_pdf(x.bottomRows(2000)).mean() >
          SDKDE<>(sample).log_pdf(x.bottomRows(2000)).mean() - 0.02 * static_cast<double>(d));
    CHECK(bounded.bandwidth().correlations()(0, 1) > 0.8);
  }
}

TEST_CASE("leave-one-out scores are on the scale of new rows'") {
  Random random(5);
  for (const Index d : {1, 2, 8}) {
    MatrixXd x = random.normals(6000, d);
    x.col(0) = x.col(0).array().exp();
    const SDKDE<> kde(x.topRows(2000));
    VectorXd scores = kde.leave_one_out_log_pdf();
    std::sort(scores.begin(), scores.end());
    CAPTURE(d);
    CHECK_THAT(share_below(kde.log_pdf(x.bottomRows(4000)), scores[100]), near(0.05, 0.02));
  }
}

TEST_CASE("bandwidth() is in the data's units behind any transform") {
  const VectorXd x = 1000 * Random(6).normals(4000, 1).array().exp();
  for (const Axis axis : {Axis::real(), Axis::at_least(0), Axis::log()}) {
    const Bandwidth h = SDKDE<>(Sample(x).with_support({axis})).bandwidth();
    CHECK(h.widths()[0] < 1500);
    CHECK(count_peaks(KDE<>(x, FixedBandwidth{h}).pdf(Grid(0, 2000, 2001))) <= 2);
  }
}

TEST_CASE("notes name their column, and a doubtful fit says so") {
  using Kind = Diagnostic::Kind;
  MatrixXd x = Random(7).normals(2000, 4);
  x.col(1) = (2 * x.col(1)).array().exp();
  x.col(2) = (2 * x.col(2)).array().round();
  for (Index i = 0; i < x.rows(); i += 4) x(i, 3) = 0.25;
  const Diagnostics notes = SDKDE<>(x).diagnostics();
  CHECK(noted(notes, Kind::bent_axis, 1));
  CHECK(noted(notes, Kind::rounded_values, 2));
  CHECK(noted(notes, Kind::point_mass, 3));
  CHECK(noted(notes, Kind::chosen_parts));
  CHECK(!noted(notes, Kind::doubtful));
  for (const Diagnostic& note : notes) CHECK(note.column != 0);
  CHECK(noted(SDKDE<>(x.topLeftCorner(10, 2)).diagnostics(), Kind::doubtful));
}

TEST_CASE("clusters along a diagonal each keep their own shape") {
  for (const Index d : {3, 8}) {
    for (const double distance : {30.0, 1e3}) {
      MatrixXd x = Random(8).normals(600, d);
      for (Index i = 0; i < 600; ++i) x.row(i).array() += distance * static_cast<double>(i % 3);
      const MatrixXd fresh = Random(9).normals(500, d);
      CAPTURE(d, distance);
      CHECK((normal_log_pdf(fresh) - SDKDE<>(x).log_pdf(fresh)).mean() - std::log(3) <
            0.05 * static_cast<double>(d));
    }
  }
}

TEST_CASE("rows without weight do not widen the tail") {
  const VectorXd x = Random(1).normals(1000, 1);
  const VectorXd log_weights = -((x.array() - 1) / 0.001).square() / 2;
  const sdkde::SDKDE<> kde(sdkde::Sample::from_log_weights(x, log_weights));
  CHECK(std::sqrt(kde.covariance()(0, 0)) < 0.03);  // the rows near 1 lie about 0.004 apart
}

}  // namespace shapes_test
