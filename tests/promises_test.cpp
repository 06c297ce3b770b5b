// Properties that hold for every input, on seeded random ones.
#include <atomic>
#include <thread>

#include "truth.hpp"

namespace promises_test {

using namespace truth;
using namespace sdkde;

template <Kernel K>
void check_distribution(const Sample& sample, Random& random) {
  const SDKDE<K> kde(sample);
  const MatrixXd far =
      kde.draw(50, 1).array() * (1 + 3 * random.normals(50, kde.dimension()).array());
  CHECK(!kde.log_pdf(far).hasNaN());
  CHECK((kde.pdf(far).array() >= 0).all());
  CHECK(kde.score(far).allFinite());
  CHECK(kde.log_pdf(kde.draw(50, 2)).allFinite());

  // Over draws from another density q, the mean of p / q is p's mass. In y, q is a sum of plain
  // Gaussian KDEs that are wider than the parts. Here dy/dx comes from differences of x(y).
  const Index d = kde.dimension();
  std::vector<Axis> ranges;
  for (Index j = 0; j < d; ++j) ranges.push_back(kde.transform(j).range());
  std::vector<KDE<>> wider;
  std::vector<Index> counts;
  MatrixXd y(0, d);
  for (const Part& part : kde.parts()) {
    wider.emplace_back(part.centres.with_support(ranges),
                       FixedBandwidth{part.bandwidth.scaled(1.2)});
    counts.push_back(1 + std::lround(3000 * part.share));
    y.conservativeResize(y.rows() + counts.back(), d);
    y.bottomRows(counts.back()) = wider.back().draw(counts.back(), counts.size());
  }
  MatrixXd x = y;
  VectorXd log_jacobians = VectorXd::Zero(y.rows());
  for (Index j = 0; j < d; ++j) {
    const Transform& transform = kde.transform(j);
    const double width = kde.parts().back().bandwidth.widths()[j];
    for (Index i = 0; i < y.rows(); ++i) {
      const double step = 1e-3 * width + 1e-12 * std::abs(y(i, j));  // above rounding, far out too
      x(i, j) = transform.inverse(y(i, j));
      if (transform.steps().empty()) continue;
      const double from = std::max(y(i, j) - step, transform.range().lower());
      const double to = std::min(y(i, j) + step, transform.range().upper());
      log_jacobians[i] += std::log((transform.inverse(to) - transform.inverse(from)) / (to - from));
    }
  }
  const VectorXd logs = kde.log_pdf(x) + log_jacobians;
  Eigen::ArrayXd ratios = Eigen::ArrayXd::Zero(y.rows());
  for (std::size_t k = 0; k < wider.size(); ++k)
    ratios +=
        static_cast<double>(counts[k]) * detail::exponentials(wider[k].log_pdf(y) - logs).array();
  ratios = static_cast<double>(y.rows()) / ratios;
  const double error = std::sqrt((ratios - ratios.mean()).square().mean() / 3000);
  CHECK_THAT(ratios.mean(), near(1, 1e-4 + 4.5 * error));
  CHECK(error < 0.05);
}

TEST_CASE("any sample gives a distribution: mass 1, never negative, never NaN") {
  Random random(6);
  for (std::size_t trial = 0; trial < 42; ++trial) {
    const std::string& kind = data_kinds[trial % data_kinds.size()];
    const auto d = static_cast<Index>(1 + 5 * std::pow(random.uniform(), 2));
    const auto n = static_cast<Index>(100 * std::pow(6, random.uniform()));
    const Eigen::ArrayXd scale = (30 * random.normals(d, 1)).array().exp();
    const MatrixXd x = awkward(kind, n, d, random).array().rowwise() * scale.transpose();
    Sample sample = trial % 2 == 0 ? Sample(x) : Sample(x, awkward_weights(n, random).cwiseSqrt());
    std::vector<Axis> support;
    for (Index j = 0; kind == "box" && j < d; ++j)
      support.push_back(j % 2 == 0 ? Axis::bounded(0, 2 * scale[j])
                                   : Axis::periodic(0, 2 * scale[j]));
    sample = sample.with_support(support);
    CAPTURE(trial, kind, n, d);
    trial % 3 == 0 ? check_distribution<Biweight>(sample, random)
                   : check_distribution<Gaussian>(sample, random);
  }
}

TEST_CASE("under the defaults, units do not matter") {
  Random random(1);
  for (int trial = 0; trial < 12; ++trial) {
    const Index d = 1 + trial % 4;
    const MatrixXd x = random.normals(400, d).array().exp();
    Eigen::ArrayXd scale = (40 * random.normals(d, 1)).array().exp();
    scale[0] *= trial % 3 == 0 ? -1 : 1;
    const MatrixXd y = (x.array() + 100).rowwise() * scale.transpose();
    const VectorXd moved = SDKDE<>(y).log_pdf(y).array() + scale.abs().log().sum();
    CAPTURE(trial);
    CHECK(gap(moved, SDKDE<>(x).log_pdf(x)) < 1e-3);
  }
}

TEST_CASE("splitting a weight in two changes nothing") {
  Random random(2);
  for (const std::string& kind : data_kinds) {
    const MatrixXd x = awkward(kind, 500, 2, random);
    const VectorXd w = awkward_weights(500, random);
    const VectorXd share = w.array() * random.normals(500, 1).array().sin().square();
    const VectorXd both = (VectorXd(1000) << share, w - share).finished();
    const VectorXd split = Empirical(Sample(x.replicate(2, 1), both), FixedBandwidth{0.3}).pdf(x);
    CAPTURE(kind);
    CHECK(gap(split, Empirical(Sample(x, w), FixedBandwidth{0.3}).pdf(x)) < 1e-5);
  }
}

TEST_CASE("the same bits, whatever was asked before and from however many threads") {
  Random random(3);
  for (const Index d : {2, 8}) {
    const MatrixXd x = awkward("heavy tails", d == 2 ? 20000 : 3000, d, random);
    const MatrixXd queries = 3 * random.normals(3000, d);
    const VectorXd right = Empirical(x, FixedBandwidth{0.5}).log_pdf(queries);
    const Empirical kde(x, FixedBandwidth{0.5});
    std::atomic<int> same = 0;
    std::vector<std::thread> threads;
    for (const Index size : {1, 10, 300, 2000}) {
      threads.emplace_back([&, size] {
        kde.pdf(queries.topRows(size));
        kde.pdf_at(queries.row(size));
        same += kde.log_pdf(queries) == right ? 1 : 0;
      });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(same == 4);
  }
}

/// A little of every query, as one list of numbers.
template <Kernel K>
VectorXd answers(const Density<K>& kde, const MatrixXd& x) {
  const MatrixXd few = x.topRows(300);
  return column({kde.log_pdf_at(x.row(1)), kde.log_pdf(few).sum(), kde.score(few).sum(),
                 kde.pdf(kde.grid(16)).sum(), kde.draw(10, 1).sum(), kde.leave_one_out_log_pdf()[7],
                 kde.dimension() == 1 ? kde.quantile(0.3) + kde.level(0.5) : 0});
}

TEMPLATE_TEST_CASE("threads may race to build what each query needs", "", Gaussian, Epanechnikov) {
  Random random(7);
  for (const Index d : {1, 2}) {
    const MatrixXd x = awkward("outliers", 12000, d, random);
    const auto fit = [&] { return KDE<TestType>(x, FixedBandwidth{0.1}, Options{.threads = 1}); };
    const VectorXd right = answers(fit(), x);
    const KDE<TestType> kde = fit();
    std::array<VectorXd, 6> found;
    std::vector<std::thread> threads;
    threads.reserve(found.size());
    for (VectorXd& own : found) threads.emplace_back([&] { own = answers(kde, x); });
    for (std::thread& thread : threads) thread.join();
    for (const VectorXd& own : found) CHECK(own == right);
  }
}

#ifdef _OPENMP
TEST_CASE("fits and queries may run inside the caller's parallel region") {
  const MatrixXd x = Random(8).normals(12000, 1);
  const VectorXd right = answers(SDKDE<>(x), x);
  const SDKDE<> shared(x);
  std::array<VectorXd, 4> found;
#pragma omp parallel for num_threads(4)
  for (std::size_t i = 0; i < found.size(); ++i) found[i] = answers(i < 2 ? shared : SDKDE<>(x), x);
  for (const VectorXd& own : found) CHECK(own == right);
}
#endif

TEST_CASE("a default fit can be cancelled at any stage") {
  Random random(9);
  for (const Index d : {1, 2, 4}) {
    const Sample sample = Sample(random.normals(500, d).cwiseAbs())
                              .with_support({static_cast<std::size_t>(d), Axis::at_least(0)});
    int calls = 0;
    int last = -1;
    const Options options{.threads = 1,
                          .progress = [&](const Progress&) { return calls++ != last; }};
    const SDKDE<> whole(sample, options);
    const int in_all = calls;
    CHECK(in_all > 5);
    for (last = 0; last < in_all; last += 1 + in_all / 8) {
      calls = 0;
      CHECK_THROWS_AS(SDKDE<>(sample, options), Cancelled);
    }
  }
}

TEST_CASE("an estimator owns its data, and stays valid when moved from") {
  auto x = std::make_unique<VectorXd>(column({0}));
  KDE<> first(*x, FixedBandwidth{1.0});
  x.reset();
  const KDE<> second = std::move(first);
  CHECK_THAT(second.pdf_at(0), near(1 / std::sqrt(2 * pi), 1e-6));
  CHECK(first.pdf_at(0) == second.pdf_at(0));  // NOLINT(bugprone-use-after-move)
}

TEST_CASE("progress rises to 1 on the calling thread, and can cancel at any call") {
  Random random(4);
  for (const Index d : {2, 8}) {
    const MatrixXd x = random.normals(3000, d);
    std::vector<double> fractions;
    bool elsewhere = false;
    const auto record = [&, caller = std::this_thread::get_id()](const Progress& progress) {
      elsewhere = elsewhere || std::this_thread::get_id() != caller;
      if (progress.stage == "score") fractions.push_back(progress.fraction);
      return true;
    };
    const VectorXd right = Empirical(x, FixedBandwidth{0.6}, Options{.progress = record}).pdf(x);
    CHECK(!elsewhere);
    CHECK(std::is_sorted(fractions.begin(), fractions.end()));
    CHECK(fractions.back() == 1);

    int calls_left = 0;
    const Options options{.progress = [&](const Progress&) { return calls_left-- != 0; }};
    CHECK_THROWS_AS(Empirical(x, FixedBandwidth{0.6}, options), Cancelled);
    const Empirical kde(x, FixedBandwidth{0.6}, options);
    calls_left = 0;
    CHECK_THROWS_AS(kde.pdf(x), Cancelled);
    CHECK(kde.pdf(x) == right);
  }
}

struct Failing {
  static inline std::atomic<bool> armed = false;
  static double log_profile(double r) { return armed ? throw std::domain_error("mine") : -r; }
};

TEST_CASE("an exception from a kernel reaches the caller from a worker thread") {
  const MatrixXd x = Random(5).normals(2000, 2);
  const KDE<Failing> kde(x, Scott{}, Options{.threads = 4});
  Failing::armed = true;
  CHECK_THROWS_AS(kde.pdf(x), std::domain_error);
  Failing::armed = false;
}

TEST_CASE("a large query changes no bit of a later small one") {
  Random random(10);
  for (const Index d : {1, 1, 1, 2, 3}) {
    const MatrixXd x = random.normals(3500, d);
    const MatrixXd few = random.normals(25, d);
    const KDE<> used(x, Scott{});
    used.log_pdf(random.normals(3000, d));
    used.pdf(used.grid(20));
    CHECK(used.log_pdf(few) == KDE<>(x, Scott{}).log_pdf(few));
    CHECK(used.score(few) == KDE<>(x, Scott{}).score(few));
  }
}

}  // namespace promises_test
