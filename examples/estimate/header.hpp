// The columns of a table, as the user refers to them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "layout.hpp"

namespace estimate {

class Header {
 public:
  /// Takes the row of names, if there is one, out of the layout's head.
  Header(std::string file, Layout& layout, const Dialect& dialect, std::vector<std::string>& notes);

  bool present() const { return present_; }
  std::size_t size() const { return names_.size(); }

  /// Whether the row lies below the title and the names.
  bool is_above(const Row& row) const { return row.line >= line_ + (present_ ? 1 : 0); }

  /// False for a column under an empty name, such as the row numbers of R and pandas.
  bool is_named(std::size_t column) const { return !present_ || !names_[column].empty(); }

  /// The name in the file, or else "column_N".
  std::string name(std::size_t column) const;

  /// The column with this name, in any letter case, or else this number counted from 1.
  std::size_t find(std::string_view wanted) const;

  /// Whether the row has a cell for each named column and no value beyond the last column.
  bool fits(const Row& row) const;
  [[noreturn]] void reject_width(const Row& row) const;

 private:
  std::string file_;
  std::string_view skip_flag_;
  std::size_t line_;
  bool present_;
  std::vector<std::string> names_;
  std::size_t least_width_;
};

}  // namespace estimate
