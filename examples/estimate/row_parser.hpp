// Lines of CSV as rows of text, by libcsv.
#pragma once

#include <csv.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace estimate {

struct Row {
  std::size_t line = 0;  ///< where it starts, from 1
  std::vector<std::string> cells;

  bool empty() const;

  /// Empty beyond the end of a short row.
  std::string_view cell(std::size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
};

/// libcsv does not count lines, so it is given them one at a time.
class RowParser {
 public:
  enum class Status { complete, inside_quotes, misquoted };

  explicit RowParser(char separator);
  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;
  ~RowParser() { csv_free(&parser_); }

  /// Starts `row` with this line, or continues it if the last line ended inside quotes.
  /// A misquoted row is left with the cells before the fault.
  Status add(std::string_view line, std::size_t number, Row& row);

 private:
  void start(unsigned char separator);

  csv_parser parser_{};
  Status status_ = Status::complete;
};

}  // namespace estimate
