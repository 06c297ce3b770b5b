// How a table writes its numbers, judged from its first rows.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "row_parser.hpp"

namespace estimate {

class Notation {
 public:
  Notation() = default;

  /// Unless the decimal mark is given, it is the one that most cells of these columns need.
  Notation(std::optional<char> given, std::span<const Row> rows,
           std::span<const std::size_t> columns);

  std::optional<double> read(std::string_view cell, std::size_t column);

  /// Why `read` refused a cell that looks like a number, and what to do.
  std::string fault(std::string_view cell) const;

  /// What was assumed of the cells read so far, for the report.
  std::vector<std::string> assumptions(char separator) const;

 private:
  char mark_ = '.';
  bool given_ = false;
  bool shown_ = false;  ///< whether some cell can be read with `mark_` only
  std::vector<bool> has_fractions_;
  std::string doubtful_cell_;  ///< the first like 1.234, which is a number with either mark
  std::string grouped_cell_;   ///< the first with a mark between its thousands
};

}  // namespace estimate
