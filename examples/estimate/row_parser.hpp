// Lines as rows of text, by libcsv.
#pragma once

#include <csv.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace estimate {

struct Row {
  std::size_t line = 0;  ///< where it starts, from 1
  std::vector<std::string> cells;
  bool starts_with_quote = false;

  bool empty() const { return std::ranges::all_of(cells, &std::string::empty); }

  /// Empty beyond the end of a short row.
  std::string_view cell(std::size_t i) const {
    return i < cells.size() ? cells[i] : std::string_view();
  }
};

/// libcsv does not count lines, so it is given them one at a time.
class RowParser {
 public:
  explicit RowParser(char separator) : aligned_(separator == ' ') {
    csv_init(&parser_, 0);
    csv_set_blk_size(&parser_, std::size_t{1} << 20);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
  }
  RowParser(const RowParser&) = delete;
  ~RowParser() { csv_free(&parser_); }

  /// Starts a row, or continues one that is inside quotes. True if the row is then whole.
  /// A comment gives a row with no cells.
  bool add(std::string& line, std::size_t number) {
    if (aligned_) {
      std::ranges::replace(line, '\t', ' ');
      // R's write.table writes a quote as \".
      for (std::size_t i = 0; (i = line.find("\\\"", i)) != line.npos;) line[i] = '"';
    }
    // A cell that runs on to another line must close properly, or it would swallow rows.
    if (inside_quotes_) return csv_error(&parser_) == CSV_SUCCESS && parse(line, true);
    row_.line = number;
    row_.starts_with_quote = line.starts_with('"');
    const bool is_comment = line[0] == '#' && (line[1] == ' ' || line[1] == '\n');
    if (parse(is_comment ? "\n" : std::string_view(line))) return true;
    if (std::ranges::count(line, '"') % 2 == 1) return false;
    // Quotes that pair up but close no cell, as in `"big" disk`, are text.
    csv_fini(&parser_, nullptr, nullptr, nullptr);
    return parse(line, false, '\0');
  }

  const Row& row() const { return row_; }
  bool inside_quotes() const { return inside_quotes_; }

 private:
  bool parse(std::string_view line, bool continues = false, unsigned char quote = '"') {
    // The last row's strings are written over, which saves allocating them.
    const auto on_cell = [](void* text, std::size_t size, void* data) {
      RowParser& self = *static_cast<RowParser*>(data);
      if (!text && self.aligned_) return;
      if (self.count_ == self.row_.cells.size()) self.row_.cells.emplace_back();
      std::string& cell = self.row_.cells[self.count_++];
      cell.clear();
      if (text) cell.append(static_cast<char*>(text), size);
    };
    const auto on_row = [](int, void* data) {
      static_cast<RowParser*>(data)->inside_quotes_ = false;
    };
    if (!continues) count_ = 0;
    inside_quotes_ = true;
    csv_set_opts(&parser_, CSV_REPALL_NL | CSV_EMPTY_IS_NULL | (continues ? CSV_STRICT : 0));
    csv_set_quote(&parser_, quote);
    csv_parse(&parser_, line.data(), line.size(), on_cell, on_row, this);
    row_.cells.resize(count_);
    return !inside_quotes_;
  }

  csv_parser parser_{};
  bool aligned_;  ///< whether a run of spaces is one separator
  Row row_;
  std::size_t count_ = 0;  ///< of the row's cells
  bool inside_quotes_ = false;
};

}  // namespace estimate
