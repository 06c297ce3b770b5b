#include "table.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "header.hpp"
#include "notation.hpp"

namespace estimate {
namespace {

constexpr std::size_t most_columns = 4096;

struct Column {
  bool admits(double x) const {
    return std::isfinite(x) && (is_weight ? x >= 0 : extent.contains(x)) &&
           (!extent.integer || x == std::floor(x));
  }

  /// Why it does not admit this number.
  std::string fault(double x) const {
    if (std::isinf(x)) return "is not finite. Correct the cell or empty it.";
    if (is_weight) return "is negative, and a weight must be 0 or more.";
    if (extent.contains(x)) return "is not a whole number. Correct the cell, or drop --integer.";
    return fmt::format("is outside the bounds {} to {}. Correct the cell, or widen --bounds.",
                       extent.lower, extent.upper);
  }

  /// NaN for a label that is not among those of a fit.
  double code_of(std::string_view label) {
    if (const auto known = codes.find(label); known != codes.end()) return known->second;
    if (!extent.labels.empty()) return NAN;
    return codes.emplace(label, static_cast<double>(codes.size())).first->second;
  }

  /// Numbers the labels of the complete rows in sorted order, so that the rows' order has no say.
  void sort_labels() {
    std::vector<bool> used(codes.size());
    for (const double code : values) used[static_cast<std::size_t>(code)] = true;
    std::vector<double> sorted(codes.size());
    for (const auto& [label, code] : codes) {
      if (!used[static_cast<std::size_t>(code)]) continue;
      sorted[static_cast<std::size_t>(code)] = static_cast<double>(extent.labels.size());
      extent.labels.push_back(label);
    }
    for (double& code : values) code = sorted[static_cast<std::size_t>(code)];
  }

  /// Whether the latest value is the sum of those above, but for rounding.
  bool is_at_sum() const {
    return !extent.categorical && std::abs(latest - sum) < 1e-3 * std::abs(sum);
  }

  /// Whether it is so far beyond them that it is hardly their sum by chance.
  bool is_far_out() const { return std::abs(latest) >= 5 * largest; }

  std::size_t index;
  bool is_weight = false;
  Extent extent{};
  std::map<std::string, double, std::less<>> codes{};  ///< of a categorical column's labels
  std::vector<double> values{};                        ///< of the complete rows
  double latest = NAN;                                 ///< NaN if it is missing
  double sum = 0;
  double largest = 0;
};

class TableReader {
 public:
  TableReader(const std::filesystem::path& path, const Dialect& dialect)
      : dialect_(dialect),
        lines_(path),
        layout_(find_layout(lines_, dialect)),
        header_(file_, layout_, dialect, table_.notes) {}

  bool has_header() const { return header_.present(); }

  /// Points take their labels from the `fitted` columns, and may lie outside their bounds.
  Table read(const std::vector<std::string>& names, const std::optional<std::string>& weights,
             const std::vector<ColumnExtent>& extents, std::span<const Extent> fitted = {}) {
    const std::size_t weight_index = weights ? header_.find(*weights) : header_.size();
    for (const std::string& wanted : names) choose(header_.find(wanted));
    if (names.empty()) choose_by_content(weight_index, extents, fitted);
    const Eigen::Index dimension = std::ssize(columns_);
    if (columns_.size() > most_columns) {
      fail(
          "{} has {} columns, and the limit is {}. Put each sample in a row, and choose columns "
          "with --columns.",
          file_, dimension, most_columns);
    }
    for (const ColumnExtent& extent : extents) confine(extent);
    if (fitted.size() == columns_.size()) adopt_labels(fitted);
    if (weights) choose(weight_index).is_weight = true;
    read_rows(judge_notation());
    if (dimension == 0) {
      fail("{} has no column of numbers. See --separator or, for a title above the table, {}.",
           file_, dialect_.skip_flag);
    }
    check_last_row();

    const Eigen::Index rows = std::ssize(table_.lines);
    if (rows == 0) fail("{}: every row has a missing value. Choose fewer --columns.", file_);
    table_.has_header = header_.present();
    table_.values.resize(rows, dimension);
    for (Column& column : columns_) {
      if (column.extent.categorical && column.extent.labels.empty()) column.sort_labels();
      const std::vector<double> values = std::move(column.values);
      const auto numbers = Eigen::VectorXd::Map(values.data(), rows);
      if (column.is_weight) {
        table_.weights = numbers;
      } else {
        table_.values.col(std::ssize(table_.names)) = numbers;
        table_.names.push_back(header_.name(column.index));
        table_.extents.push_back(std::move(column.extent));
      }
    }
    return std::move(table_);
  }

 private:
  void note(std::string_view text, const auto&... values) {
    table_.notes.push_back(fmt::format(fmt::runtime(text), values...));
  }

  std::string name(std::size_t index) const { return quote(header_.name(index)); }

