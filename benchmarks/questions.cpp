// How often the confidence band holds the truth, and what a refit and the other questions cost.
#include <fmt/core.h>

#include <functional>
#include <sdkde/sdkde.hpp>
#include <string>

#include "stopwatch.hpp"
#include "support/catalogue.hpp"
#include "support/clusters.hpp"

namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Kde = sdkde::SDKDE<>;

/// At 40 points drawn from the density, and at its highest peak.
void band_coverage(const support::Density& density, Index n) {
  constexpr int runs = 30;
  const MatrixXd lattice = density.lattice.points();
  Index peak = 0;
  density.pdf(lattice).maxCoeff(&peak);
  MatrixXd points = density.sample(41, 1000);
  points.row(40) = lattice.row(peak);
  const ArrayXd truth = density.pdf(points);
  ArrayXd held = ArrayXd::Zero(41);
  double width = 0;
  for (int run = 0; run < runs; ++run) {
    const Eigen::ArrayXXd band =
        Kde(density.sample(n, static_cast<std::uint64_t>(run))).confidence_band(points);
    held += (band.col(0) <= truth && truth <= band.col(1)).cast<double>() / runs;
    width += (band(40, 1) - band(40, 0)) / truth[40] / runs;
  }
  fmt::print("| {} | {} | {:.2f} | {:.2f} | {:.2f} |\n", density.name, n, held.head(40).mean(),
             held[40], width);
}

/// Each batch is the same clusters, moved and shrunk a little more.
void refits(Index n, Index d) {
  constexpr int batches = 12;
  const auto batch = [d](Index rows, int step, int seed) -> MatrixXd {
    return support::overlapping_clusters(rows, d, static_cast<std::uint64_t>(seed)).array() *
               std::pow(0.97, step) +
           0.1 * step;
  };
  Kde kde(batch(n, 0, 0));
  double fresh = 0;
  double warm = 0;
  double loss = 0;
  for (int step = 1; step <= batches; ++step) {
    const sdkde::Sample rows = batch(n, step, step);
    const MatrixXd held_out = batch(4000, step, 100 + step);
    fresh += best_seconds([&] { const Kde other(rows); }, 0.01);
    warm += best_seconds([&] { kde.refit(rows); }, 0.01);
    kde = kde.refit(rows);
    loss += (Kde(rows).log_pdf(held_out) - kde.log_pdf(held_out)).mean() / batches;
  }
  fmt::print("| {} | {} | {:.2f} | {:.2f} | {:+.3f} |\n", n, d, 1e3 * fresh / batches, warm / fresh,
             loss);
}

/// Each query is the first on its estimate, so it pays for what it builds.
void costs(Index d) {
  const sdkde::Sample x = support::overlapping_clusters(100'000, d);
  const double fit = best_seconds([&] { const Kde kde(x); }, 0.2);
  const auto ratio = [&](const std::function<void(const Kde&)>& query) {
    return fmt::format("{:.1f}", best_seconds([&] { query(Kde(x)); }, 0.2) / fit - 1);
  };
  const Kde other(support::overlapping_clusters(100'000, d, 1));
  const Eigen::VectorXd corner = Eigen::VectorXd::Ones(d);
  fmt::print("| {} | {:.0f} | {} | {} | {} | {} | {} |\n", d, 1e3 * fit,
             d == 1   ? ratio([](const Kde& kde) { kde.intervals(0.95); })
             : d == 2 ? ratio([](const Kde& kde) { kde.contours(0.95); })
                      : "",
             ratio([&](const Kde& kde) { kde.probability(-corner, corner); }),
             ratio([](const Kde& kde) { kde.entropy(); }),
             ratio([&](const Kde& kde) { kl_divergence(kde, other); }),
             ratio([](const Kde& kde) { kde.clusters(); }));
}

}  // namespace

int main(int argc, char** argv) {
  const auto wants = [&](const std::string& table) { return argc < 2 || argv[1] == table; };
  if (wants("band")) {
    fmt::print(
        "| Density | n | 95% band holds | at the peak | its width there, over the peak "
        "|\n|---|---|---|---|---|\n");
    for (const char* name : {"marron_wand_01", "marron_wand_04", "marron_wand_08", "marron_wand_10",
                             "lognormal", "paper_laplace_1"}) {
      for (const Index n : {200, 2000}) band_coverage(support::known_density(name), n);
    }
  }
  if (wants("refit")) {
    fmt::print(
        "\n| n | d | Fresh fit, ms | Refit over that | Nats lost |\n|---|---|---|---|---|\n");
    for (const Index n : {100, 500, 2000}) {
      for (const Index d : {1, 2, 4}) refits(n, d);
    }
  }
  if (wants("costs")) {
    fmt::print(
        "\n| d | Fit, ms | Region | Box | Entropy | Divergence | Clusters "
        "|\n|---|---|---|---|---|---|---|\n");
    for (const Index d : {1, 2, 3, 10}) costs(d);
  }
}
