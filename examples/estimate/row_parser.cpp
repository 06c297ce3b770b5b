#include "row_parser.hpp"

#include <algorithm>

namespace estimate {

bool Row::empty() const {
  return std::ranges::all_of(cells, [](const std::string& cell) { return cell.empty(); });
}

RowParser::RowParser(char separator) { start(static_cast<unsigned char>(separator)); }

void RowParser::start(unsigned char separator) {
  // Strict, or a stray quote would swallow the rows below it.
  csv_init(&parser_, CSV_STRICT | CSV_REPALL_NL);
  csv_set_blk_size(&parser_, std::size_t{1} << 20);
  csv_set_delim(&parser_, separator);
}

RowParser::Status RowParser::add(std::string_view line, std::size_t number, Row& row) {
  struct State {
    std::vector<std::string>& cells;
    std::size_t count;
    Status status = Status::inside_quotes;
  } state{row.cells, status_ == Status::inside_quotes ? row.cells.size() : 0};
  // The last row's strings are written over, which saves allocating them.
  const auto on_cell = [](void* text, std::size_t size, void* data) {
    auto& [cells, count, status] = *static_cast<State*>(data);
    if (count == cells.size()) cells.emplace_back();
    cells[count++].assign(static_cast<const char*>(text), size);
  };
  const auto on_row = [](int, void* data) { static_cast<State*>(data)->status = Status::complete; };

  if (status_ != Status::inside_quotes) row.line = number;
  if (csv_parse(&parser_, line.data(), line.size(), on_cell, on_row, &state) != line.size()) {
    state.status = Status::misquoted;
    csv_free(&parser_);
    start(csv_get_delim(&parser_));
  }
  row.cells.resize(state.count);
  return status_ = state.status;
}

}  // namespace estimate