  Column& choose(std::size_t index) {
    if (std::ranges::count(columns_, index, &Column::index) > 0) {
      fail("column {} is chosen twice", name(index));
    }
    return columns_.emplace_back(Column{index});
  }

  /// A column such as 12% is chosen too, so that it stops the run and is not quietly left out.
  void choose_by_content(std::size_t weight_index, std::span<const ColumnExtent> extents,
                         std::span<const Extent> fitted) {
    std::vector<bool> has_labels(header_.size());
    for (const ColumnExtent& given : extents) {
      if (given.extent.categorical) has_labels[header_.find(given.column)] = true;
    }
    if (fitted.size() == header_.size()) {
      for (std::size_t i = 0; i < fitted.size(); ++i) has_labels[i] = fitted[i].categorical;
    }
    std::vector<std::string> unused;
    for (std::size_t i = 0; i < header_.size(); ++i) {
      const auto has_number = [i](const Row& row) {
        return looks_numeric(row.cell(i)) || is_quantity(row.cell(i));
      };
      if (i == weight_index) continue;
      if (has_labels[i] || (header_.is_named(i) && std::ranges::any_of(layout_.head, has_number))) {
        columns_.push_back({i});
      } else {
        unused.push_back(header_.name(i));
        if (header_.is_named(i)) passed_over_.push_back(i);
      }
    }
    if (!unused.empty()) note("not used, having no name or no numbers: {}", quote_list(unused));
  }

  void confine(const ColumnExtent& given) {
    const std::size_t index = header_.find(given.column);
    const auto column = std::ranges::find(columns_, index, &Column::index);
    if (column == columns_.end()) {
      fail("{} names column {}, which is not estimated: see --columns", given.flag, name(index));
    }
    Extent& extent = column->extent;
    const Extent& more = given.extent;
    if (more.has_ends()) {
      if (extent.has_ends()) fail("column {} has more than one --bounds or --period", name(index));
      extent.lower = more.lower;
      extent.upper = more.upper;
      extent.periodic = more.periodic;
    } else {
      if (extent.is_discrete()) {
        fail("column {} has more than one --integer, --categorical or --point-mass", name(index));
      }
      extent.integer = more.integer;
      extent.categorical = more.categorical;
      extent.point_mass = more.point_mass;
    }
    if (extent.categorical && extent.has_ends()) {
      fail("column {} is --categorical, so it has no order and no --bounds or --period",
           name(index));
    }
    if (extent.integer && extent.periodic) {
      fail("column {} cannot have both --integer and --period. Make it --categorical.",
           name(index));
    }
  }

  void adopt_labels(std::span<const Extent> fitted) {
    for (std::size_t j = 0; j < fitted.size(); ++j) {
      Column& column = columns_[j];
      column.extent.categorical = fitted[j].categorical;
      for (const std::string& label : fitted[j].labels) column.code_of(label);
      column.extent.labels = fitted[j].labels;
    }
  }

  Notation judge_notation() {
    std::vector<std::string_view> cells;
    for (const Row& row : layout_.head) {
      for (const Column& column : columns_) {
        if (!column.extent.categorical) cells.push_back(row.cell(column.index));
      }
    }
    const bool plainly_split = header_.size() > 1 && (layout_.separator != ',' || has_header());
    const Notation notation(dialect_, cells, !dialect_.separator && !plainly_split);
    if (dialect_.decimal_mark) return notation;
    // Semicolons are mostly saved where a point separates thousands.
    const auto fits_comma = [](auto cell) { return is_missing(cell) || is_number(cell, ','); };
    const auto has_point = [](auto cell) { return cell.find('.') != cell.npos; };
    if (notation.mark() == ',') {
      note("commas in numbers taken as decimal marks");
    } else if (layout_.separator == ';' && std::ranges::all_of(cells, fits_comma) &&
               std::ranges::any_of(cells, has_point)) {
      note("points taken as decimal marks; if they separate thousands, pass --decimal-comma");
    }
    return notation;
  }

  void read_rows(const Notation& notation) {
    RowParser parser(layout_.separator);
    const Row& row = parser.row();
    std::size_t skipped = 0, tall = 0;
    for (std::string line; lines_.next(line);) {
      if (!parser.add(line, lines_.number()) || !header_.is_above(row)) continue;
      if (row.empty() || !header_.fits(row)) {
        // A "#" with no space after it may also start a value, such as #N/A.
        if (!row.empty() && !line.starts_with('#')) header_.reject_width(row);
        ++skipped;
        continue;
      }
      add_row(row, notation);
      if (row.line != lines_.number() && tall++ == 0) {
        note("lines {} to {} taken as one row, for a cell in quotes", row.line, lines_.number());
      }
    }
    if (parser.inside_quotes()) {
      fail(
          "{}, line {}, column {}: a quote is misplaced or never closed. Put the whole cell in "
          "quotes, and double each quote inside it.",
          file_, row.line, row.cells.size() + 1);
    }
    if (skipped > 0) note("{} empty row(s) or comment(s) skipped", skipped);
    if (gaps_ > 0)
      note("{} row(s) left out for missing values, the first on line {}", gaps_, first_gap_);
  }

