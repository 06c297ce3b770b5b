// What the flags say of how a table is written.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace estimate {

/// What is left unset follows from the file.
struct Dialect {
  std::optional<char> separator;  ///< a space stands for any run of spaces and tabs
  std::optional<char> decimal_mark;
  std::optional<bool> header;
  std::optional<bool> totals;  ///< whether a row that sums those above it is left out
  bool row_names = false;
  std::optional<std::size_t> skip;        ///< lines above the table
  std::string_view skip_flag = "--skip";  ///< what sets `skip`, for messages
};

}  // namespace estimate
