// The columns of a table, as the user refers to them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "dialect.hpp"
#include "row_parser.hpp"

namespace estimate {

class Header {
 public:
  /// `first` is the table's first row, which holds either names or data.
  Header(std::string file, const Row& first, char separator, const Dialect& dialect);

  bool present() const { return present_; }
  std::size_t size() const { return names_.size(); }

  /// False for a column under an empty name, such as the row numbers of R and pandas.
  bool is_named(std::size_t column) const { return !present_ || !names_[column].empty(); }

  /// The name in the file, or else "column_N".
  std::string name(std::size_t column) const;

  /// The column with this name, in any letter case, or else this number counted from 1.
  std::size_t find(std::string_view wanted) const;

  /// Throws unless the row has a cell for each named column and no value beyond the last column.
  void check_width(const Row& row) const;

 private:
  std::string file_;
  std::size_t line_;
  char separator_;
  std::string_view skip_flag_;
  bool present_;
  std::vector<std::string> names_;
  std::size_t least_width_;
};

}  // namespace estimate
