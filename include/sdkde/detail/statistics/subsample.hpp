#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "../../sample.hpp"

namespace sdkde::detail {

/// The sample's support, and its dependence, on other rows that were drawn from it. Two sources of
/// variance add: that of the whole sample, and that of drawing these rows.
inline Sample drawn_from(const Sample& whole, const Sample& rows) {
  const Values weights = whole.unequal_weights();
  const double dependence =
      1 / whole.effective_size() - (whole.weighted() ? dot(weights, weights) : whole.weight(0));
  const Sample bounded = rows.with_support(whole.support());
  return dependence * whole.effective_size() < 1e-9
             ? bounded
             : bounded.with_effective_size(1 / (1 / rows.effective_size() + dependence));
}

/// The given rows, with their weights.
inline Sample subsample(const Sample& sample, RowList rows) {
  MatrixXd points = take_rows(sample.points(), rows);
  if (!sample.weighted()) return drawn_from(sample, std::move(points));
  VectorXd weights = take(sample.unequal_weights(), rows);
  const double top = largest(weights);
  for (double& weight : Span<double>(weights)) weight = top > 0 ? weight / top : 1;
  return drawn_from(sample, {std::move(points), std::move(weights)});
}

/// Some rows of a sample, and where they stand in it.
struct Thinned {
  Sample sample;
  VectorXi rows;
};

/// About `most` rows at most that stand for the sample, none of them weightless. Heavy rows are all
/// kept. The light ones are resampled in strata of equal weight, at a hashed place in each, so that
/// no periodic order of the rows can alias with the choice.
inline Thinned thinned(const Sample& sample, Index most) {
  if (!sample.weighted()) {
    VectorXi rows = some_rows(sample.size(), most);
    return {sample.size() <= most ? sample : subsample(sample, rows), std::move(rows)};
  }
  const double step = sample.size() <= most ? 0 : 1 / real(most);
  std::vector<int> rows;
  std::vector<double> weights;
  double light = 0;  // the light rows' weight so far, in strata
  Index stratum = 0;
  for (int i = 0; i < sample.size(); ++i) {
    const double weight = sample.weight(i);
    if (weight == 0) continue;
    if (weight < step) {
      light += weight / step;
      if (light < real(stratum) + hashed_uniform(stratum)) continue;
      ++stratum;
    }
    rows.push_back(i);
    weights.push_back(std::max(weight, step));
  }
  return {drawn_from(sample, {take_rows(sample.points(), rows), to_vector(weights)}),
          to_rows(rows)};
}

inline Sample thin(const Sample& sample, Index most) {
  return sample.size() <= most && !sample.weighted() ? sample : thinned(sample, most).sample;
}

/// One column, with its weights and its axis.
inline Sample column_of(const Sample& sample, Index j) {
  return sample.moved_to(copy_of(as_column(sample.column(j)))).with_support({sample.axis(j)});
}

}  // namespace sdkde::detail
