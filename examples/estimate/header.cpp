#include "header.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "cell.hpp"
#include "error.hpp"

namespace estimate {
namespace {

bool holds_names(const std::string& file, const Row& row, std::string_view skip_flag) {
  const bool has_text = std::ranges::any_of(row.cells, is_text);
  if (has_text && std::ranges::any_of(row.cells, looks_numeric)) {
    throw Error(
        fmt::format("{}, line {} has both text and numbers. Pass --header if it names the "
                    "columns, --no-header if it is data, or {} if it lies above the table.",
                    file, row.line, skip_flag));
  }
  return has_text;
}

std::string list_names(const std::vector<std::string>& names) {
  constexpr std::size_t most = 20;
  return names.size() > most ? quote_list(std::span(names).first(most)) + ", ..."
                             : quote_list(names);
}

}  // namespace

Header::Header(std::string file, const Row& first, char separator, const Dialect& dialect)
    : file_(std::move(file)),
      line_(first.line),
      separator_(separator),
      skip_flag_(dialect.skip_flag),
      present_(dialect.header ? *dialect.header : holds_names(file_, first, skip_flag_)),
      least_width_(first.cells.size()) {
  for (const std::string& cell : first.cells) names_.emplace_back(present_ ? trim(cell) : "");
  while (first.cells[least_width_ - 1].empty()) --least_width_;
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
  const auto count = std::ranges::count_if(names_, matches);
  if (count > 1) {
    throw Error(fmt::format("{} has {} columns named {}. Rename them, or choose one by number.",
                            file_, count, quote(wanted)));
  }
  if (count == 1) {
    return static_cast<std::size_t>(std::ranges::find_if(names_, matches) - names_.begin());
  }

  std::size_t number = 0;
  const char* const end = wanted.data() + wanted.size();
  if (std::from_chars(wanted.data(), end, number).ptr == end && number >= 1 && number <= size()) {
    return number - 1;
  }
  if (!present_) {
    throw Error(fmt::format("{} has no header and no column {}. Give a number from 1 to {}.", file_,
                            quote(wanted), size()));
  }
  throw Error(
      fmt::format("{} has no column {}. Line {} names {}. If that is not the header, pass {} with "
                  "the number of lines above it.",
                  file_, quote(wanted), line_, list_names(names_), skip_flag_));
}

void Header::check_width(const Row& row) const {
  const std::size_t width = row.cells.size();
  const auto surplus = row.cells.begin() + static_cast<std::ptrdiff_t>(std::min(width, size()));
  if (width >= least_width_ && std::all_of(surplus, row.cells.end(), is_missing)) return;
  if (separator_ == ',' && size() == 1 && width == 2 &&
      to_number(row.cells[0] + ',' + row.cells[1], ',')) {
    throw Error(
        fmt::format("{}, line {} has 2 cells, but line {} has 1. If this is one number, pass "
                    "--decimal-comma; if line {} is a title, pass {} {}.",
                    file_, row.line, line_, line_, skip_flag_, line_));
  }
  throw Error(
      fmt::format("{}, line {} has {} cell(s), but line {} has {}. Mend the row, or see {} (for a "
                  "title above the table), --separator and --decimal-comma.",
                  file_, row.line, width, line_, size(), skip_flag_));
}

}  // namespace estimate
