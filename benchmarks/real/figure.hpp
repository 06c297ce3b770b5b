// A panel for each 1-D table: the default estimate beside Silverman's, on a log scale, with a rug.
#pragma once

#include <fmt/core.h>

#include <Eigen/Core>
#include <algorithm>
#include <filesystem>
#include <sdkde/sdkde.hpp>
#include <stdexcept>
#include <vector>

#include "support/plot.hpp"
#include "tables.hpp"

inline void add_panel(support::Plot& plot, const RealTable& table) {
  const Eigen::MatrixXd& x = table.rows;
  const double margin = 0.1 * (x.maxCoeff() - x.minCoeff());
  const Eigen::VectorXd points =
      Eigen::VectorXd::LinSpaced(2'000, x.minCoeff() - margin, x.maxCoeff() + margin);
  Eigen::MatrixXd curves(points.size(), 3);
  curves << points, sdkde::SDKDE<>(x).pdf(points), sdkde::KDE<>(x, sdkde::Silverman{}).pdf(points);
  const double peak = curves.rightCols(2).maxCoeff();
  const double bottom = 1e-5 * peak;
  plot.data("curves", curves)
      .data("rug", x)
      .command(fmt::format("set title {}", support::literal(table.name)))
      .command(fmt::format("set yrange [{}:{}]; bottom = {}", bottom, 2 * peak, bottom))
      .command(R"(plot $curves using 1:3 with lines linetype 2 linewidth 1 title 'Silverman', \
  $curves using 1:2 with lines linetype 1 linewidth 1 title 'SDKDE<>', \
  $rug using 1:(bottom):(0):(bottom) with vectors nohead linecolor '#222222' linewidth 0.5 notitle
unset key)");
}

inline void draw_estimates(const std::vector<RealTable>& tables, const std::filesystem::path& png) {
  const int count = static_cast<int>(tables.size());
  const int across = std::min(count, 3);
  const int down = (count + across - 1) / across;
  support::Plot plot(1100 * across, 700 * down);
  plot.command(fmt::format("set multiplot layout {},{}", down, across))
      .command("set logscale y; set format y '%.0e'; set autoscale xfix");
  for (const RealTable& table : tables) add_panel(plot, table);
  if (!plot.command("unset multiplot").save(png)) throw std::runtime_error("gnuplot is missing");
}
