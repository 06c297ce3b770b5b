// Run under mpirun. Every rank makes the same sample, keeps a part, and checks its own rows against
// the one-process estimate.
#include <cstdio>
#include <sdkde/mpi.hpp>

#include "../two_parts.hpp"
#include "support/random.hpp"

namespace {

using namespace sdkde;
using Eigen::MatrixXd;
using Eigen::VectorXd;

int rank = 0;
int ranks = 1;
int failures = 0;

void expect(bool holds, const std::string& what) {
  if (holds) return;
  std::printf("rank %d of %d fails: %s\n", rank, ranks, what.c_str());
  ++failures;
}

/// Uneven runs of rows. With three ranks or more, rank 1 has none.
MatrixXd part(const MatrixXd& all) {
  const auto start = [&](Index r) {
    return ranks > 2 && r == 1 ? all.rows() * 4 / (ranks * Index{ranks})
                               : all.rows() * r * r / (ranks * Index{ranks});
  };
  return all.middleRows(start(rank), start(rank + 1) - start(rank));
}

template <Kernel K = Gaussian, BandwidthSelector B, ScoreEstimator S>
void expect_same(const std::string& what, const MatrixXd& x, const VectorXd& w,
                 const std::vector<Axis>& support, const B& selector, const S& score) {
  const SDKDE<K, S> whole(Sample(x, w).with_support(support), selector, score,
                          Options{.tolerance = 1e-8});
  const mpi::SDKDE<K, S> sharded(MPI_COMM_WORLD, mpi::Shard(part(x), part(w)).with_support(support),
                                 selector, score);
  MatrixXd moves = sharded.shifted_samples() - part(whole.shifted_samples());
  whole.bandwidth().whiten(moves);
  expect((moves.array().abs() < 1e-5).all(), what + ": shifts");

  const MatrixXd points = part(x.bottomRows(1500).array() * 1.3 + 0.01);
  const Eigen::ArrayXd right = whole.log_pdf(points);
  const Eigen::ArrayXd got = sharded.log_pdf(points);
  expect((got == right || (got - right).abs() < 1e-5 * (1 + right.abs())).all(),
         what + ": densities");
}

void expect_refusal(const std::string& words, const std::function<void()>& call) {
  try {
    call();
    expect(false, "no error for " + words);
  } catch (const std::exception& error) {
    expect(std::string(error.what()).find(words) != std::string::npos, error.what());
  }
}

void check_estimates() {
  support::Random random(1);
  const FunctionScore normal([](const MatrixXd& p) { return -p; });
  for (const Index d : {1, 2, 6}) {
    const Index n = d < 3 ? 60000 : 4000;
    MatrixXd x = random.normals(n, d);
    x.topRows(n / 5).array() += 3;  // so the shards differ
    VectorXd w = random.normals(n, 1).array().exp();
    w.head(n / 5).fill(d == 2 ? 1e-308 : 0);  // so some rank's rows have no weight
    const VectorXd even = VectorXd::Constant(n, 7);
    const FixedBandwidth h{0.15 * static_cast<double>(d)};
    const std::string name = std::to_string(d) + "-D ";
    expect_same(name + "empirical", x, even, {}, h, EmpiricalScore{});
    expect_same(name + "weighted", x, w, {}, h, EmpiricalScore{1.3});
    expect_same(name + "iterated", x, even, {}, Scott{}, IteratedScore{2});
    expect_same(name + "known", x, w, {}, h, normal);
    expect_same<Epanechnikov>(name + "compact", x.topRows(3000), even.head(3000), {}, h, NoScore{});
    expect_same(name + "bounded", x.topRows(2000).cwiseAbs(), even.head(2000),
                std::vector(static_cast<std::size_t>(d), Axis::at_least(0)), FixedBandwidth{0.1},
                EmpiricalScore{});
    expect_same(name + "two parts", x.bottomRows(3000), w.tail(3000), {}, truth::TwoParts{},
                EmpiricalScore{});
    x(n - 1, 0) = 1e7;
    expect_same(name + "outlier", x, even, {}, h, EmpiricalScore{});
  }
  const MatrixXd x = random.normals(3000, 1).array().exp();
  expect_same("defaults", x, VectorXd::Ones(3000), {Axis::at_least(0)}, AutoBandwidth{},
              AutoScore{});
  MatrixXd skewed = random.normals(2000, 3);
  skewed.col(1) += skewed.col(0);
  skewed.topRows(500).array() += 3;
  expect_same("skewed defaults", skewed.array().exp(), VectorXd::Ones(2000), {}, AutoBandwidth{},
              AutoScore{});

  const MatrixXd many = random.normals(200000, 3);  // more than the pilot holds
  const double ratio = mpi::KDE<>(MPI_COMM_WORLD, part(many), Scott{}).bandwidth().widths()[0] /
                       KDE<>(many, Scott{}).bandwidth().widths()[0];
  expect(std::abs(ratio - 1) < 0.02, "a rule on the pilot");
}

void check_errors() {
  const bool is_last = rank == ranks - 1;
  const MatrixXd x = support::Random(2).normals(3000, 5);
  const MatrixXd spoilt = is_last ? MatrixXd::Constant(1, 5, NAN) : x;
  const FixedBandwidth h{1.0};
  const std::string there = "on rank " + std::to_string(ranks - 1) + ", ";
  expect_refusal(there + "`sample` has nan", [&] { mpi::KDE<>(MPI_COMM_WORLD, spoilt, h); });
  expect_refusal(there + "`points` has nan", [&] { mpi::KDE<>(MPI_COMM_WORLD, x, h).pdf(spoilt); });
  expect_refusal("no rank has a row", [&] { mpi::KDE<>(MPI_COMM_WORLD, MatrixXd(0, 2), h); });
  if (ranks > 1)
    expect_refusal("4 columns",
                   [&] { mpi::KDE<>(MPI_COMM_WORLD, x.leftCols(is_last ? 4 : 5), h); });
  expect_refusal("mine", [&] {
    mpi::SDKDE(MPI_COMM_WORLD, x, h, FunctionScore([&](const MatrixXd& p) {
                 return is_last ? throw std::domain_error("mine") : p;
               }));
  });
  const Options cancels{
      .progress = [&](const Progress& progress) { return !is_last || progress.fraction < 0.1; }};
  expect_refusal("cancelled", [&] { mpi::SDKDE(MPI_COMM_WORLD, x, h, EmpiricalScore{}, cancels); });
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  detail::mpi_piece = 5000;  // so that shards travel in pieces, as those past 2³¹ bytes do
  check_estimates();
  check_errors();
  MPI_Finalize();
  return failures;
}
