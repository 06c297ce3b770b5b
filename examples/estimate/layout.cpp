#include "layout.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "cell.hpp"

namespace estimate {
namespace {

using Lines = std::deque<std::string>;
constexpr std::size_t head_lines = 1000;

/// "#" alone in its cell names a column of row numbers.
bool is_comment(std::string_view line) {
  return line.starts_with('#') && line.find_first_of(",;\t") != 1 && !line.starts_with("#N/A");
}

/// The rows that are not empty, of lines counted from `number`.
std::vector<Row> split(const Lines& lines, std::size_t number, char separator) {
  RowParser parser(separator);
  std::vector<Row> rows;
  for (std::string line : lines) {
    if (parser.add(line, number++) && !parser.row().empty()) rows.push_back(parser.row());
  }
  // The reader names the open quote when it comes to this row.
  if (parser.inside_quotes()) rows.emplace_back(parser.row()).cells.emplace_back();
  return rows;
}

bool has_number(const Row& row) { return std::ranges::any_of(row.cells, looks_numeric); }
bool is_split(const Row& row) { return row.cells.size() > 1; }

bool has_number_with_comma(const Row& row) {
  return std::ranges::any_of(
      row.cells, [](auto& cell) { return cell.find(',') != cell.npos && looks_numeric(cell); });
}

/// Of the marks that split half the rows, the first that splits both the first row of numbers and
/// the row above it. Commas and spaces come last, for they may be part of a number or a name.
char separator_of(const Lines& lines, bool decimal_comma) {
  std::optional<char> second_best;
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    const std::vector<Row> rows = split(lines, 1, separator);
    const auto data = std::ranges::find_if(rows, has_number);
    if (2 * std::ranges::count_if(rows, is_split) < std::ssize(rows)) continue;
    // Where a comma is both marks, the numbers are in quotes.
    if (separator == ',' && decimal_comma && std::ranges::none_of(rows, has_number_with_comma)) {
      continue;
    }
    const bool splits_data = data != rows.end() && is_split(*data);
    if (separator == ' ' && !splits_data) break;
    if (separator == ' ' && second_best && std::ranges::any_of(data->cells, is_text)) break;
    if (splits_data && (data == rows.begin() || is_split(data[-1]))) return separator;
    second_best = second_best.value_or(separator);
  }
  return second_best.value_or(decimal_comma ? ';' : ',');
}

/// How many rows lie above the header: a row of names that is fuller than each of them, or as full
/// and set apart by an empty line.
std::ptrdiff_t count_titles(std::span<const Row> rows, std::size_t width) {
  std::size_t header = 0;
  std::ptrdiff_t fullest = 0;
  bool names_seen = false;
  for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
    const std::vector<std::string>& cells = rows[i].cells;
    const std::ptrdiff_t filled = std::ssize(cells) - std::ranges::count(cells, "");
    if (std::cmp_greater(filled, width) && is_text(cells.front())) continue;  // a sentence
    if (has_number(rows[i])) {
      // Only a detail such as "Year,2024" can still be above the header.
      if (names_seen || filled > 2 || !is_text(cells.front())) break;
    } else {
      const std::ptrdiff_t names = std::ranges::count_if(cells, is_text);
      const bool apart = i > 0 && rows[i].line > rows[i - 1].line + 1 && !has_number(rows[i - 1]);
      if (names > fullest || (names == fullest && apart)) header = i;
      names_seen = names_seen || names > 1 || cells.front().empty();
    }
    fullest = std::max(fullest, filled);
  }
  return static_cast<std::ptrdiff_t>(header);
}

}  // namespace

Layout find_layout(LineReader& lines, const Dialect& dialect) {
  std::optional<char> separator = dialect.separator;
  std::string line;
  std::string comment = "\n";
  std::size_t comment_line = 0;
  for (; !lines.peek(1).empty(); lines.next(line)) {
    const std::string_view ahead = trim(lines.peek(1).front());
    if (lines.number() < dialect.skip.value_or(0)) continue;
    if (ahead.starts_with("sep=")) {
      if (!separator && ahead.size() == std::string_view("sep=;\n").size()) separator = ahead[4];
    } else if (is_comment(ahead)) {
      comment = ahead.substr(ahead.find_first_not_of("# "));
      comment_line = lines.number() + 1;
    } else if (ahead.find_first_not_of(" \t,;\n") != ahead.npos) {
      break;
    }
  }

  const Lines& ahead = lines.peek(head_lines);
  Layout layout;
  layout.separator = separator ? *separator : separator_of(ahead, dialect.decimal_mark == ',');
  for (const Row& row : split({comment}, comment_line, layout.separator)) layout.comment = row;
  std::vector<Row>& head = layout.head = split(ahead, lines.number() + 1, layout.separator);
  if (head.empty()) fail("{} has no rows of data", lines.name);
  const std::size_t width = head[head.size() / 2].cells.size();
  std::erase_if(head, [width](const Row& row) {
    return row.cells[0].starts_with('#') && row.cells.size() != width;
  });
  if (dialect.skip || dialect.header == false) return layout;
  const std::ptrdiff_t titles = count_titles(head, width);
  layout.has_title = titles > 0;
  head.erase(head.begin(), head.begin() + titles);
  return layout;
}

}  // namespace estimate
