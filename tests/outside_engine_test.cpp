// An engine of the caller's own, through Options::engine.
#include <atomic>
#include <sstream>

#include "from_parts.hpp"
#include "two_parts.hpp"

namespace outside_engine_test {

using namespace truth;
using namespace sdkde;

struct Settings {
  double cost = 0;
  Index stride = 1;  ///< it answers only every so many rows
  double bias = 0;   ///< added to each log S
  std::atomic<Index> answered = 0;
};

struct BruteForce final : Engine {
  const Sources& sources;
  Settings& settings;

  BruteForce(const Sources& terms, Settings& own) : sources(terms), settings(own) {}

  bool applies(const Request& /*request*/) const override { return !sources.has_images(); }
  double cost(const Request& /*request*/) const override { return settings.cost; }

  void evaluate(const Request& request, const Job& /*job*/, Sums& sums) const override {
    VectorXd point(sources.dimension());
    for (Index i = 0; i < request.points.rows(); i += settings.stride) {
      for (Index j = 0; j < point.size(); ++j) point[j] = request.points(i, j);
      const Sum sum = brute_force(sources.sample, sources.bandwidth.factor(), point);
      if (sums.log_sum.size() > 0) sums.log_sum[i] = sum.log_sum + settings.bias;
      if (wants_gradient(request.goal)) sums.gradient.row(i) = sum.mean_offset.transpose();
      sums.answered[static_cast<std::size_t>(i)] = 1;
      ++settings.answered;
    }
  }
};

Options using_engine(Settings& settings) {
  return {.engine = [&](const Sources& sources) {
    return std::make_unique<BruteForce>(sources, settings);
  }};
}

TEST_CASE(
    "an outside engine serves the fit and the queries, and the rows that it skips are filled") {
  Random random(1);
  const MatrixXd x = random.normals(200, 2).cwiseAbs();
  const Sample plain(x, awkward_weights(200, random));
  for (const Sample& sample : {plain, plain.with_support({Axis::at_least(0), Axis::log()})}) {
    const Empirical right(sample, TwoParts{}, Options{.tolerance = 0});
    for (const Index stride : {1, 3}) {
      Settings settings{.stride = stride};
      const Empirical kde(sample, TwoParts{}, using_engine(settings));
      CAPTURE(sample.support().size(), stride);
      CHECK(settings.answered.exchange(0) >= kde.parts()[1].centres.size() / stride);
      CHECK(gap(kde.log_pdf(x), right.log_pdf(x)) < 2e-5);
      CHECK(settings.answered >= 400 / stride);
      CHECK(gap(kde.score(x).cwiseProduct(x), right.score(x).cwiseProduct(x)) < 1e-3);
      CHECK(gap(kde.leave_one_out_log_pdf(), right.leave_one_out_log_pdf()) < 1e-4);
      CHECK_THAT(kde.log_pdf_at(x.row(0)), near(right.log_pdf_at(x.row(0)), 2e-5));
    }
  }
}

TEST_CASE("an outside engine is taken only where it costs least") {
  const VectorXd x = Random(2).normals(100, 1);
  const KDE<> right(x, Scott{});
  Settings cheap{.bias = 1};
  Settings dear{.cost = 1e30, .bias = 1};
  CHECK(gap(KDE<>(x, Scott{}, using_engine(cheap)).log_pdf(x), right.log_pdf(x).array() + 1) <
        1e-5);
  CHECK(KDE<>(x, Scott{}, using_engine(dear)).log_pdf(x) == right.log_pdf(x));
  CHECK(dear.answered == 0);
  const Options none{.engine = [](const Sources&) { return nullptr; }};
  CHECK(KDE<>(x, Scott{}, none).log_pdf(x) == right.log_pdf(x));

  std::stringstream file;
  right.save(file);
  CHECK(gap(load(file, using_engine(cheap)).log_pdf(x), right.log_pdf(x).array() + 1) < 1e-5);
}

TEST_CASE("the defaults give the same estimate through an outside engine") {
  const MatrixXd x = Random(3).normals(300, 2).array().exp();
  Settings settings;
  const SDKDE<> kde(x, using_engine(settings));
  CHECK(gap(kde.log_pdf(x), SDKDE<>(x).log_pdf(x)) < 0.01);
  CHECK(error_of(kde, x.topRows(10), kde.log_pdf(x)) < 1e-6);
}

}  // namespace outside_engine_test
