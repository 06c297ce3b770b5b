#include "figure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/plot.hpp"

namespace estimate {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using support::literal;
using support::Plot;

/// Weights that sum to 1.
VectorXd shares(const Table& sample) {
  const Index n = sample.values.rows();
  if (sample.weights.size() == 0) return VectorXd::Constant(n, 1 / static_cast<double>(n));
  VectorXd weights = sample.weights / sample.weights.maxCoeff();
  weights /= weights.sum();
  return weights;
}

/// The rows to draw as marks: at most 2,000, by systematic resampling.
MatrixXd marks_of(const Table& sample, const VectorXd& weights) {
  constexpr double most = 2000;
  std::vector<Index> rows;
  double due = 0.5;
  for (Index i = 0; i < weights.size(); ++i) {
    due += most * weights[i];
    if (due < 1) continue;
    rows.push_back(i);
    due -= std::floor(due);
  }
  MatrixXd marks = sample.values(rows, Eigen::indexing::all);
  for (Index j = 0; j < marks.cols(); ++j) {
    for (double& x : marks.col(j)) x = wrap(x, sample.extents[static_cast<std::size_t>(j)]);
  }
  return marks;
}

/// The range of the marks and a margin, less any outliers that would squash the rest.
Box frame(const MatrixXd& marks, std::span<const Extent> extents, const VectorXd& margin,
          Index count) {
  Box box{-margin, margin, count};
  for (Index axis = 0; axis < marks.cols(); ++axis) {
    VectorXd sorted = marks.col(axis);
    std::sort(sorted.begin(), sorted.end());
    const Index last = sorted.size() - 1;
    const double low = sorted[last / 50];
    const double high = sorted[last - last / 50];
    box.lower[axis] += std::max(sorted[0], low - (high - low) / 2);
    box.upper[axis] += std::min(sorted[last], high + (high - low) / 2);

    const Extent& extent = extents[static_cast<std::size_t>(axis)];
    const bool wraps =
        extent.periodic && (box.lower[axis] < extent.lower || box.upper[axis] > extent.upper);
    if (wraps || box.lower[axis] < extent.lower) box.lower[axis] = extent.lower;
    if (wraps || box.upper[axis] > extent.upper) box.upper[axis] = extent.upper;
  }
  return box;
}

/// A row for each point of the grid: its coordinates, then the two densities.
MatrixXd tabulate(const Box& box, const Model& debiased, const Model& baseline) {
  const MatrixXd points = points_of(box);
  MatrixXd table(points.rows(), points.cols() + 2);
  table << points, debiased.pdf(box), baseline.pdf(box);
  return table;
}

/// The least of 1, 2 and 5 times a power of ten that is at least `step`.
double round_step(double step) {
  const double power = std::pow(10, std::floor(std::log10(step)));
  for (const double multiple : {1, 2, 5}) {
    if (multiple * power >= step) return multiple * power;
  }
  return 10 * power;
}

/// The least distance between distinct values, which is the step of rounded data.
double least_gap(VectorXd values) {
  std::sort(values.begin(), values.end());
  const Eigen::ArrayXd gaps = values.tail(values.size() - 1) - values.head(values.size() - 1);
  return gaps.any() ? (gaps > 0).select(gaps, gaps.maxCoeff()).minCoeff() : 0;
}

/// A row for each bin: its centre, density and width. Round edges keep rounded data from aliasing.
MatrixXd histogram(const Table& sample, const VectorXd& weights, const MatrixXd& marks,
                   const Box& box) {
  const double lower = box.lower[0];
  const double upper = box.upper[0];
  const double most_bins = std::clamp(7 / std::cbrt(weights.squaredNorm()), 12.0, 120.0);  // ∝ ∛n
  const double step = std::min(0.999 * least_gap(marks), (upper - lower) / 12);
  const double width = round_step(std::max(step, (upper - lower) / most_bins));
  const double first = std::floor(lower / width);
  const auto bins = static_cast<Index>(std::ceil(upper / width - 1e-9) - first);
  const VectorXd edges =
      VectorXd::LinSpaced(bins + 1, first * width, (first + static_cast<double>(bins)) * width)
          .cwiseMax(lower)
          .cwiseMin(upper);
  MatrixXd bars = MatrixXd::Zero(bins, 3);
  bars.col(0) = (edges.tail(bins) + edges.head(bins)) / 2;
  bars.col(2) = edges.tail(bins) - edges.head(bins);
  for (Index i = 0; i < weights.size(); ++i) {
    const double value = wrap(sample.values(i, 0), sample.extents[0]);
    if (value < lower || value > upper) continue;
    const double position = value / width - first + 1e-9;  // an edge opens its bin
    const Index bin = std::min(static_cast<Index>(position), bins - 1);
    bars(bin, 1) += weights[i] / bars(bin, 2);
  }
  return bars;
}

/// The characters in the longest tick label of an axis.
double label_length(double lower, double upper) {
  const double step = round_step((upper - lower) / 7);
  std::size_t longest = 0;
  for (int i = 0; i <= 7; ++i) {
    const double tick = (std::ceil(lower / step) + i) * step;
    if (tick <= upper) longest = std::max(longest, fmt::format("{:.12g}", tick).size());
  }
  return static_cast<double>(longest);
}

std::string axis(char name, std::string_view label, const Box& box) {
  const double lower = box.lower[name - 'x'];
  const double upper = box.upper[name - 'x'];
  // Long labels get fewer ticks, and none at the ends, where they would meet the next panel's.
  const bool crowded = name == 'x' && label_length(lower, upper) > 5;
  const double unit = round_step((upper - lower) / (crowded ? 20 : 7));
  const double step = crowded ? unit * std::ceil((upper - lower) / 3.5 / unit) : unit;
  const double inset = crowded ? (upper - lower) / 16 : 0;
  return fmt::format(
      "set {0}label {1}; set {0}range [{2:.17e}:{3:.17e}]; set format {0} '%.12g'\n"
      "set {0}tics {4:.17e}, {5:e}, {6:.17e}",
      name, literal(label), lower, upper, std::ceil((lower + inset) / step) * step, step,
      upper - inset);
}

/// The top of the area over the intervals, as far as they lie on the curve's grid.
MatrixXd area_over(const MatrixXd& intervals, const Model& model, const MatrixXd& curve) {
  const MatrixXd ends = intervals.cwiseMax(curve(0, 0)).cwiseMin(curve(curve.rows() - 1, 0));
  std::vector<double> xy;
  for (const auto& interval : ends.rowwise()) {
    const VectorXd logs = model.log_pdf(interval.transpose());
    xy.insert(xy.end(), {interval[0], 0, interval[0], std::exp(logs[0])});
    for (const auto& point : curve.rowwise()) {
      if (point[0] > interval[0] && point[0] < interval[1])
        xy.insert(xy.end(), {point[0], point[1]});
    }
    xy.insert(xy.end(), {interval[1], std::exp(logs[1]), interval[1], 0});
  }
  return MatrixXd::Map(xy.data(), 2, std::ssize(xy) / 2).transpose();
}

/// Adds SD-KDE's credible regions, the widest first, and its band. Returns the elements that shade
/// them.
std::string add_shades(Plot& plot, const Figure& figure, const MatrixXd& curve) {
  std::string elements;
  for (std::size_t i = figure.masses.size(); i-- > 0;) {
    const double opacity = 0.4 * static_cast<double>(figure.masses.size() - i) /
                           static_cast<double>(figure.masses.size() + 1);
    plot.data(fmt::format("region{}", i),
              area_over(figure.debiased.intervals(figure.masses[i]), figure.debiased, curve));
    elements += fmt::format(
        "$region{} with filledcurves y=0 linetype 1 fillstyle "
        "transparent solid {:f} noborder title '{:g}% region', ",
        i, opacity, 100 * figure.masses[i]);
  }
  if (figure.band.rows() == 0) return elements;
  MatrixXd band(curve.rows(), 3);
  band << curve.col(0), figure.band;
  plot.data("band", band);
  return elements + fmt::format(
                        "$band using 1:2:3 with filledcurves linetype {} fillstyle transparent "
                        "solid 0.3 noborder "
                        "title '{:g}% band', ",
                        figure.masses.empty() ? 1 : 3, 100 * band_confidence);
}

Box curve_box(const Table& sample, const Model& debiased, const Model& baseline) {
  return frame(marks_of(sample, shares(sample)), sample.extents,
               2.5 * debiased.widths().cwiseMax(baseline.widths()), 1000);
}

Plot curves(const Figure& figure) {
  const auto& [sample, labels, masses, debiased, baseline, band] = figure;
  const VectorXd weights = shares(sample);
  const MatrixXd marks = marks_of(sample, weights);
  const Box box = curve_box(sample, debiased, baseline);
  const MatrixXd density = tabulate(box, debiased, baseline);
  Plot plot(1600, 1000);
  const std::string shades = add_shades(plot, figure, density);
  plot.data("density", density)
      .data("bars", histogram(sample, weights, marks, box))
      .data("marks", marks)
      .command(axis('x', labels[0], box))
      .command(fmt::format(R"(
set ylabel 'density'
set yrange [0:*]
set y2range [0:1]
set key above right horizontal width -1
plot $bars using 1:2:3 with boxes fillstyle solid border rgb 'white' fillcolor '#e2e2e2' \
         title 'Histogram', {} \
     $marks using 1:(0):(0):(0.02) axes x1y2 with vectors nohead linewidth 0.6 \
         linecolor '#80222222' notitle, \
     $density using 1:3 with lines linetype 2 dashtype (18, 10) title "Silverman's KDE", \
     $density using 1:2 with lines linetype 1 linewidth 2.5 title 'SD-KDE')",
                           shades));
  return plot;
}

