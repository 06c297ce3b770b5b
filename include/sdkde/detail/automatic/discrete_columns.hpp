// Fitting the margins and the cell tables of discrete columns.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "../mixed/strata.hpp"
#include "../statistics/subsample.hpp"
#include "../tuning.hpp"

namespace sdkde::detail {

/// The probabilities of the categories, with a little for those that were not seen.
SDKDE_ON_DEMAND Margin<> category_margin(const Sample& column) {
  const Axis axis = column.axis(0);
  const auto count = static_cast<Index>(axis.upper()) + 1;
  VectorXd masses = filled(count, 1 / (real(count) * column.effective_size()));
  for (Index i = 0; i < column.size(); ++i)
    masses[static_cast<Index>(column.column(0)[i])] += column.weight(i);
  scale(masses, 1 / sum(masses));
  VectorXd values(count);
  std::iota(values.data(), values.data() + count, 0.0);
  VectorXd cuts = to_vector({values.data(), count - 1});
  scale(cuts, 1, 0.5);
  return {axis, std::move(values), std::move(masses), std::move(cuts), nullptr};
}

/// The values' own frequencies, blended with a smooth density by leave-one-out likelihood. Codes
/// are runs of about equal weight, in which a common value stands alone.
SDKDE_ON_DEMAND Margin<> integer_margin(const Sample& column,
                                        std::shared_ptr<const Estimate> smooth) {
  const SortedValues sorted(column.column(0), column.weights());
  std::vector<double> values;
  std::vector<double> masses;
  for (Index i = 0; i < sorted.values.size(); ++i) {
    if (values.empty() || values.back() != sorted.values[i]) {
      values.push_back(sorted.values[i]);
      masses.push_back(0);
    }
    masses.back() += sorted.weights[i];
  }

  const double row = 1 / column.effective_size();
  const VectorXd smoothed =
      exponentials(Margin<>(column.axis(0), {}, {}, {}, smooth).log_within_code(values));
  double blend = 0.5;
  for (int step = 0; step < 50; ++step) {
    blend = sum_over(smoothed.size(), [&](Index k) {
      const double mass = masses[to_size(k)];
      const double term = blend * smoothed[k] + 1e-300;
      return mass * term /
             (term + (1 - blend) * std::max(0.0, mass - row) / (1 - std::min(row, 0.5)));
    });
  }

  std::vector<double> cuts;
  double run = 0;
  for (std::size_t k = 0; k + 1 < values.size(); ++k) {
    run += masses[k];
    const bool is_full = std::max(run, masses[k + 1]) * tuning::most_integer_codes >= 1;
    if (!is_full && values.size() > tuning::most_integer_codes) continue;
    cuts.push_back(std::floor(values[k] / 2 + values[k + 1] / 2) + 0.5);
    run = 0;
  }
  scale(masses, 1 - std::clamp(blend, std::min(row, 0.5), 1 - 1e-9));
  return {column.axis(0), to_vector(values), to_vector(masses), to_vector(cuts), std::move(smooth)};
}

/// Merges the cells that are the same in every column that is not smoothed away.
SDKDE_ON_DEMAND void merge_cells(CellTable<>& table) {
  VectorXd keys = filled(table.weights.size(), 0);
  for (const auto& coded : table.columns) {
    for (Index c = 0; c < keys.size() && coded.smoothing < 1; ++c)
      keys[c] = hashed_uniform(static_cast<Index>(0x1p53 * keys[c] + coded.cells[c]));
  }
  const VectorXi order = rising_order(keys);
  std::vector<int> kept;
  for (const int c : RowList(order)) {
    if (kept.empty() || keys[kept.back()] != keys[c]) {
      kept.push_back(c);
    } else {
      table.weights[kept.back()] += table.weights[c];
    }
  }
  table.weights = take(table.weights, kept);
  for (auto& coded : table.columns) coded.cells = take(coded.cells, kept);
}

/// At most about `most` cells, which stand for them all.
SDKDE_ON_DEMAND CellTable<> thinned(CellTable<> table, Index most) {
  const Thinned few =
      thinned(Sample(zeros(table.weights.size(), 1), VectorXd(table.weights)), most);
  table.weights = few.sample.weights();
  for (auto& coded : table.columns) coded.cells = take(coded.cells, few.rows);
  return table;
}

/// Each column's λ by EM on the leave-one-out likelihood, where one row has the weight `row`. A
/// column keeps λ = 1 unless a smaller one gains some nats.
SDKDE_ON_DEMAND void choose_smoothing(CellTable<>& table, double row) {
  const CellTable<> probes = thinned(table, 256);
  const Index count = std::ssize(table.columns);
  VectorXd terms(table.weights.size());
  double gain = 0;
  for (int step = 0; step < 16; ++step) {
    VectorXd next = filled(count, 0);
    gain = 0;
    for (Index p = 0; p < probes.weights.size(); ++p) {
      const auto code = [&](Index j) {
        return static_cast<Index>(probes.columns[to_size(j)].cells[p]);
      };
      fill(terms, 1);
      for (Index j = 0; j < count; ++j) table.columns[to_size(j)].weigh(code(j), terms);
      const Index own = arg_max(terms);
      multiply(terms, table.weights);
      terms[own] = std::max(0.0, terms[own] - row);
      const double total = sum(terms) + 1e-300;
      gain += probes.weights[p] * std::log(total / (1 - row));
      for (Index j = 0; const auto& coded : table.columns) {
        const double matching = sum_over(terms.size(), [&, wanted = real(code(j))](Index c) {
          return coded.cells[c] == wanted ? terms[c] : 0;
        });
        next[j] += probes.weights[p] *
                   (1 - matching / total * (1 - coded.smoothing) / coded.match(code(j)));
        gain += probes.weights[p] * std::log(coded.match(code(j)) / coded.frequencies[code(j)]);
        ++j;
      }
    }
    for (Index j = 0; auto& coded : table.columns)
      coded.smoothing = std::clamp(next[j++], row, 0.999);
  }
  // The frequencies have seen each row too, which is worth a nat for each code that occurs.
  for (const auto& coded : table.columns)
    gain += row * sum_over(coded.frequencies.size(), [&](Index k) {
              return coded.frequencies[k] * (1 - coded.frequencies[k]) > row / 2 ? 0.25 : 0;
            });
  for (auto& coded : table.columns)
    coded.smoothing = gain > 0 && coded.smoothing < 0.9 ? coded.smoothing : 1;
}

/// From a cell for each row. `size` is their effective number.
SDKDE_ON_DEMAND CellTable<> fitted(CellTable<> table, double size, Index most_cells) {
  const bool can_depend = table.columns.size() > 1 && size >= 2 * tuning::least_stratum_rows;
  for (auto& coded : table.columns) coded.smoothing = can_depend ? 0.3 : 1;
  merge_cells(table);
  if (!can_depend) return table;
  CellTable<> few = thinned(table, most_cells);
  choose_smoothing(few, std::max(1 / size, smallest(few.weights)));
  for (std::size_t j = 0; j < table.columns.size(); ++j)
    table.columns[j].smoothing = few.columns[j].smoothing;
  merge_cells(table);
  return thinned(std::move(table), most_cells);
}

}  // namespace sdkde::detail
