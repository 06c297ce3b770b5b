// A corner plot of a weighted Markov chain. The model is a star's radial velocity,
//   v(t) = K sin(t + φ) + noise of variance σ² + s²,
// where the phase φ is periodic and the jitter s, the noise beyond the stated σ, is at least 0.
#include <array>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <sdkde/sdkde.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "support/plot.hpp"
#include "support/random.hpp"

namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::Vector3d;
using Eigen::VectorXd;
using sdkde::Axis;

constexpr double degree = std::numbers::pi / 180;
constexpr std::array masses{0.68, 0.95};

enum Parameter { amplitude, phase, jitter, parameter_count };

struct Panel {
  std::string_view label;
  Axis support;
  double lower, upper, tick;
};

const Panel& panel_of(Index parameter) {
  static const std::array panels{Panel{"Amplitude K (m/s)", Axis::real(), 0.5, 6.9, 1},
                                 Panel{"Phase φ (degrees)", Axis::periodic(0, 360), 0, 360, 90},
                                 Panel{"Jitter s (m/s)", Axis::at_least(0), 0, 3.9, 1}};
  return panels.at(static_cast<std::size_t>(parameter));
}

/// Simulated velocities, and the posterior that they give under flat priors.
class Posterior {
 public:
  explicit Posterior(support::Random& random)
      : velocities_(curve(truth()) + sigma * random.normals(times_.size(), 1).array()) {}

  static Vector3d truth() { return {4, 30, 0}; }

  double log_density(const Vector3d& theta) const {
    if (theta[amplitude] < 0 || theta[jitter] < 0) return -HUGE_VAL;
    const double variance = sigma * sigma + theta[jitter] * theta[jitter];
    return -((velocities_ - curve(theta)).square() / variance + std::log(variance)).sum() / 2;
  }

 private:
  static constexpr double sigma = 2;

  ArrayXd curve(const Vector3d& theta) const {
    return theta[amplitude] * (times_ + theta[phase] * degree).sin();
  }

  ArrayXd times_ = ArrayXd::LinSpaced(20, 0, 2.2);
  ArrayXd velocities_;
};

struct Chain {
  MatrixXd points;
  VectorXd weights;
};

/// Metropolis on p^(1/T), which visits the tails more often. Weights p^(1 − 1/T) give p back.
Chain sample(const Posterior& posterior, Index size, support::Random& random) {
  constexpr double temperature = 1.5;
  constexpr Index burn_in = 50;
  constexpr int thinning = 20;
  const Vector3d stride(1.2, 16, 1);

  Vector3d theta = Posterior::truth();
  double log_p = posterior.log_density(theta);
  MatrixXd points(burn_in + size, parameter_count);
  ArrayXd logs(burn_in + size);
  for (Index row = 0; row < points.rows(); ++row) {
    for (int step = 0; step < thinning; ++step) {
      const Vector3d proposal = theta + stride.cwiseProduct(random.normals(parameter_count, 1));
      const double proposed = posterior.log_density(proposal);
      if (temperature * std::log(random.uniform()) > proposed - log_p) continue;
      theta = proposal;
      log_p = proposed;
    }
    points.row(row) = theta;
    logs[row] = log_p;
  }
  return {points.bottomRows(size),
          ((logs.tail(size) - logs.maxCoeff()) * (1 - 1 / temperature)).exp()};
}

/// Each panel gets a fit of its own, with the bandwidth that suits its dimension.
sdkde::SDKDE<> fit(const Chain& chain, const std::vector<Index>& parameters) {
  std::vector<Axis> support;
  support.reserve(parameters.size());
  for (const Index parameter : parameters) support.push_back(panel_of(parameter).support);
  const MatrixXd columns = chain.points(Eigen::indexing::all, parameters);
  return sdkde::SDKDE<>(sdkde::Sample(columns, chain.weights).with_support(support));
}

/// Whether each credible region holds its share of a chain that it was not fitted to.
bool is_calibrated(const sdkde::Density<>& density, const std::vector<Index>& parameters,
                   const Chain& other) {
  const ArrayXd pdf = density.pdf(MatrixXd(other.points(Eigen::indexing::all, parameters)));
  bool calibrated = true;
  for (const double mass : masses) {
    const double held =
        (pdf >= density.level(mass)).select(other.weights, 0).sum() / other.weights.sum();
    std::printf("%9.1f%%", 100 * held);
    calibrated = calibrated && std::abs(held - mass) < 0.03;
  }
  for (const Index parameter : parameters)
    std::printf("  %s", std::string(panel_of(parameter).label).c_str());
  std::puts("");
  return calibrated;
}

