#include "layout.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cell.hpp"

namespace estimate {
namespace {

constexpr std::size_t head_lines = 1000;

/// "#" alone in its cell names a column of row numbers.
bool is_comment(std::string_view line) {
  return line.starts_with('#') && line.find_first_of(",;\t") != 1 && !line.starts_with("#N/A");
}

/// Passes over empty lines, comments and Excel's note of the separator, which it returns.
std::optional<char> skip_preamble(LineReader& lines) {
  std::optional<char> separator;
  for (auto ahead = lines.peek(1); !ahead.empty(); lines.next(), ahead = lines.peek(1)) {
    const std::string& line = ahead.front();
    if (line.starts_with("sep=")) {
      if (line.size() == std::string_view("sep=;\n").size()) separator = line[4];
    } else if (!is_comment(line) && line.find_first_not_of(" \t,;\r\n") != std::string::npos) {
      break;
    }
  }
  return separator;
}

/// The rows that are not empty. A misquoted one, as a title may be, counts as one cell of text.
std::vector<Row> split(std::span<const std::string> lines, std::size_t number, char separator) {
  RowParser parser(separator);
  std::vector<Row> rows;
  Row row;
  for (const std::string& line : lines) {
    const RowParser::Status status = parser.add(line, number++, row);
    if (status == RowParser::Status::misquoted) row.cells = {line};
    if (status != RowParser::Status::inside_quotes && !row.empty()) rows.push_back(row);
  }
  return rows;
}

bool has_number(const Row& row) { return std::ranges::any_of(row.cells, looks_numeric); }
bool is_split(const Row& row) { return row.cells.size() > 1; }

bool has_number_with_comma(const Row& row) {
  return std::ranges::any_of(row.cells, [](const std::string& cell) {
    return cell.find(',') != std::string::npos && looks_numeric(cell);
  });
}

/// Of the marks that split half the rows, the first that splits both the first row of numbers and
/// the row above it. A comma comes last, for it may be a decimal mark or part of a name.
char separator_of(std::span<const std::string> lines, const Dialect& dialect) {
  const bool decimal_comma = dialect.decimal_mark == ',';
  std::optional<char> second_best;
  for (const char separator : {'\t', ';', '|', ','}) {
    const auto has_it = [&](const std::string& line) { return line.find(separator) != line.npos; };
    if (std::ranges::none_of(lines, has_it)) continue;
    const std::vector<Row> rows = split(lines, 1, separator);
    if (2 * std::ranges::count_if(rows, is_split) < std::ssize(rows)) continue;
    // Where a comma is both marks, the numbers are in quotes.
    if (separator == ',' && decimal_comma && std::ranges::none_of(rows, has_number_with_comma)) {
      continue;
    }
    const auto data = std::ranges::find_if(rows, has_number);
    if (data != rows.end() && is_split(*data) && (data == rows.begin() || is_split(data[-1]))) {
      return separator;
    }
    if (!second_best) second_best = separator;
  }
  return second_best.value_or(decimal_comma ? ';' : ',');
}

/// How many rows lie above the header: a row of names that is fuller than each of them, or as full
/// and set apart by an empty line.
std::size_t count_titles(std::span<const Row> rows) {
  std::size_t header = 0;
  std::ptrdiff_t fullest = 0;
  bool names_seen = false;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::vector<std::string>& cells = rows[i].cells;
    const std::ptrdiff_t filled = std::ssize(cells) - std::ranges::count(cells, "");
    if (has_number(rows[i])) {
      // Only a detail such as "Year,2024" can still be above the header.
      if (names_seen || filled > 2 || !is_text(cells.front())) break;
    } else {
      const std::ptrdiff_t names = std::ranges::count_if(cells, is_text);
      const bool apart = i > 0 && rows[i].line > rows[i - 1].line + 1 && !has_number(rows[i - 1]);
      if (i + 1 < rows.size() && (names > fullest || (names == fullest && apart))) header = i;
      names_seen = names_seen || names > 1 || cells.front().empty();
    }
    fullest = std::max(fullest, filled);
  }
  return header;
}

}  // namespace

Layout find_layout(LineReader& lines, const Dialect& dialect) {
  while (lines.number() < dialect.skip.value_or(0)) lines.next();
  const std::optional<char> noted = skip_preamble(lines);
  const std::vector<std::string> head = lines.peek(head_lines);

  Layout layout;
  layout.separator = dialect.separator ? *dialect.separator
                     : noted           ? *noted
                                       : separator_of(head, dialect);
  layout.head = split(head, lines.number() + 1, layout.separator);
  if (dialect.skip || dialect.header == false) return layout;
  if (const std::size_t titles = count_titles(layout.head); titles > 0) {
    layout.has_title = true;
    layout.head.erase(layout.head.begin(),
                      layout.head.begin() + static_cast<std::ptrdiff_t>(titles));
    while (lines.number() + 1 < layout.head.front().line) lines.next();
  }
  return layout;
}

}  // namespace estimate