  void add_row(const Row& row, const Notation& notation) {
    for (const std::size_t index : passed_over_) {
      if (!looks_numeric(row.cell(index))) continue;
      reject(row, index, "is the column's first number. Choose the columns with --columns.");
    }
    bool complete = true;
    for (Column& column : columns_) {
      if (!std::isnan(column.latest)) column.sum += column.latest;
      column.largest = std::max(column.largest, std::abs(column.latest));
      column.latest = read_cell(row, column, notation);
      complete = complete && !std::isnan(column.latest);
    }
    if (!complete && gaps_++ == 0) first_gap_ = row.line;
    table_.complete.push_back(complete);
    if (!complete) return;
    table_.lines.push_back(row.line);
    for (Column& column : columns_) column.values.push_back(column.latest);

    const std::string& label = *std::ranges::find_if_not(row.cells, &std::string::empty);
    if (dialect_.totals == false || !is_summary_label(label) || ++summaries_ > 2) return;
    if (has_rows_to_sum() && std::ranges::any_of(columns_, &Column::is_at_sum))
      return drop_totals();
    note("line {} ({}) taken as data: remove it if it sums up other rows", row.line, quote(label));
  }

  double read_cell(const Row& row, Column& column, const Notation& notation) {
    const std::string_view cell = row.cell(column.index);
    if (column.extent.categorical) {
      if (is_missing(cell)) return NAN;
      if (const double code = column.code_of(trim(cell)); !std::isnan(code)) return code;
      reject(row, column.index,
             "is not a label of the fit. Correct the cell, empty it, or check the --columns.");
    }
    const double x = notation.read(cell);
    if (std::isnan(x) ? is_missing(cell) : column.admits(x)) return x;
    reject(row, column.index, std::isnan(x) ? text_fault(row, cell, notation) : column.fault(x));
  }

  std::string text_fault(const Row& row, std::string_view cell, const Notation& notation) const {
    if (!table_.complete.empty() || !is_text(cell) || is_quantity(cell))
      return notation.fault(cell);
    return fmt::format(
        "is not a number. If this line is the header, pass {} {}; if it holds "
        "units, remove it; otherwise correct the cell, or choose other --columns.",
        dialect_.skip_flag, row.line - 1);
  }

  [[noreturn]] void reject(const Row& row, std::size_t index, std::string_view fault) const {
    fail("{}, line {}, column {} ({}): {} {}", file_, row.line, index + 1, name(index),
         quote(row.cell(index)), fault);
  }

  bool has_rows_to_sum() const { return table_.complete.size() > 2 && table_.complete.back(); }

  void drop_totals() {
    note("line {} left out: it is the total of the rows above", table_.lines.back());
    table_.complete.back() = false;
    table_.lines.pop_back();
    for (Column& column : columns_) column.values.pop_back();
  }

  /// Without a label, only the user can tell totals from data.
  void check_last_row() {
    if (!has_rows_to_sum() || !std::ranges::all_of(columns_, &Column::is_at_sum)) return;
    if (dialect_.totals == true) drop_totals();
    if (dialect_.totals || std::ranges::none_of(columns_, &Column::is_far_out)) return;
    fail(
        "{}, line {} is the sum of the rows above. Pass --totals to leave it out, or --no-totals "
        "if it is data.",
        file_, table_.lines.back());
  }

  Dialect dialect_;
  LineReader lines_;
  const std::string& file_ = lines_.name;
  Table table_;
  Layout layout_;
  Header header_;
  std::vector<Column> columns_;           ///< the weights come last
  std::vector<std::size_t> passed_over_;  ///< named columns with no number in the first rows
  std::size_t gaps_ = 0;                  ///< rows with a missing value
  std::size_t first_gap_ = 0;
  std::size_t summaries_ = 0;  ///< rows with a label such as "Total"; many are plain data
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
  Table points = reader.read(by_name ? sample.names : std::vector<std::string>(), std::nullopt, {},
                             sample.extents);
  if (points.values.cols() != sample.values.cols()) {
    fail(
        "{} has {} column(s) of numbers, but the estimate has {}. Give both files a "
        "header, so that columns are matched by name.",
        path.string(), points.values.cols(), sample.values.cols());
  }
  points.names = sample.names;
  return points;
}

Table read_points(const std::filesystem::path& path, const Dialect& dialect,
                  const std::vector<std::string>& columns, std::span<const Extent> fitted) {
  return TableReader(path, dialect).read(columns, std::nullopt, {}, fitted);
}

}  // namespace estimate
