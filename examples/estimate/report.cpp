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
    if (std::isinf(extent.lower) && std::isinf(extent.upper)) continue;
    line("", fmt::format("{} is {} from {} to {}", quote(table.names[j]),
                         extent.periodic ? "periodic" : "bounded", extent.lower, extent.upper));
  }
  for (const std::string& note : table.notes) line("", note);
}

void Report::model(std::string_view label, const Model& model) {
  const Eigen::VectorXd widths = model.widths();
  const Eigen::MatrixXd correlation =
      widths.cwiseInverse().asDiagonal() * model.bandwidth() * widths.cwiseInverse().asDiagonal();
  std::string text = fmt::format("bandwidth {:.6g}", fmt::join(widths.begin(), widths.end(), ", "));
  if (!correlation.isIdentity()) {
    text += widths.size() == 2 ? fmt::format(" (correlation {:.3f})", correlation(1, 0))
                               : " (correlated)";
  }
  line(label, text);
  for (const std::string& message : model.diagnostics()) line("", "note: " + message);
}

void Report::held_out(const HeldOut& result) {
  line("Held out", fmt::format("mean log-likelihood of {} rows, higher is better", result.rows));
  line("", fmt::format("SD-KDE          {:9.4f}", result.debiased));
  line("", fmt::format("Silverman's KDE {:9.4f}", result.baseline));
  line("", fmt::format("difference      {:+9.4f} (standard error {:.4f})",
                       result.debiased - result.baseline, result.standard_error));
}

void Report::contours(const Model& model, std::span<const double> masses) {
  std::string_view label = "Contours";
  for (const double mass : masses) {
    line(std::exchange(label, ""),
         fmt::format("{:g}% of the mass has pdf above {:.6g}", 100 * mass, model.level(mass)));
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
    const Eigen::VectorXd values = sample.values.row(row);
    line("", fmt::format("{:.2f} on line {}: {}", scores[row],
                         sample.lines[static_cast<std::size_t>(row)],
                         fmt::join(values.begin(), values.end(), ", ")));
  }
}

}  // namespace estimate
