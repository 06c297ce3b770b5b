#include "notation.hpp"

#include <algorithm>

#include "cell.hpp"
#include "error.hpp"

namespace estimate {
namespace {

char other_mark(char mark) { return mark == '.' ? ',' : '.'; }
std::string_view name_of(char mark) { return mark == '.' ? "point" : "comma"; }
bool contains(std::string_view cell, char mark) { return cell.find(mark) != cell.npos; }

}  // namespace

Notation::Notation(std::optional<char> given, std::span<const Row> rows,
                   std::span<const std::size_t> columns)
    : given_(given.has_value()),
      has_fractions_(columns.empty() ? 0 : std::ranges::max(columns) + 1) {
  std::size_t points = 0;
  std::size_t commas = 0;
  for (const Row& row : rows) {
    for (const std::size_t column : columns) {
      const std::string_view text = row.cell(column);
      const bool point = is_number(text, '.');
      const bool comma = is_number(text, ',');
      if (point != comma) ++(point ? points : commas);
      if (point && comma && contains(text, '.') && doubtful_cell_.empty()) doubtful_cell_ = text;
    }
  }
  mark_ = given.value_or(commas > points ? ',' : '.');
  shown_ = points + commas > 0;
  for (const std::size_t column : columns) {
    has_fractions_[column] = std::ranges::any_of(rows, [&](const Row& row) {
      return contains(row.cell(column), mark_) && is_number(row.cell(column), mark_);
    });
  }
}

std::optional<double> Notation::read(std::string_view cell, std::size_t column) {
  if (const auto plain = to_number(cell, mark_)) return plain;
  const auto grouped = to_grouped_number(cell, mark_);
  if (!grouped) return std::nullopt;
  // 1,234 among numbers such as 1.5 may be a slip for 1.234.
  const bool either = to_number(cell, other_mark(mark_)).has_value();
  if (either && (has_fractions_[column] || !(given_ || shown_))) return std::nullopt;
  if (grouped_cell_.empty()) grouped_cell_ = cell;
  return grouped;
}

std::string Notation::fault(std::string_view cell) const {
  const std::string_view other = name_of(other_mark(mark_));
  if (given_) {
    return fmt::format(
        "has a {}. Correct the cell or, if that is the decimal mark, leave out "
        "--decimal-{}.",
        other, name_of(mark_));
  }
  if (shown_) {
    return fmt::format("has a {}, but other cells have a decimal {}. Write them all one way.",
                       other, name_of(mark_));
  }
  return fmt::format("has a comma. If it is a decimal mark, pass --decimal-comma{}.",
                     is_number(cell, '.') ? "; if it separates thousands, --decimal-point" : "");
}

std::vector<std::string> Notation::assumptions(char separator) const {
  std::vector<std::string> lines;
  if (!given_ && mark_ == ',') lines.emplace_back("commas in numbers taken as decimal marks");
  // Semicolons are mostly saved where a point separates thousands.
  if (!given_ && !shown_ && separator == ';' && !doubtful_cell_.empty()) {
    lines.push_back(fmt::format(
        "the point in {} taken as a decimal mark; if it separates thousands, pass --decimal-comma",
        quote(doubtful_cell_)));
  }
  if (!grouped_cell_.empty()) {
    lines.push_back(fmt::format("marks between thousands: {} read as {}", quote(grouped_cell_),
                                *to_grouped_number(grouped_cell_, mark_)));
  }
  return lines;
}

}  // namespace estimate
