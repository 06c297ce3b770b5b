// Dividing the rows by their discrete columns, until the other columns no longer depend on those.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "../core/dense.hpp"
#include "../core/sort.hpp"
#include "../tuning.hpp"

namespace sdkde::detail {

/// A regression tree (Breiman, Friedman, Olshen and Stone, 1984) whose splits are on codes, and
/// whose responses are all the numeric columns, their squares, and the continuous ones' products.
SDKDE_ON_DEMAND class Stratification {
 public:
  struct Column {
    VectorXi codes;  ///< empty for a continuous column
    Index code_count = 0;
    bool is_ordered = true;
    bool has_point_mass = false;
    VectorXd numbers{};  ///< empty for categories; NaN at a point mass
  };

  struct Leaf {
    VectorXi rows;
    /// The columns that are continuous here: no row has their point mass, if they have one.
    std::vector<bool> is_continuous;
  };

  /// `counts` are the rows' weights, and total the effective size.
  Stratification(const std::vector<Column>& columns, Values counts)
      : columns_(columns), counts_(counts) {}

  /// The split with the most evidence comes first.
  std::vector<Leaf> leaves(VectorXi rows) const {
    std::vector<Leaf> leaves{{std::move(rows), {}}};
    for (const Column& column : columns_)
      leaves[0].is_continuous.push_back(column.codes.size() == 0);
    std::vector<Split> splits{best_split(leaves[0])};
    while (std::ssize(leaves) < tuning::most_strata) {
      const auto best =
          std::max_element(splits.begin(), splits.end(),
                           [](const Split& a, const Split& b) { return a.evidence < b.evidence; });
      if (best->evidence <= 0) break;
      const auto k = to_size(best - splits.begin());
      Leaf other = divide(leaves[k], *best);
      *best = best_split(leaves[k]);
      if (other.rows.size() == 0) continue;
      splits.push_back(best_split(other));
      leaves.push_back(std::move(other));
    }
    return leaves;
  }

 private:
  struct Split {
    double evidence = 0;
    std::size_t column = 0;
    std::vector<bool> stays{};  // for each code
  };

  /// Leaves one side in the leaf, and returns the other.
  Leaf divide(Leaf& leaf, const Split& split) const {
    const Column& column = columns_[split.column];
    VectorXi keys = leaf.rows;
    for (int& key : Span<int>(keys)) key = split.stays[to_size(column.codes[key])] ? 0 : 1;
    SortedRows sides = sort_by_key(keys, 2);
    for (int& place : Span<int>(sides.rows)) place = leaf.rows[place];
    Leaf other{to_rows(sides.of(1)), leaf.is_continuous};
    leaf.rows = to_rows(sides.of(0));
    leaf.is_continuous[split.column] = column.has_point_mass;
    return other;
  }

  Split best_split(const Leaf& leaf) const {
    VectorXi rows = some_rows(leaf.rows.size(), 8192);
    for (int& place : Span<int>(rows)) place = leaf.rows[place];
    std::vector<std::size_t> sources;
    const MatrixXd values = responses(leaf, rows, sources);
    Split best;
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      if (leaf.is_continuous[j]) continue;
      MatrixXd sums =
          zeros(values.rows() + 1, columns_[j].code_count);  // and last, each code's count
      for (Index i = 0; i < rows.size(); ++i) {
        const Span<double> own = column(sums, columns_[j].codes[rows[i]]);
        add(own.segment(0, values.rows()), column(values, i), counts_[rows[i]]);
        own[values.rows()] += counts_[rows[i]];
      }
      for (Index t = 0; t < values.rows(); ++t) {
        for (Index code = 0; sources[to_size(t)] == j && code < sums.cols(); ++code)
          sums(t, code) = 0;
      }
      Split split = split_on(j, sums);
      // The other values of a column with a point mass join the continuous ones as soon as they
      // can.
      if (columns_[j].has_point_mass && sums(values.rows(), 1) >= 8 * tuning::least_stratum_rows)
        split = {sums(values.rows(), 1), j, {false, true}};
      if (split.evidence > best.evidence) best = std::move(split);
    }
    return best;
  }

