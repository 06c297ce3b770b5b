// How a table writes its numbers, judged from its first rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "cell.hpp"
#include "dialect.hpp"
#include "error.hpp"

namespace estimate {

class Notation {
 public:
  /// Unless the decimal mark is given, it is the one that most of these cells need.
  Notation(const Dialect& dialect, std::span<const std::string_view> cells, bool spaces_may_split)
      : given_(dialect.decimal_mark), spaces_may_split_(spaces_may_split) {
    const auto count = [cells](char mark) {
      return std::ranges::count_if(cells, [mark](auto cell) { return is_number(cell, mark); });
    };
    mark_ = dialect.decimal_mark.value_or(count(',') > count('.') ? ',' : '.');
  }

  char mark() const { return mark_; }

  /// NaN for a cell that is not a number, or is an ambiguous one.
  double read(std::string_view cell) const {
    if (const auto plain = to_number(cell, mark_)) return *plain;
    if (may_be_two(cell) || (!given_ && to_number(cell, other_mark()))) return NAN;
    return to_grouped_number(cell, mark_).value_or(NAN);
  }

  /// Why `read` refused the cell, and what to do.
  std::string fault(std::string_view cell) const {
    if (!looks_numeric(cell)) {
      return is_quantity(cell)
                 ? "has a unit or a symbol. Remove it, or choose other --columns."
                 : "is not a number. Correct the cell, empty it, or choose other --columns.";
    }
    if (may_be_two(cell)) {
      return "may be one number or two. Pass --separator space for two, or another for one.";
    }
    const auto name = [](char mark) { return mark == '.' ? "point" : "comma"; };
    return fmt::format(
        fmt::runtime(is_number(cell, mark_)
                         ? "has a {0}. If it is a decimal mark, pass --decimal-{0}; if it "
                           "separates thousands, --decimal-{1}."
                         : "has a decimal {0}, but the table is read with a {1}. Write all "
                           "numbers one way, or pass --decimal-{0}."),
        name(other_mark()), name(mark_));
  }

 private:
  char other_mark() const { return mark_ == '.' ? ',' : '.'; }
  bool may_be_two(std::string_view cell) const {
    return spaces_may_split_ && trim(cell).find(' ') != cell.npos;
  }

  char mark_;
  bool given_;
  bool spaces_may_split_;
};

}  // namespace estimate
