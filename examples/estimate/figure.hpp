// SD-KDE beside Silverman's KDE.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "model.hpp"
#include "table.hpp"

namespace estimate {

struct Figure {
  const Table& sample;
  std::span<const std::string> labels;
  std::span<const double> masses;  ///< of credible regions, rising; or none
  const Model& debiased;
  const Model& baseline;
  const Eigen::MatrixXd& band;  ///< a (lower, upper) at each of `curve_points`, or no rows
};

/// Where the curves of one column are evaluated.
Eigen::MatrixXd curve_points(const Table& sample, const Model& debiased, const Model& baseline);

/// Draws a sample of one or two columns as a PNG file. False if gnuplot is not installed.
bool draw_figure(const std::filesystem::path& png, const Figure& figure);

}  // namespace estimate
