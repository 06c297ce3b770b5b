#include "totals.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "cell.hpp"

namespace estimate {

std::string_view summary_label(const Row& row) {
  static constexpr std::array<std::string_view, 8> labels{
      "total", "totals", "grand total", "subtotal", "sum", "mean", "average", "median"};
  const auto cell =
      std::ranges::find_if(row.cells, [](const std::string& text) { return !text.empty(); });
  if (cell == row.cells.end() || cell->front() < 'A') return {};
  const std::string_view word = std::string_view(*cell).substr(0, cell->find(':'));
  const auto is_it = [word](std::string_view label) { return equal_ignoring_case(word, label); };
  return std::ranges::any_of(labels, is_it) ? word : std::string_view();
}

bool ends_in_sum(const Eigen::Ref<const Eigen::ArrayXd>& column) {
  const auto above = column.head(column.size() - 1);
  const double sum = above.isNaN().select(0, above).sum();
  return above.size() > 1 && std::abs(column[above.size()] - sum) < 1e-3 * std::abs(sum);
}

bool ends_far_out(const Eigen::Ref<const Eigen::ArrayXd>& column) {
  const auto above = column.head(column.size() - 1);
  return !(5 * above.abs() > std::abs(column[above.size()])).any();
}

}  // namespace estimate
