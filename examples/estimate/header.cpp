#include "header.hpp"

#include <algorithm>
#include <charconv>

#include "cell.hpp"

namespace estimate {
namespace {

using Cells = std::span<const std::string>;

/// Whether the cells are 0, 1, 2 and so on, which pandas writes for columns without names.
bool count_from_zero(Cells cells) {
  int count = 0;
  return std::ranges::all_of(cells, [&](auto& cell) { return cell == std::to_string(count++); });
}

bool starts_with_names(const std::string& file, std::span<const Row> rows, const Dialect& dialect) {
  if (dialect.header) return *dialect.header;
  const Cells cells = rows[0].cells;
  const bool has_text = std::ranges::any_of(cells, is_text);
  if (std::ranges::none_of(cells, looks_numeric)) return has_text;
  const auto is_labelled = [](const Row& row) { return !row.cells[0].empty(); };
  const bool over_index = cells[0].empty() && std::ranges::all_of(rows.subspan(1), is_labelled);
  if (over_index && count_from_zero(cells.subspan(1))) return true;
  if (!has_text && !over_index && (cells.size() == 1 || !count_from_zero(cells))) return false;
  fail(
      "{}, line {} has {}. Pass --header if it names the columns, --no-header if it is data, or {} "
      "if it lies above the table.",
      file, rows[0].line, has_text ? "both text and numbers" : "numbers that may be names",
      dialect.skip_flag);
}

/// Whether the comment has a name for each cell of a row of data. One column's is a single word.
bool names_columns(const Row& comment, const Row& row) {
  return comment.cells.size() == row.cells.size() &&
         (std::ranges::any_of(row.cells, looks_numeric) ||
          std::ranges::none_of(row.cells, is_text)) &&
         std::ranges::none_of(comment.cells, looks_numeric) &&
         (row.cells.size() > 1 || comment.cells[0].find(' ') == std::string::npos);
}

/// R's write.table starts each row with a label that has no name above it. Unless told so, only
/// its own kinds of label count, because a title or a split number gives as many cells.
bool has_row_names(const Layout& layout, std::size_t names, bool told) {
  int count = 0;
  const auto is_label = [&](const std::string& cell) {
    return cell == std::to_string(++count) || is_text(cell);
  };
  const bool aligned = layout.separator == ' ' || layout.separator == '\t';
  return std::ranges::all_of(layout.head, [&](const Row& row) {
    return row.cells.size() == names + 1 &&
           (told || (aligned && !row.cells.back().empty() &&
                     (row.starts_with_quote || (names > 1 && is_label(row.cells[0])))));
  });
}

}  // namespace

Header::Header(std::string file, Layout& layout, const Dialect& dialect,
               std::vector<std::string>& notes)
    : file_(std::move(file)), skip_flag_(dialect.skip_flag) {
  std::vector<Row>& head = layout.head;
  const bool commented = dialect.header != false && names_columns(layout.comment, head[0]);
  if (commented && dialect.header) {
    fail("{}: the names may be on line {} or {}. Leave out --header for the first, or pass {} {}.",
         file_, layout.comment.line, head[0].line, skip_flag_, head[0].line - 1);
  }
  present_ = commented || starts_with_names(file_, head, dialect);
  const Row first = commented ? layout.comment : head[0];
  if (present_ && !commented) head.erase(head.begin());
  if (head.empty()) fail("{} has no rows of data", file_);
  line_ = first.line;
  for (const std::string& cell : first.cells) names_.emplace_back(present_ ? trim(cell) : "");
  const bool labelled = present_ && has_row_names(layout, size(), dialect.row_names);
  if (labelled) names_.emplace(names_.begin());
  least_width_ = size();
  for (auto cell = first.cells.rbegin(); least_width_ > 1 && cell->empty(); ++cell) --least_width_;

  if (!dialect.separator && layout.separator != ',' && size() > 1) {
    notes.push_back("cells split at " + quote({&layout.separator, 1}));
  }
  if (!present_) notes.emplace_back("no header: the first row is data");
  if (commented) notes.push_back(fmt::format("the comment on line {} taken as the header", line_));
  if (labelled) notes.emplace_back("the first cell of each row taken as its name");
  if (layout.has_title) {
    notes.push_back(
        fmt::format("line {} taken as the header, and the text above it as a title", line_));
  }
}

std::string Header::name(std::size_t column) const {
  return names_[column].empty() ? fmt::format("column_{}", column + 1) : names_[column];
}

std::size_t Header::find(std::string_view wanted) const {
  wanted = trim(wanted);
  const bool exact = std::ranges::find(names_, wanted) != names_.end();
  const auto matches = [&](std::string_view name) {
    return !name.empty() && (exact ? name == wanted : equal_ignoring_case(name, wanted));
  };
  if (const auto count = std::ranges::count_if(names_, matches); count > 1) {
    fail("{} has {} columns named {}. Rename them, or choose one by number.", file_, count,
         quote(wanted));
  }
  if (const auto match = std::ranges::find_if(names_, matches); match != names_.end()) {
    return static_cast<std::size_t>(match - names_.begin());
  }
  std::size_t number = 0;
  const char* const end = wanted.data() + wanted.size();
  if (std::from_chars(wanted.data(), end, number).ptr == end && number >= 1 && number <= size()) {
    return number - 1;
  }
  if (!present_) {
    fail("{} has no header and no column {}. Give a number from 1 to {}.", file_, quote(wanted),
         size());
  }
  const Cells shown = Cells(names_).first(std::min<std::size_t>(size(), 20));
  fail(
      "{} has no column {}. Line {} names {}{}. If that is not the header, pass {} with the number "
      "of lines above it.",
      file_, quote(wanted), line_, quote_list(shown), shown.size() < size() ? ", ..." : "",
      skip_flag_);
}

bool Header::fits(const Row& row) const {
  if (row.cells.size() <= size()) return row.cells.size() >= least_width_;
  return std::ranges::all_of(Cells(row.cells).subspan(size()), is_missing);
}

void Header::reject_width(const Row& row) const {
  fail(
      "{0}, line {1} has {2} cell(s), but line {3} has {4}. Mend the row or, if line {3} is a "
      "title, pass {5} {3}. If a number was split, pass --decimal-comma or --separator{6}.",
      file_, row.line, row.cells.size(), line_, size(), skip_flag_,
      row.cells.size() == size() + 1 ? "; if each row starts with a label, --row-names" : "");
}

}  // namespace estimate
