// Where a file's table starts and what splits its cells, judged from its first lines.
#pragma once

#include <vector>

#include "dialect.hpp"
#include "line_reader.hpp"
#include "row_parser.hpp"

namespace estimate {

struct Layout {
  char separator;
  bool has_title = false;
  Row comment;            ///< the last one above the table, without its "#"
  std::vector<Row> head;  ///< the table's first rows that are not empty; at least one
};

/// Takes from `lines` only what lies above the table.
Layout find_layout(LineReader& lines, const Dialect& dialect);

}  // namespace estimate
