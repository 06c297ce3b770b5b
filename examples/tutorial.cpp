// The program of docs/tutorial.md: from a CSV column to a plot, a comparison and a saved estimate.
#include <cstdio>
#include <fstream>
#include <sdkde/sdkde.hpp>
#include <vector>

#include "support/csv.hpp"
#include "support/plot.hpp"

namespace {

/// The mean log-density of each fifth of the values, under a fit to the other four fifths.
template <class Fit>
double held_out(const Eigen::VectorXd& values, const Fit& fit) {
  double total = 0;
  for (Eigen::Index fold = 0; fold < 5; ++fold) {
    std::vector<double> seen, unseen;
    for (Eigen::Index i = 0; i < values.size(); ++i)
      (i % 5 == fold ? unseen : seen).push_back(values[i]);
    total += fit(seen).log_pdf(unseen).sum();
  }
  return total / static_cast<double>(values.size());
}

/// Both curves over a tick for each river, on a linear scale and on a logarithmic one.
bool draw(const Eigen::MatrixXd& curves, const Eigen::VectorXd& miles) {
  return support::Plot(2200, 800)
      .data("curves", curves)
      .data("rug", miles)
      .command(R"(
set multiplot layout 1, 2
set xlabel 'Length of river (miles)'; set xrange [0:4000]; set xtics 1000
set style arrow 1 nohead linecolor '#222222' linewidth 0.5
set ylabel 'Density'; set yrange [0:*]; set ytics 0.001
plot $curves using 1:3 with lines linetype 2 title "Silverman's KDE", \
     $curves using 1:2 with lines linetype 1 title 'SDKDE<>', \
     $rug using 1:(0):(0):(8e-5) with vectors arrowstyle 1 notitle
set ylabel 'Density, on a log scale'; set logscale y; set yrange [1e-7:1e-2]
set ytics autofreq format '%.0e'; unset mytics; unset key
plot $curves using 1:3 with lines linetype 2, $curves using 1:2 with lines linetype 1, \
     $rug using 1:(1e-7):(0):(4e-8) with vectors arrowstyle 1
unset multiplot)")
      .save("rivers.png");
}

}  // namespace

int main() {
  const Eigen::VectorXd miles = support::read_csv(SDKDE_DATA_DIR "/rivers.csv").col(0);
  const sdkde::SDKDE<> ours(miles);
  for (const sdkde::Diagnostic& note : ours.diagnostics()) std::puts(note.message.c_str());

  std::printf("density at 500 miles    %.5f\n", ours.pdf_at(500));
  std::printf("likeliest length        %.0f\n", ours.modes()(0, 0));
  std::printf("median                  %.0f\n", ours.quantile(0.5));
  std::printf("share over 1,000 miles  %.3f\n", 1 - ours.cdf(1000));

  const sdkde::KDE<> plain(miles, sdkde::Silverman{});
  const sdkde::Grid grid(0, 4000, 1000);
  Eigen::MatrixXd curves(grid.size(), 3);
  curves << grid.points(), ours.pdf(grid), plain.pdf(grid);
  std::puts(draw(curves, miles) ? "Wrote rivers.png" : "No plot: gnuplot is not installed");

  const double our_fit = held_out(miles, [](const auto& x) { return sdkde::SDKDE<>(x); });
  const double plain_fit =
      held_out(miles, [](const auto& x) { return sdkde::KDE<>(x, sdkde::Silverman{}); });
  std::printf("SDKDE<>    modes %td, held-out log-density %.2f\n", ours.modes().rows(), our_fit);
  std::printf("Silverman  modes %td, held-out log-density %.2f\n", plain.modes().rows(), plain_fit);

  std::ofstream out("rivers.sdkde", std::ios::binary);
  ours.save(out);
  out.close();

  std::ifstream in("rivers.sdkde", std::ios::binary);
  const sdkde::Density<> loaded = sdkde::load(in);
  std::printf("loaded, at 500 miles    %.5f\n", loaded.pdf_at(500));

  return our_fit > plain_fit && loaded.pdf_at(500) == ours.pdf_at(500) ? 0 : 1;
}
