// Held-out log-likelihood on the tables that real/export.R saved in FOLDER, as FOLDER/cases.csv.
// The 1-D estimates are drawn in FOLDER/estimates.png.
#include <fmt/core.h>
#include <fmt/os.h>

#include <CLI/CLI.hpp>
#include <Eigen/Core>
#include <filesystem>
#include <sdkde/sdkde.hpp>
#include <vector>

#include "real/figure.hpp"
#include "real/tables.hpp"
#include "stopwatch.hpp"

namespace {

using Eigen::Index;
using Eigen::MatrixXd;

constexpr Index folds = 5;  // as in compare/real.py

struct Totals {
  double ours = 0;
  double silverman = 0;
  double covered = 0;  // rows inside the 95% region
  double seconds = 0;
};

void add_fold(const MatrixXd& rows, Index fold, Totals& totals) {
  std::vector<Index> fitted;
  std::vector<Index> held_out;
  for (Index i = 0; i < rows.rows(); ++i) (i % folds == fold ? held_out : fitted).push_back(i);
  const MatrixXd x = rows(fitted, Eigen::all);
  const MatrixXd test = rows(held_out, Eigen::all);

  const Stopwatch watch;
  const sdkde::SDKDE<> estimate(x);
  const Eigen::ArrayXd log_pdf = estimate.log_pdf(test);
  totals.seconds += watch.seconds();
  totals.ours += log_pdf.sum();
  totals.covered += static_cast<double>((log_pdf >= estimate.log_level(0.95)).count());
  totals.silverman += sdkde::KDE<>(x, sdkde::Silverman{}).log_pdf(test).sum();
}

}  // namespace

int main(int argc, char** argv) {
  std::filesystem::path folder;
  CLI::App app("Measures sdkde's held-out log-likelihood on real tables.");
  app.add_option("folder", folder, "Where the tables are and the results go")
      ->required()
      ->check(CLI::ExistingDirectory);
  CLI11_PARSE(app, argc, argv);

  std::vector<RealTable> tables = load_tables(folder);
  auto cases = fmt::output_file((folder / "cases.csv").string());
  cases.print("table,sdkde,Silverman,in 95%,seconds\n");
  for (const auto& [name, rows] : tables) {
    fmt::print(stderr, "{}\n", name);
    Totals totals;
    for (Index fold = 0; fold < folds; ++fold) add_fold(rows, fold, totals);
    const auto n = static_cast<double>(rows.rows());
    cases.print("{},{},{},{},{}\n", name, totals.ours / n, totals.silverman / n, totals.covered / n,
                totals.seconds);
  }
  std::erase_if(tables, [](const RealTable& table) { return table.rows.cols() > 1; });
  if (!tables.empty()) draw_estimates(tables, folder / "estimates.png");
}
