// Draws from the tables that mixed/export.R saved in FOLDER, and their held-out log-likelihoods.
#include <fmt/core.h>
#include <fmt/os.h>

#include <Eigen/Core>
#include <cmath>
#include <filesystem>
#include <sdkde/sdkde.hpp>
#include <vector>

#include "real/tables.hpp"
#include "stopwatch.hpp"

namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using sdkde::Axis;

constexpr Index folds = 5;    // as in compare/mixed.py
constexpr double budget = 2;  // seconds of runs, of which the fastest counts
constexpr Index draws = 200'000;

std::vector<Axis> load_axes(const std::filesystem::path& table, Index d) {
  const MatrixXd saved = load_array(table, "axes", d, 4);
  std::vector<Axis> axes;
  for (const auto& row : saved.rowwise()) {
    const Axis axis = row[0] == 0   ? Axis::bounded(row[1], row[2])
                      : row[0] == 1 ? Axis::integer(row[1], row[2])
                                    : Axis::categorical(static_cast<Index>(row[2]) + 1);
    axes.push_back(std::isnan(row[3]) ? axis : axis.with_point_mass(row[3]));
  }
  return axes;
}

/// Saves a draw for each row from the fit that left it out, and returns the mean log density.
double cross_validate(const MatrixXd& rows, const std::vector<Axis>& axes,
                      const std::filesystem::path& table) {
  MatrixXd stand_ins(rows.rows(), rows.cols());
  double total = 0;
  for (Index fold = 0; fold < folds; ++fold) {
    std::vector<Index> fitted;
    std::vector<Index> held_out;
    for (Index i = 0; i < rows.rows(); ++i) (i % folds == fold ? held_out : fitted).push_back(i);
    const sdkde::SDKDE<> estimate(sdkde::Sample(rows(fitted, Eigen::all)).with_support(axes));
    total += estimate.log_pdf(MatrixXd(rows(held_out, Eigen::all))).sum();
    stand_ins(held_out, Eigen::all) =
        estimate.draw(std::ssize(held_out), static_cast<std::uint64_t>(fold));
  }
  save_array(table, "stand_ins", stand_ins);
  return total / static_cast<double>(rows.rows());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    fmt::print(stderr, "usage: {} FOLDER\n", argv[0]);
    return 2;
  }
  const std::filesystem::path folder = argv[1];
  auto cases = fmt::output_file((folder / "cases.csv").string());
  cases.print("table,sdkde,seconds\n");
  for (const RealTable& table : load_tables(folder)) {
    const std::vector<Axis> axes = load_axes(folder / table.name, table.rows.cols());
    const sdkde::Sample sample = sdkde::Sample(table.rows).with_support(axes);
    save_array(folder / table.name, "draws", sdkde::SDKDE<>(sample).draw(draws, 1));
    cases.print("{},{},{}\n", table.name, cross_validate(table.rows, axes, folder / table.name),
                best_seconds([&] { sdkde::SDKDE<>(sample).log_pdf(table.rows); }, budget));
  }
}