/// One line after another, each followed by a row of NaN, at which gnuplot lifts its pen.
MatrixXd joined(std::span<const MatrixXd> lines) {
  Index rows = 0;
  for (const MatrixXd& line : lines) rows += line.rows() + 1;
  MatrixXd points = MatrixXd::Constant(rows, 2, NAN);
  for (Index row = 0; const MatrixXd& line : lines) {
    points.middleRows(row, line.rows()) = line;
    row += line.rows() + 1;
  }
  return points;
}

/// Sets `name` to the elements that outline a model's regions or, without masses, that draw evenly
/// spaced levels of a column of `$density`.
void add_lines(Plot& plot, std::string_view name, int column, const Model& model,
               std::span<const double> masses) {
  std::string elements;
  if (masses.empty()) {
    plot.command(fmt::format(R"(
set contour; unset surface; set format '%.17g'; set cntrparam levels incremental step, step, peak
set table ${}; splot $density using 1:2:{} with lines
unset table; set format '%g')",
                             name, column));
    elements = fmt::format("${} with lines linestyle 1 notitle, ", name);
  }
  for (std::size_t i = 0; i < masses.size(); ++i) {
    plot.data(fmt::format("{}{}", name, i), joined(model.contours(masses[i])));
    elements +=
        fmt::format("${}{} with lines linestyle 1 linewidth 1.4 dashtype {} title '{:g}%', ", name,
                    i, i + 1, 100 * masses[i]);
  }
  plot.command(fmt::format("{} = \"{}\"", name, elements));
}

