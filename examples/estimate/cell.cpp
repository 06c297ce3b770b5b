#include "cell.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <regex>
#include <string>

namespace estimate {
namespace {

bool is_one_of(const auto& words, std::string_view text) {
  return std::ranges::any_of(words, [text](auto word) { return equal_ignoring_case(text, word); });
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
  return is_one_of(marks, trim(cell));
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
  constexpr std::string_view digits = "0123456789";
  cell = trim(cell);
  const std::size_t sign = cell.starts_with('-') || cell.starts_with('+') ? 1 : 0;
  const std::size_t at = cell.find_first_not_of(digits, sign);
  if (at == sign || at > sign + 3 || cell[sign] == '0') return std::nullopt;
  const std::array<std::string_view, 6> marks{
      decimal_mark == '.' ? "," : ".", " ", "\u00A0", "\u202F", "'", "\u2019"};
  for (const std::string_view mark : marks) {
    if (!cell.substr(at).starts_with(mark)) continue;
    std::string plain(cell);
    for (std::size_t i = at; plain.compare(i, mark.size(), mark) == 0; i += 3) {
      plain.erase(i, mark.size());
      if (std::min(plain.find_first_not_of(digits, i), plain.size()) != i + 3) return std::nullopt;
    }
    return to_number(plain, decimal_mark);
  }
  return std::nullopt;
}

bool is_number(std::string_view cell, char decimal_mark) {
  return to_number(cell, decimal_mark) || to_grouped_number(cell, decimal_mark);
}

bool looks_numeric(std::string_view cell) { return is_number(cell, '.') || is_number(cell, ','); }

bool is_text(std::string_view cell) { return !is_missing(cell) && !looks_numeric(cell); }

bool is_summary_label(std::string_view cell) {
  static constexpr std::array<std::string_view, 8> labels{
      "total", "totals", "grand total", "subtotal", "sum", "mean", "average", "median"};
  return !cell.empty() && cell.front() >= 'A' && is_one_of(labels, cell.substr(0, cell.find(':')));
}

bool is_quantity(std::string_view cell) {
  static const std::regex pattern(
      "(?:[-+(<>=~ ]|[A-Z]{0,2}\\$|[A-Z]{3} |€|£|¥|₹|−|≤|≥|\u00A0)*"
      "(\\.?[0-9](?:[-+0-9.,' eE]*[0-9])?)"
      "(?:[%$) ]|€|£|¥|₹|‰|°[A-Z]?|\u00A0|\u202F)*"
      "(?: (?:[A-Za-z/]|µ){1,4}|[kcmn]?[gms]|[kKM]B?|GB|[dD][-+][0-9]+)?");
  constexpr std::size_t longest = 40;  // std::regex recurses on each character
  std::match_results<std::string_view::iterator> match;
  return cell.size() <= longest && std::regex_match(cell.begin(), cell.end(), match, pattern) &&
         looks_numeric(match.str(1));
}

}  // namespace estimate
