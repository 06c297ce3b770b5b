#include "table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <string_view>

#include "cell.hpp"
#include "csv_reader.hpp"
#include "error.hpp"
#include "header.hpp"
#include "notation.hpp"
#include "totals.hpp"

namespace estimate {
namespace {

constexpr std::size_t most_columns = 4096;

struct Column {
  explicit Column(std::size_t position, bool weights = false)
      : index(position), is_weight(weights) {}

  bool admits(double x) const {
    return std::isfinite(x) && (is_weight ? x >= 0 : !extent || extent->contains(x));
  }

  Eigen::Map<const Eigen::ArrayXd> through(std::size_t row) const {
    return {values.data(), static_cast<Eigen::Index>(row + 1)};
  }

  std::size_t index;
  bool is_weight;
  std::optional<Extent> extent;
  std::vector<double> values;  ///< NaN where there is no number
  bool has_number = false;
  std::size_t bad_line = 0;  ///< of the first bad cell, or 0
  std::string bad_cell;
  std::optional<double> bad_number;
};

/// A row with a label such as "Total".
struct Summary {
  std::size_t row;
  std::string label;
};

class TableReader {
 public:
  TableReader(const std::filesystem::path& path, const Dialect& dialect)
      : file_(path.string()),
        dialect_(dialect),
        csv_(path, dialect),
        header_(file_, require_row(), csv_.layout().separator, dialect) {
    if (csv_.layout().has_title) {
      note(fmt::format("line {} taken as the header, and the text above it as a title", row_.line));
    }
    if (header_.present())
      require_row();
    else
      note("no header: the first row is data");
    if (!dialect.separator && csv_.layout().separator != ',' && header_.size() > 1) {
      note(fmt::format("cells split at {}", quote({&csv_.layout().separator, 1})));
    }
  }

  bool has_header() const { return header_.present(); }

  Table read(const std::vector<std::string>& names, const std::optional<std::string>& weights,
             const std::vector<ColumnExtent>& extents) {
    choose(names, weights);
    for (const ColumnExtent& extent : extents) confine(extent);
    read_rows();
    if (names.empty()) drop_text_columns();
    for (const Column& column : columns_) require_numbers(column);
    table_.has_header = header_.present();
    mark_complete_rows();
    move_values();
    return std::move(table_);
  }

 private:
  void note(std::string text) { table_.notes.push_back(std::move(text)); }

  const Row& require_row() {
    if (!csv_.next(row_)) throw Error(file_ + " has no rows of data");
    return row_;
  }

  void choose(const std::vector<std::string>& names, const std::optional<std::string>& weights) {
    const std::size_t weight_index = weights ? header_.find(*weights) : header_.size();
    for (const std::string& name : names) columns_.emplace_back(header_.find(name));
    for (std::size_t i = 0; names.empty() && i < header_.size(); ++i) {
      if (header_.is_named(i) && i != weight_index) columns_.emplace_back(i);
    }
    if (columns_.size() > most_columns) {
      throw Error(
          fmt::format("{} has {} columns, and the limit is {}. Put each sample in a row, and "
                      "choose columns with --columns.",
                      file_, columns_.size(), most_columns));
    }
    if (weights) columns_.emplace_back(weight_index, true);
    for (const Column& column : columns_) {
      if (std::ranges::count(columns_, column.index, &Column::index) > 1) {
        throw Error(fmt::format("column {} is chosen twice", quote(header_.name(column.index))));
      }
    }
  }

  void confine(const ColumnExtent& given) {
    const std::size_t index = header_.find(given.column);
    const auto column = std::ranges::find(columns_, index, &Column::index);
    if (column == columns_.end() || column->is_weight) {
      throw Error(fmt::format("{} names column {}, which is not estimated: see --columns",
                              given.extent.periodic ? "--period" : "--bounds",
                              quote(header_.name(index))));
    }
    if (column->extent) {
      throw Error(fmt::format("column {} has more than one --bounds or --period",
                              quote(header_.name(index))));
    }
    column->extent = given.extent;
  }

