#include "csv_writer.hpp"

#include <csv.h>
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <future>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "cell.hpp"

namespace estimate {
namespace {

/// A leading apostrophe keeps a spreadsheet from running the text as a formula.
std::string text_cell(std::string text) {
  if (text.find_first_of("=+-@\t\r\n") == 0) text.insert(text.begin(), '\'');
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string cell(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(cell.data(), cell.size(), text.data(), text.size());
  return cell;
}

/// A label such as -1 is no formula, and stays as it was read.
std::string label_cell(const std::string& label) {
  const std::optional<double> number = to_number(label, '.');
  return number && std::isfinite(*number) ? label : text_cell(label);
}

/// Numbers each of the user's names that an earlier column or a result has too.
void make_distinct(std::vector<std::string>& names, std::size_t first_result) {
  std::set<std::string> taken(names.begin(), names.end());
  std::set<std::string> seen(names.begin() + static_cast<std::ptrdiff_t>(first_result),
                             names.end());
  for (std::string& name : std::span(names).first(first_result)) {
    if (seen.insert(name).second) continue;
    const std::string stem = name;
    for (int n = 1; !taken.insert(name).second; ++n) name = fmt::format("{}_{}", stem, n);
  }
}

constexpr std::ptrdiff_t block_cells = 1 << 16;
constexpr std::size_t longest_cell = std::string_view("-1.2345678901234567e-308,").size();

using Flag = std::vector<bool>::const_iterator;

struct OutputColumn {
  const double* values;
  std::vector<std::string> labels{};  ///< the cell for each code, or none for numbers

  void append(std::string& text, std::ptrdiff_t row) const {
    if (labels.empty()) {
      std::array<char, longest_cell> cell;
      const char* const end = fmt::format_to(cell.data(), FMT_COMPILE("{}"), values[row]);
      text.append(cell.data(), static_cast<std::size_t>(end - cell.data()));
    } else {
      text += labels[static_cast<std::size_t>(values[row])];
    }
  }
};

/// A line for each flag, with the values from `row` on where the flag is set.
std::string format_block(std::span<const OutputColumn> columns, std::ptrdiff_t row, Flag first,
                         Flag last) {
  std::string text;
  text.reserve(static_cast<std::size_t>(last - first) * columns.size() * longest_cell);
  for (; first != last; ++first) {
    for (const OutputColumn& column : columns) {
      if (*first) column.append(text, row);
      text += ',';
    }
    text.back() = '\n';
    if (*first) ++row;
  }
  return text;
}

}  // namespace

void write_csv(std::ostream& out, const Table& points, const Densities& densities,
               std::optional<int> threads) {
  std::vector<std::string> names = points.names;
  std::vector<OutputColumn> columns;
  for (const Extent& extent : points.extents) {
    columns.push_back({points.values.col(std::ssize(columns)).data()});
    for (const auto& label : extent.labels) columns.back().labels.push_back(label_cell(label));
  }
  const auto add = [&](std::string_view name, const Eigen::VectorXd& values) {
    if (values.size() == 0) return;
    names.emplace_back(name);
    columns.push_back({values.data()});
  };
  add("pdf", densities.pdf);
  add("log_pdf", densities.log_pdf);
  add("pdf_lower", densities.lower);
  add("pdf_upper", densities.upper);
  add("outlier_score", densities.outlier_score);
  add("cluster", densities.cluster);
  make_distinct(names, points.names.size());
  for (std::string& name : names) name = text_cell(name);
  out << fmt::format("{}\n", fmt::join(names, ","));

  // Formatting takes longer than writing, so the next blocks are formatted meanwhile.
  const int ahead = threads.value_or(static_cast<int>(std::thread::hardware_concurrency()));
  const auto launch =
      ahead > 1 ? std::launch::async | std::launch::deferred : std::launch::deferred;
  const std::ptrdiff_t block_rows = 1 + block_cells / std::ssize(columns);
  std::deque<std::future<std::string>> blocks;
  std::ptrdiff_t row = 0;
  for (Flag first = points.complete.begin(); first != points.complete.end();) {
    const Flag last = first + std::min(block_rows, points.complete.end() - first);
    blocks.push_back(std::async(launch, format_block, std::span(columns), row, first, last));
    row += std::count(first, last, true);
    first = last;
    if (std::ssize(blocks) <= ahead) continue;
    out << blocks.front().get();
    blocks.pop_front();
  }
  for (std::future<std::string>& block : blocks) out << block.get();
  out.flush();
}

}  // namespace estimate
