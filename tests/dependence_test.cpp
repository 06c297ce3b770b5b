// The defaults on rows that are not independent: ties, heaps, copies and chains.
#include "truth.hpp"

namespace dependence_test {

using namespace truth;
using namespace sdkde;
using Kind = Diagnostic::Kind;

/// The nats by which an estimate of the standard normal trails it, on new rows.
double loss(const Density<>& kde) {
  const MatrixXd fresh = Random(99).normals(4000, kde.dimension());
  return (normal_log_pdf(fresh) - kde.log_pdf(fresh)).mean();
}

int peaks(const Density<>& kde) { return count_peaks(kde.pdf(Grid(-2.5, 2.5, 1001))); }

/// Metropolis' chain for the standard normal, with small steps.
MatrixXd metropolis(Index n, Index d, Random& random) {
  MatrixXd x = random.normals(n, d);
  for (Index i = 1; i < n; ++i) {
    x.row(i) = x.row(i - 1) + 0.35 * x.row(i);
    if (2 * std::log(random.uniform()) > x.row(i - 1).squaredNorm() - x.row(i).squaredNorm())
      x.row(i) = x.row(i - 1);
  }
  return x;
}

TEST_CASE("ties from fine rounding are told from those that matter") {
  const VectorXd x = Random(3).normals(200000, 1);
  const auto rounded = [&](double step) -> VectorXd { return (x / step).array().round() * step; };
  CHECK(!detail::looks_tied(x));
  CHECK(!detail::looks_tied(rounded(1e-5)));
  CHECK(!detail::looks_tied(rounded(3e-4)));
  CHECK(detail::looks_tied(rounded(0.02)));
  CHECK(detail::looks_tied(VectorXd(x.head(100000).replicate(2, 1))));
  CHECK(detail::looks_tied(VectorXd(rounded(1e-5).head(100000).replicate(2, 1))));
  VectorXd with_atom = rounded(1e-5);
  for (Index i = 0; i < x.size(); i += 200) with_atom[i] = 2;
  CHECK(detail::looks_tied(with_atom));
}

TEST_CASE("heaps on round numbers raise no peaks") {
  VectorXd x = Random(1).normals(4000, 1);
  for (Index i = 0; i < x.size(); ++i) {
    const double step = i % 3 == 0 ? 0.5 : 0.1;
    x[i] = step * std::round(x[i] / step);
  }
  const SDKDE<> kde(x);
  CHECK(peaks(kde) == 1);
  CHECK(loss(kde) < 0.01);
}

TEST_CASE("near copies count as one row") {
  Random random(2);
  for (const Index d : {1, 2, 4}) {
    for (const double blur : {1e-9, 1e-5}) {
      const MatrixXd x = random.normals(400, d);
      const SDKDE<> kde(x.replicate(5, 1) + blur * random.normals(2000, d));
      CAPTURE(d, blur);
      CHECK(noted(kde.diagnostics(), Kind::repeated_rows));
      CHECK(loss(kde) < loss(SDKDE<>(x)) + 0.02);
    }
  }
}

TEST_CASE("a chain is recognised, rounded or not") {
  Random random(3);
  for (const Index d : {1, 2, 5}) {
    const MatrixXd x = metropolis(20000, d, random);
    for (const MatrixXd& rows : {x, MatrixXd((100 * x).array().round() / 100)}) {
      const SDKDE<> kde(rows);
      CAPTURE(d, rows(1));
      CHECK(noted(kde.diagnostics(), Kind::autocorrelated));
      CHECK(loss(kde) < 0.02 * static_cast<double>(d));
      if (d == 1) CHECK(peaks(kde) == 1);
    }
  }
}

TEST_CASE("sorted, grouped and alternating rows are not a chain") {
  Random random(4);
  for (const Index d : {1, 3}) {
    MatrixXd sorted = random.normals(3000, d);
    std::sort(sorted.col(0).begin(), sorted.col(0).end());
    MatrixXd grouped = random.normals(3000, d);
    MatrixXd alternating = grouped;
    for (Index i = 0; i < 3000; ++i) {
      grouped.row(i).array() += 6 * std::floor(static_cast<double>(i) / 600);
      alternating.row(i).array() += 6 * static_cast<double>(i % 4);
    }
    for (const MatrixXd& x : {sorted, grouped, alternating})
      CHECK(!noted(SDKDE<>(x).diagnostics(), Kind::autocorrelated));
    CHECK(loss(SDKDE<>(sorted)) < 0.02);
  }
}

TEST_CASE("a periodic order of the rows hides no cluster from a subsample") {
  VectorXd x = Random(5).normals(65536, 1);
  for (Index i = 1; i < x.size(); i += 8) x[i] = 20 + x[i] / 100;
  CHECK_THAT(SDKDE<>(x).pdf_at(20) * 0.08 * std::sqrt(2 * pi), near(1, 0.05));
}

TEST_CASE("dropping one row barely moves the estimate") {
  Random random(6);
  const Grid grid(-6, 6, 1201);
  for (int trial = 0; trial < 6; ++trial) {
    VectorXd x = random.normals(500, 1);
    if (trial % 2 == 1) x = (20 * x).array().round() / 20;
    const VectorXd moved = SDKDE<>(x).pdf(grid) - SDKDE<>(x.tail(499)).pdf(grid);
    CAPTURE(trial);
    CHECK(moved.cwiseAbs().sum() * 0.01 / 2 < 0.02);
  }
}

}  // namespace dependence_test
