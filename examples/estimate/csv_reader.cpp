#include "csv_reader.hpp"

#include "error.hpp"

namespace estimate {

bool CsvReader::next(Row& row) {
  using Status = RowParser::Status;
  Status status = Status::complete;
  std::size_t passed = 0;
  for (auto line = lines_.next(); !line.empty(); line = lines_.next()) {
    status = parser_.add(line, lines_.number(), row);
    if (status == Status::misquoted) break;
    if (status == Status::inside_quotes) continue;
    if (!row.empty()) {
      empty_rows_ += passed;
      return true;
    }
    ++passed;
  }
  if (status == Status::complete) return false;
  throw Error(
      fmt::format("{}, line {}, column {}: a quote is misplaced or never closed. Put the whole "
                  "cell in quotes, and double each quote inside it.",
                  lines_.name(), row.line, row.cells.size() + 1));
}

}  // namespace estimate
