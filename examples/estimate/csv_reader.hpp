// The table in a CSV file, a row at a time.
#pragma once

#include <cstddef>
#include <filesystem>

#include "dialect.hpp"
#include "layout.hpp"
#include "line_reader.hpp"
#include "row_parser.hpp"

namespace estimate {

class CsvReader {
 public:
  /// Opens the file and passes over what lies above the table.
  CsvReader(const std::filesystem::path& path, const Dialect& dialect)
      : lines_(path), layout_(find_layout(lines_, dialect)), parser_(layout_.separator) {}

  /// Reads the next row that is not empty. False at the end of the file.
  bool next(Row& row);

  const Layout& layout() const { return layout_; }

  /// The empty rows passed so far that had another row after them.
  std::size_t empty_rows() const { return empty_rows_; }

 private:
  LineReader lines_;
  Layout layout_;
  RowParser parser_;
  std::size_t empty_rows_ = 0;
};

}  // namespace estimate
