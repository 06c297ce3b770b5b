// The lengths of 141 rivers: a skewed column, on which one bandwidth suits neither peak nor tail.
#include <cstdio>
#include <fstream>
#include <iterator>
#include <sdkde/sdkde.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/plot.hpp"

namespace {

std::vector<double> read_column(const std::string& path) {
  std::ifstream file(path);
  std::string header;
  std::getline(file, header);
  std::vector<double> values(std::istream_iterator<double>(file), {});
  if (!file.eof() || values.empty()) throw std::runtime_error("cannot read " + path);
  return values;
}

/// Both estimates over a rug, on a linear scale and on a logarithmic one.
bool draw(const std::vector<double>& miles, const sdkde::Density<>& ours,
          const sdkde::Density<>& plain) {
  const sdkde::Grid grid(0, 4000, 1000);
  Eigen::MatrixXd curves(grid.size(), 3);
  curves << grid.points(), ours.pdf(grid.points()), plain.pdf(grid.points());
  return support::Plot(2200, 900)
      .data("curves", curves)
      .data("rug", Eigen::VectorXd::Map(miles.data(), std::ssize(miles)))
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
  const std::vector<double> miles = read_column(SDKDE_DATA_DIR "/rivers.csv");
  const sdkde::SDKDE<> ours(miles);
  const sdkde::KDE<> plain(miles, sdkde::Silverman{});
  for (const sdkde::Diagnostic& note : ours.diagnostics()) std::puts(note.message.c_str());

  const double our_fit = ours.leave_one_out_log_pdf().mean();
  const double plain_fit = plain.leave_one_out_log_pdf().mean();
  std::printf("SDKDE<>    modes %td, mean left-out log-density %.2f\n", ours.modes().rows(),
              our_fit);
  std::printf("Silverman  modes %td, mean left-out log-density %.2f\n", plain.modes().rows(),
              plain_fit);
  std::puts(draw(miles, ours, plain) ? "Wrote rivers.png" : "No plot: gnuplot is not installed");
  return our_fit > plain_fit ? 0 : 1;
}
