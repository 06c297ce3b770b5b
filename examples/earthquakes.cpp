// Outliers among 1,000 earthquakes near Fiji: the events that the others predict least.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <numeric>
#include <sdkde/sdkde.hpp>
#include <span>
#include <string>
#include <vector>

#include "support/csv.hpp"
#include "support/plot.hpp"

namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

enum Column { longitude, latitude, depth };

/// The straight distance in km from each event to the nearest other.
VectorXd isolation(const MatrixXd& events) {
  constexpr double earth_radius = 6371;
  const Eigen::ArrayXd east = events.col(longitude) * std::numbers::pi / 180;
  const Eigen::ArrayXd north = events.col(latitude) * std::numbers::pi / 180;
  const Eigen::ArrayXd radius = earth_radius - events.col(depth).array();
  MatrixXd places(events.rows(), 3);
  places << radius * north.cos() * east.cos(), radius * north.cos() * east.sin(),
      radius * north.sin();
  return VectorXd::NullaryExpr(events.rows(), [&](Index i) {
    VectorXd distances = (places.rowwise() - places.row(i)).rowwise().norm();
    distances[i] = earth_radius;
    return distances.minCoeff();
  });
}

/// A map and a section from west to east, each over its marginal density.
bool draw(const sdkde::Density<>& density, const MatrixXd& events, const MatrixXd& outliers) {
  constexpr Index resolution = 300;
  support::Plot plot(2200, 1100);
  plot.data("events", events).data("outliers", outliers).command(R"(
set style line 1 linecolor '#70222222' pointtype 7 pointsize 0.2
set style line 2 linecolor '#d55e00' pointtype 6 pointsize 1 linewidth 1.5
set palette maxcolors 3 defined (0 '#ffffff', 1 '#dcebf7', 2 '#9cc7e4'); set cbrange [0:2]
unset colorbox; set border 15 linewidth 0.7 front; set tics front
set xlabel 'Longitude (°E)'; set xrange [164:190]
set multiplot layout 1, 2 margins 0.08, 0.98, 0.13, 0.97 spacing 0.1)");

  const auto panel = [&](Column vertical, double lower, double upper) {
    const sdkde::Density<> marginal = density.marginal({longitude, vertical});
    const sdkde::Grid grid(Eigen::Vector2d(164, lower), Eigen::Vector2d(190, upper), resolution);
    const Eigen::ArrayXd pdf = marginal.pdf(grid);
    MatrixXd regions(grid.size(), 3);
    regions << grid.points(),
        (pdf >= marginal.level(0.95)).cast<double>() + (pdf >= marginal.level(0.68)).cast<double>();
    plot.data("regions", regions, resolution)
        .command("y = " + std::to_string(vertical + 1))
        .command(R"(
plot $regions with image notitle, \
     keyentry with boxes fillstyle solid noborder fillcolor '#9cc7e4' title '68% region', \
     keyentry with boxes fillstyle solid noborder fillcolor '#dcebf7' title '95% region', \
     $events using 1:y with points linestyle 1 title 'Earthquake', \
     $outliers using 1:y with points linestyle 2 title 'Outlier, by rank', \
     $outliers using 1:y:(sprintf('%d', $0 + 1)) with labels left offset 0.7, 0 \
         textcolor '#a84a00' font ',8' notitle)");
  };
  plot.command("set ylabel 'Latitude (°N)'; set yrange [-40:-9]; set key bottom left");
  panel(latitude, -40, -9);
  plot.command("set ylabel 'Depth (km)'; set yrange [720:0]; unset key");
  panel(depth, 0, 720);
  return plot.command("unset multiplot").save("earthquakes.png");
}

}  // namespace

int main() {
  MatrixXd events = support::read_csv(SDKDE_DATA_DIR "/quakes.csv").leftCols(3);
  events.col(longitude).swap(events.col(latitude));  // the file has the latitude first

  using sdkde::Axis;
  const sdkde::SDKDE<> density(
      sdkde::Sample(events).with_support({Axis::real(), Axis::real(), Axis::at_least(0)}));

  // With its own kernel in the sum, every isolated event would score the same.
  const VectorXd scores = -density.leave_one_out_log_pdf();
  std::vector<Index> ranked(static_cast<std::size_t>(events.rows()));
  std::iota(ranked.begin(), ranked.end(), 0);
  std::ranges::sort(ranked, std::greater(), [&](Index i) { return scores[i]; });
  const auto outliers = std::span(ranked).first(8);

  const VectorXd nearest = isolation(events);
  std::puts("rank  score  longitude  latitude  depth (km)  nearest event (km)");
  for (int rank = 0; const Index i : outliers) {
    std::printf("%4d %6.1f %10.2f %9.2f %11.0f %19.0f\n", ++rank, scores[i], events(i, longitude),
                events(i, latitude), events(i, depth), nearest[i]);
  }
  const bool drawn = draw(density, events, events(outliers, Eigen::indexing::all));
  std::puts(drawn ? "Wrote earthquakes.png" : "No plot: gnuplot is not installed");

  // A check that needs no density: each outlier is among the most isolated tenth of the events.
  const Index closer = (nearest.array() < nearest(outliers).minCoeff()).count();
  std::printf("Each outlier is farther from its nearest event than %td of the %td events are\n",
              closer, events.rows());
  return 10 * closer >= 9 * events.rows() ? 0 : 1;
}
