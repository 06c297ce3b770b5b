#include "cell.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <string>

namespace estimate {
namespace {

/// Removes the digits that start `text`, and returns them.
std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  return std::ranges::equal(a, b, {}, lower, lower);
}

bool is_missing(std::string_view cell) {
  static constexpr std::array<std::string_view, 11> marks{
      "", "NA", "N/A", "#N/A", "NaN", "-NaN", "null", "None", "-", "?", "."};
  return std::ranges::any_of(marks, [text = trim(cell)](std::string_view mark) {
    return equal_ignoring_case(text, mark);
  });
}

std::optional<double> to_number(std::string_view cell, char decimal_mark) {
  cell = trim(cell);
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  const char* const end = cell.data() + cell.size();
  double value = 0;
  const auto [stop, error] = fast_float::from_chars_advanced(cell.data(), end, value, options);
  if (error != std::errc() || stop != end || std::isnan(value)) return std::nullopt;
  return value;
}

std::optional<double> to_grouped_number(std::string_view cell, char decimal_mark) {
  cell = trim(cell);
  std::string plain(cell.substr(0, cell.starts_with('-') || cell.starts_with('+') ? 1 : 0));
  cell.remove_prefix(plain.size());
  const std::string_view first = take_digits(cell);
  if (first.empty() || first.size() > 3 || first.front() == '0') return std::nullopt;
  plain += first;

  const std::array<std::string_view, 6> marks{
      decimal_mark == '.' ? "," : ".", " ", "\u00A0", "\u202F", "'", "\u2019"};
  const auto mark =
      std::ranges::find_if(marks, [&](std::string_view text) { return cell.starts_with(text); });
  if (mark == marks.end()) return std::nullopt;
  while (cell.starts_with(*mark)) {
    cell.remove_prefix(mark->size());
    const std::string_view group = take_digits(cell);
    if (group.size() != 3) return std::nullopt;
    plain += group;
  }
  return to_number(plain += cell, decimal_mark);
}

bool is_number(std::string_view cell, char decimal_mark) {
  return to_number(cell, decimal_mark) || to_grouped_number(cell, decimal_mark);
}

bool looks_numeric(std::string_view cell) { return is_number(cell, '.') || is_number(cell, ','); }

bool is_text(std::string_view cell) { return !is_missing(cell) && !looks_numeric(cell); }

}  // namespace estimate