std::string axis(const std::string& name, const Panel& panel, bool labelled) {
  using std::to_string;
  return "set " + name + "range [" + to_string(panel.lower) + ":" + to_string(panel.upper) +
         "]; set " + name + "tics out nomirror scale 0.6 " + to_string(panel.tick) + " format " +
         (labelled ? "'%g'" : "''") + "; set " + name + "label " +
         support::literal(labelled ? panel.label : "");
}

/// Only the panels on the left and at the bottom are labelled.
std::string axes(Index column, Index row) {
  return axis("x", panel_of(column), row == parameter_count - 1) + '\n' +
         axis("y", panel_of(row), column == 0) + "\nset tics front";
}

void draw_curve(support::Plot& plot, const sdkde::Density<>& density, Index parameter) {
  const Panel& x = panel_of(parameter);
  const sdkde::Grid grid(x.lower, x.upper, 720);
  MatrixXd curve(grid.size(), 2);
  curve << grid.points(), density.pdf(grid);
  plot.data("curve", curve).command(axes(parameter, parameter)).command(R"(
unset ytics; unset ylabel; set yrange [0:*]; set border 1 front linewidth 0.7
plot for [i = 2:1:-1] $curve using 1:($2 >= $levels[i] ? $2 : 0) with filledcurves y=0 \
         fillcolor rgb shades[i] title names[i], \
     $curve with lines linetype 1 notitle
unset key)");
}

void draw_contours(support::Plot& plot, const sdkde::Density<>& density, Index column, Index row) {
  const Panel& x = panel_of(column);
  const Panel& y = panel_of(row);
  constexpr Index resolution = 240;
  const sdkde::Grid grid(Eigen::Vector2d(x.lower, y.lower), Eigen::Vector2d(x.upper, y.upper),
                         resolution);
  MatrixXd surface(grid.size(), 3);
  surface << grid.points(), density.pdf(grid);
  plot.data("surface", surface, resolution)
      .command(R"(
inner = real($levels[1]); outer = real($levels[2]); set cntrparam levels discrete inner, outer
set autoscale; set format '%g'; set table $contours; splot $surface with lines; unset table)")
      .command(axes(column, row))
      .command(R"(
set border 15 front linewidth 0.7
plot $surface using 1:2:(($3 >= inner) + ($3 >= outer)) with image, \
     $contours with lines linetype 1 linewidth 1.3)");
}

}  // namespace

int main() {
  support::Random random(1);
  const Posterior posterior(random);
  const Chain chain = sample(posterior, 10'000, random);
  const Chain other = sample(posterior, 20'000, random);

  support::Plot plot(1700, 1700);
  plot.command(R"(
array shades[2] = ['#8fc0e0', '#dcebf7']; array names[2] = ['68% credible region', '95% credible region']
set palette maxcolors 3 defined (0 '#ffffff', 1 shades[2], 2 shades[1]); set cbrange [0:2]
unset colorbox; set contour; unset surface; set style fill solid noborder
set key at screen 0.95, 0.92 invert
set multiplot layout 3, 3 margins 0.1, 0.97, 0.09, 0.98 spacing 0.045)");

  std::puts("The share of a second chain in each region\n       68%       95%");
  bool calibrated = true;
  for (Index row = 0; row < parameter_count; ++row) {
    for (Index column = 0; column <= row; ++column) {
      const auto parameters = column == row ? std::vector{row} : std::vector{column, row};
      const sdkde::SDKDE<> density = fit(chain, parameters);
      calibrated = is_calibrated(density, parameters, other) && calibrated;

      plot.data("levels", Eigen::Vector2d(density.level(masses[0]), density.level(masses[1])));
      if (column == row) {
        draw_curve(plot, density, row);
      } else {
        draw_contours(plot, density, column, row);
      }
    }
    for (Index blank = row + 1; blank < parameter_count; ++blank)
      plot.command("set multiplot next");
  }
  const bool drawn = plot.command("unset multiplot").save("corner_plot.png");
  std::puts(drawn ? "Wrote corner_plot.png" : "No plot: gnuplot is not installed");
  return calibrated ? 0 : 1;
}
