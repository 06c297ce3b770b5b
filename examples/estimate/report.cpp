#include "report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "error.hpp"

namespace estimate {
namespace {

std::string describe_bandwidth(const Model& model) {
  const Eigen::VectorXd widths = model.widths();
  const Eigen::MatrixXd correlation =
      widths.cwiseInverse().asDiagonal() * model.bandwidth() * widths.cwiseInverse().asDiagonal();
  std::string text = fmt::format("bandwidth {:.6g}", fmt::join(widths.begin(), widths.end(), ", "));
  if (!correlation.isIdentity()) {
    text += widths.size() == 2 ? fmt::format(" (correlation {:.3f})", correlation(1, 0))
                               : " (correlated)";
  }
  return text;
}

std::string describe_row(const Table& table, Eigen::Index row) {
  std::vector<std::string> cells;
  cells.reserve(table.extents.size());
  for (const Extent& extent : table.extents) {
    const double x = table.values(row, std::ssize(cells));
    cells.push_back(extent.categorical ? quote(extent.labels[static_cast<std::size_t>(x)])
                                       : fmt::format("{}", x));
  }
  return fmt::format("{}", fmt::join(cells, ", "));
}

}  // namespace

void Report::line(std::string_view label, std::string_view text) {
  meter_.clear();
  out_ << fmt::format("{:<17}{}\n", label, text) << std::flush;
}

void Report::table(std::string_view label, const Table& table) {
  line(label, fmt::format("{} rows of {}", table.values.rows(), quote_list(table.names)));
  if (table.weights.size() > 0) {
    const double effective = table.weights.sum() / table.weights.stableNorm();
    line("", fmt::format("weighted, worth {:.1f} equal rows", effective * effective));
  }
  for (std::size_t j = 0; j < table.extents.size(); ++j) {
    const Extent& extent = table.extents[j];
    const auto says = [&](std::string_view text) {
      line("", fmt::format("{} {}", quote(table.names[j]), text));
    };
    if (extent.has_ends()) {
      says(fmt::format("is {} from {} to {}", extent.periodic ? "periodic" : "bounded",
                       extent.lower, extent.upper));
    }
    if (extent.integer) says("holds whole numbers");
    if (extent.point_mass) says(fmt::format("has a point mass at {}", *extent.point_mass));
    if (extent.categorical) {
      const std::size_t count = extent.labels.size();
      const auto shown = std::span(extent.labels).first(std::min<std::size_t>(count, 8));
      says(fmt::format("has {} label(s): {}{}", count, quote_list(shown),
                       shown.size() < count ? ", ..." : ""));
    }
  }
  for (const std::string& note : table.notes) line("", note);
}

void Report::model(std::string_view label, const Model& model) {
  line(label, any_discrete(model.extents()) ? "no single bandwidth, with discrete columns"
                                            : describe_bandwidth(model));
  for (const std::string& message : model.diagnostics()) line("", "note: " + message);
}

void Report::held_out(const HeldOut& result) {
  line("Held out", fmt::format("mean log-likelihood of {} rows, higher is better", result.rows));
  line("", fmt::format("SD-KDE          {:9.4f}", result.debiased));
  if (!result.baseline) return;
  line("", fmt::format("Silverman's KDE {:9.4f}", *result.baseline));
  line("", fmt::format("difference      {:+9.4f} (standard error {:.4f})",
                       result.debiased - *result.baseline, result.standard_error));
}

void Report::contours(const Model& model, std::span<const double> masses) {
  std::string_view label = "Contours";
  for (const double mass : masses) {
    line(std::exchange(label, ""),
         fmt::format("{:g}% of the mass has pdf above {:.6g}", 100 * mass, model.level(mass)));
    if (model.dimension() > 1 || any_discrete(model.extents())) continue;
    const Eigen::MatrixXd intervals = model.intervals(mass);
    for (const auto& ends : intervals.rowwise()) {
      line("", fmt::format("  from {:.6g} to {:.6g}", ends[0], ends[1]));
    }
  }
}

void Report::clusters(const Clusters& clusters) {
  for (Eigen::Index k = 0; k < clusters.masses.size(); ++k) {
    const Eigen::VectorXd mode = clusters.modes.row(k);
    line(k == 0 ? "Clusters" : "",
         fmt::format("{} has {:.0f}% of the mass, and its mode at {:.6g}", k + 1,
                     100 * clusters.masses[k], fmt::join(mode.begin(), mode.end(), ", ")));
  }
}

void Report::outliers(const Table& sample, const Eigen::VectorXd& scores) {
  std::vector<Eigen::Index> rows(sample.lines.size());
  std::iota(rows.begin(), rows.end(), 0);
  const auto higher = [&](Eigen::Index a, Eigen::Index b) {
    return scores[a] != scores[b] ? scores[a] > scores[b] : a < b;
  };
  const auto median = rows.begin() + std::ssize(rows) / 2;
  std::ranges::nth_element(rows, median, higher);
  line("Outliers", fmt::format("the highest scores; the median is {:.2f}", scores[*median]));
  const auto shown = rows.begin() + std::min<std::ptrdiff_t>(std::ssize(rows), 5);
  std::ranges::partial_sort(rows, shown, higher);
  rows.erase(shown, rows.end());
  for (const Eigen::Index row : rows) {
    line("", fmt::format("{:.2f} on line {}: {}", scores[row],
                         sample.lines[static_cast<std::size_t>(row)], describe_row(sample, row)));
  }
}

}  // namespace estimate