  /// A column for each row: the responses, with mean 0 and variance 1.
  /// `sources` gets the column that each comes from, if that is one column.
  MatrixXd responses(const Leaf& leaf, RowList rows, std::vector<std::size_t>& sources) const {
    const VectorXd weights = take(counts_, rows);
    std::vector<double> values;
    std::vector<std::size_t> factors;  // where the continuous columns start among the values
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      if (columns_[j].numbers.size() == 0) continue;
      const bool is_indicator = columns_[j].has_point_mass && !leaf.is_continuous[j];
      VectorXd x = take(columns_[j].numbers, rows);
      for (double& value : Span<double>(x))
        value = !is_indicator ? value : std::isnan(value) ? 0 : 1;
      for (int power = 1; power <= (is_indicator ? 1 : 2) && standardise(x, weights); ++power) {
        if (power == 1 && leaf.is_continuous[j] &&
            std::ssize(factors) < tuning::most_multiplied_columns)
          factors.push_back(values.size());
        for (double& value : Span<double>(x)) {
          values.push_back(value);
          value = square(std::min(std::abs(value), 3.0));
        }
        sources.push_back(j);
      }
    }
    for (std::size_t a = 0; a < factors.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        VectorXd x = to_vector({&values[factors[a]], rows.size()});
        multiply(x, {&values[factors[b]], rows.size()});
        for (double& value : Span<double>(x)) value = std::clamp(value, -9.0, 9.0);
        if (!standardise(x, weights)) continue;
        for (const double value : Values(x)) values.push_back(value);
        sources.push_back(columns_.size());
      }
    }
    return transposed({values.data(), rows.size(), std::ssize(sources), rows.size()});
  }

  /// False if the values are all the same.
  static bool standardise(VectorXd& x, Values weights) {
    const Range range = range_of(x);
    if (!(range.upper > range.lower)) return false;
    for (double& value : Span<double>(x))
      value = (value - range.lower) / (range.upper - range.lower);
    scale(x, 1, -dot(x, weights) / sum(weights));
    const double variance =
        sum_over(x.size(), [&](Index i) { return weights[i] * square(x[i]); }) / sum(weights);
    scale(x, variance > 1e-200 ? 1 / std::sqrt(variance) : 0);
    return true;
  }

  /// Ordered codes are cut at one place. Categories are first ordered by the response that tells
  /// them apart best, and that search costs a χ² of 1 for each.
  Split split_on(std::size_t j, const MatrixXd& sums) const {
    const Index count = sums.rows() - 1;
    if (count == 0 || columns_[j].has_point_mass) return {};
    VectorXi order = all_rows(sums.cols());
    double price = tuning::split_significance + std::log(real(count));
    if (!columns_[j].is_ordered) {
      VectorXd between = filled(count, 0);
      for (Index code = 0; code < sums.cols(); ++code) {
        if (sums(count, code) == 0) continue;
        for (Index t = 0; t < count; ++t) between[t] += square(sums(t, code)) / sums(count, code);
        ++price;
      }
      VectorXd means = row_of(sums, arg_max(between));
      for (Index code = 0; code < means.size(); ++code) means[code] /= sums(count, code) + 1e-100;
      order = rising_order(means);
    }
    const double total = sum(row_of(sums, count));
    VectorXd below = filled(count + 1, 0);
    Split best{0, j, std::vector<bool>(to_size(order.size()))};
    Index cut = 0;
    for (Index k = 0; k + 1 < order.size(); ++k) {
      add(below, column(sums, order[k]));
      const double size = below[count];
      if (std::min(size, total - size) < tuning::least_stratum_rows) continue;
      const Range extremes = range_of({below.data(), count});
      const double evidence =
          square(std::max(-extremes.lower, extremes.upper)) * total / (size * (total - size)) -
          price;
      if (evidence > best.evidence) cut = k + 1;
      best.evidence = std::max(best.evidence, evidence);
    }
    for (Index k = 0; k < cut; ++k) best.stays[to_size(order[k])] = true;
    return best;
  }

  const std::vector<Column>& columns_;
  Values counts_;
};

}  // namespace sdkde::detail
