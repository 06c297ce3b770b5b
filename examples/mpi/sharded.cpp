// mpirun -n RANKS sharded [ROWS [COLUMNS]]: each rank makes its part of a sample, and together they
// fit it and score held-out rows.
#include <fmt/core.h>
#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <sdkde/mpi.hpp>

#include "support/clusters.hpp"

namespace {

void run(Eigen::Index rows, Eigen::Index columns) {
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const auto seed = 2 * static_cast<std::uint64_t>(rank);
  const Eigen::MatrixXd own = support::overlapping_clusters(rows / ranks, columns, seed);
  const Eigen::MatrixXd held_out = support::overlapping_clusters(1000 / ranks, columns, seed + 1);

  const double start = MPI_Wtime();
  const sdkde::mpi::SDKDE kde(MPI_COMM_WORLD, own, sdkde::RateOptimal{1.6},
                              sdkde::EmpiricalScore{});
  const Eigen::VectorXd logs = kde.log_pdf(held_out);

  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print(
      "rank {}: {} of {} rows, h = {:.3f}, held-out log-likelihood {:.3f}, {:.2f} s, {} MB\n", rank,
      own.rows(), kde.size(), kde.bandwidth().widths()[0], logs.mean(), MPI_Wtime() - start,
      usage.ru_maxrss / 1024);
}

}  // namespace

int main(int argc, char** argv) {
  Eigen::Index rows = 10'000;
  Eigen::Index columns = 16;
  CLI::App app("Fits a sample that is spread over MPI ranks.");
  app.add_option("rows", rows, "In all")->check(CLI::PositiveNumber);
  app.add_option("columns", columns)->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);

  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  run(rows, columns);
  MPI_Finalize();
}