Plot maps(const Figure& figure) {
  const auto& [sample, labels, masses, debiased, baseline, band] = figure;
  const MatrixXd marks = marks_of(sample, shares(sample));
  const Box box =
      frame(marks, sample.extents, 1.5 * debiased.widths().cwiseMax(baseline.widths()), 240);
  const MatrixXd density = tabulate(box, debiased, baseline);
  const double peak = density.rightCols(2).maxCoeff();
  Plot plot(2200, 1050);
  plot.data("density", density, box.count)
      .data("marks", marks)
      .command(fmt::format("peak = {:e}; step = {:e}; dot = {:f}", peak, round_step(peak / 12),
                           marks.rows() > 500 ? 0.2 : 0.3))
      .command(fmt::format("left = 0.06 + 0.0088 * {}; width = (0.85 - left - 0.03) / 2",
                           label_length(box.lower[1], box.upper[1])))
      .command(fmt::format("keyed = {:d}", !masses.empty()));  // a key takes the colour bar's place
  add_lines(plot, "debiased", 3, debiased, masses);
  add_lines(plot, "baseline", 4, baseline, masses);
  plot.command(axis('x', labels[0], box)).command(axis('y', labels[1], box)).command(R"(
set palette maxcolors 100 defined (0 '#ffffff', 1 '#d6e6f4', 2 '#a5cde3', 3 '#6baed6', 4 '#3787c0')
set cbrange [0:peak]; set cbtics 2 * step; set cblabel 'density' offset 1
set border 15 linewidth 0.7 front; set tics front; set key at screen 0.865, 0.91 top left samplen 3
set style line 1 linecolor '#0b4a8b' linewidth 0.8
set style line 2 linecolor '#60111111' pointtype 7 pointsize dot
set multiplot
set tmargin at screen 0.91; set bmargin at screen 0.14

set lmargin at screen left; set rmargin at screen left + width; unset colorbox
set title 'SD-KDE' offset 0, -0.5
plot $density using 1:2:3 with image notitle, @debiased $marks with points linestyle 2 notitle

set lmargin at screen 0.85 - width; set rmargin at screen 0.85
unset key; unset ylabel; set format y ''
if (!keyed) { set colorbox user origin 0.865, 0.14 size 0.014, 0.77 }
set title "Silverman's KDE"
plot $density using 1:2:4 with image notitle, @baseline $marks with points linestyle 2 notitle
unset multiplot)");
  return plot;
}

}  // namespace

MatrixXd curve_points(const Table& sample, const Model& debiased, const Model& baseline) {
  return points_of(curve_box(sample, debiased, baseline));
}

bool draw_figure(const std::filesystem::path& png, const Figure& figure) {
  return (figure.sample.values.cols() == 1 ? curves : maps)(figure).save(png);
}

}  // namespace estimate