  void read_rows() {
    std::vector<std::size_t> indices;
    for (const Column& column : columns_) indices.push_back(column.index);
    const std::span head = std::span(csv_.layout().head);
    const auto data = std::ranges::lower_bound(head, row_.line, {}, &Row::line);
    notation_ = Notation(dialect_.decimal_mark, {data, head.end()}, indices);
    do {
      header_.check_width(row_);
      if (const auto label = summary_label(row_); !label.empty() && summaries_.size() < 2) {
        summaries_.push_back({table_.lines.size(), std::string(label)});
      }
      table_.lines.push_back(row_.line);
      for (Column& column : columns_) add_cell(column);
    } while (csv_.next(row_));
    for (const std::string& text : notation_.assumptions(csv_.layout().separator)) note(text);
    if (csv_.empty_rows() > 0) note(fmt::format("{} empty row(s) skipped", csv_.empty_rows()));
  }

  // Text is a fault only in a column that has numbers too, which may show on a later row.
  void add_cell(Column& column) {
    const std::string_view cell = row_.cell(column.index);
    const std::optional<double> number = notation_.read(cell, column.index);
    const bool bad = number ? !column.admits(*number) : !is_missing(cell);
    if (bad && column.bad_line == 0) {
      column.bad_line = row_.line;
      column.bad_cell = cell;
      column.bad_number = number;
    }
    column.has_number = column.has_number || number || looks_numeric(cell);
    if (column.has_number && column.bad_line != 0) reject_bad_cell(column);
    column.values.push_back(number.value_or(std::numeric_limits<double>::quiet_NaN()));
  }

  [[noreturn]] void reject_bad_cell(const Column& column) const {
    throw Error(fmt::format("{}, line {}, column {} ({}): {} {}", file_, column.bad_line,
                            column.index + 1, quote(header_.name(column.index)),
                            quote(column.bad_cell), fault(column)));
  }

  std::string fault(const Column& column) const {
    if (column.bad_number) {
      if (std::isinf(*column.bad_number)) return "is not finite. Correct the cell or empty it.";
      if (!column.extent) return "is negative, and a weight must be 0 or more.";
      return fmt::format("is outside the bounds {} to {}. Correct the cell, or widen --bounds.",
                         column.extent->lower, column.extent->upper);
    }
    if (looks_numeric(column.bad_cell)) return notation_.fault(column.bad_cell);
    if (column.has_number && column.bad_line == table_.lines.front()) {
      return fmt::format(
          "is not a number. If this line is the header, pass {} {}; if it holds units, remove it; "
          "otherwise correct the cell.",
          dialect_.skip_flag, column.bad_line - 1);
    }
    return "is not a number. Correct the cell, empty it, or choose other --columns.";
  }

  void drop_text_columns() {
    std::vector<std::string> unused;
    for (std::size_t i = 0; i < header_.size(); ++i) {
      if (!header_.is_named(i)) unused.push_back(header_.name(i));
    }
    const auto is_unused = [](const Column& c) {
      return !c.has_number && !c.is_weight && !c.extent;
    };
    for (const Column& column : columns_) {
      if (is_unused(column)) unused.push_back(header_.name(column.index));
    }
    std::erase_if(columns_, is_unused);
    if (columns_.empty() || columns_.front().is_weight) {
      throw Error(
          fmt::format("{} has no column of plain numbers to estimate. If cells are not split at a "
                      "comma, semicolon or tab, pass --separator; for a title above the table, {}.",
                      file_, dialect_.skip_flag));
    }
    if (!unused.empty())
      note("not used, having no name or no plain numbers: " + quote_list(unused));
  }

  void require_numbers(const Column& column) const {
    if (column.bad_line != 0) reject_bad_cell(column);
    if (!column.has_number) {
      throw Error(
          fmt::format("{}: column {} has no values", file_, quote(header_.name(column.index))));
    }
  }

  /// The first labelled row if it sums a column, or else the last row if it plainly sums them all.
  std::optional<std::size_t> find_totals() const {
    std::size_t row = 0;
    const auto sums = [&row](const Column& c) { return ends_in_sum(c.through(row)); };
    const auto far_out = [&row](const Column& c) { return ends_far_out(c.through(row)); };
    if (!summaries_.empty()) {
      row = summaries_.front().row;
      if (std::ranges::any_of(columns_, sums)) return row;
    }
    row = table_.lines.size() - 1;
    if (std::ranges::any_of(columns_, far_out) && std::ranges::all_of(columns_, sums)) return row;
    return std::nullopt;
  }

  void mark_complete_rows() {
    std::vector<std::size_t>& lines = table_.lines;
    std::vector<bool>& complete = table_.complete;
    complete.assign(lines.size(), true);
    for (const Column& column : columns_) {
      for (std::size_t i = 0; i < lines.size(); ++i) {
        if (std::isnan(column.values[i])) complete[i] = false;
      }
    }
    if (const auto missing = std::count(complete.begin(), complete.end(), false); missing > 0) {
      const auto first = std::find(complete.begin(), complete.end(), false) - complete.begin();
      note(fmt::format("{} row(s) left out for missing values, the first on line {}", missing,
                       lines.begin()[first]));
    }
    if (const auto totals = find_totals(); totals && complete[*totals]) {
      complete[*totals] = false;
      note(fmt::format("line {} left out: it is the total of the rows above", lines[*totals]));
    }
    for (const auto& [row, label] : summaries_) {
      if (!complete[row]) continue;
      note(fmt::format("line {} ({}) taken as data: remove it if it sums up other rows", lines[row],
                       quote(label)));
    }
    std::size_t kept = 0;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (complete[i]) lines[kept++] = lines[i];
    }
    lines.resize(kept);
  }

  void move_values() {
    const Eigen::Index rows = std::ssize(table_.lines);
    if (rows == 0) throw Error(file_ + ": every row has a missing value. Choose fewer --columns.");
    const bool weighted = columns_.back().is_weight;
    table_.values.resize(rows, std::ssize(columns_) - (weighted ? 1 : 0));
    table_.weights.resize(weighted ? rows : 0);
    for (Column& column : columns_) {
      double* out = column.is_weight ? table_.weights.data()
                                     : table_.values.col(std::ssize(table_.names)).data();
      const std::vector<double> values = std::move(column.values);
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (table_.complete[i]) *out++ = values[i];
      }
      if (column.is_weight) continue;
      table_.names.push_back(header_.name(column.index));
      table_.extents.push_back(column.extent.value_or(Extent{}));
    }
  }

  std::string file_;
  Dialect dialect_;
  CsvReader csv_;
  Row row_;
  Header header_;
  Notation notation_;
  std::vector<Column> columns_;     ///< the weights come last
  std::vector<Summary> summaries_;  ///< the first two, of which one may be the totals
  Table table_;
};

}  // namespace

Table read_sample(const std::filesystem::path& path, const Dialect& dialect,
                  const std::vector<std::string>& columns,
                  const std::optional<std::string>& weights,
                  const std::vector<ColumnExtent>& extents) {
  return TableReader(path, dialect).read(columns, weights, extents);
}

Table read_points(const std::filesystem::path& path, const Dialect& dialect, const Table& sample) {
  TableReader reader(path, dialect);
  const bool by_name = reader.has_header() && sample.has_header;
  Table points = reader.read(by_name ? sample.names : std::vector<std::string>(), std::nullopt, {});
  if (points.values.cols() != sample.values.cols()) {
    throw Error(
        fmt::format("{} has {} column(s) of numbers, but the estimate has {}. Give both files a "
                    "header, so that columns are matched by name.",
                    path.string(), points.values.cols(), sample.values.cols()));
  }
  points.names = sample.names;
  return points;
}

}  // namespace estimate
