#pragma once

#include <vector>

#include "../../sample.hpp"

namespace sdkde::detail {

/// The given rows, with their weights.
inline Sample subsample(const Sample& sample, const VectorXi& rows) {
  MatrixXd points = take_rows(sample.points(), rows);
  if (!sample.weighted()) return points;
  VectorXd weights(rows.size());
  for (Index i = 0; i < rows.size(); ++i) weights[i] = sample.weight(rows[i]);
  if (const double largest = weights.maxCoeff(); largest > 0) weights /= largest;
  return {points, weights};
}

/// A 1-D sample with the rows of each cell of this width merged at their mean, where that leaves
/// far fewer.
inline Sample condense(const Sample& sample, double width) {
  const double cells = (sample.upper()[0] - sample.lower()[0]) / width + 2;
  if (sample.dimension() > 1 || 8 * cells > static_cast<double>(sample.size())) return sample;
  const double lower = sample.lower()[0];
  Eigen::Array2Xd sums = Eigen::Array2Xd::Zero(2, static_cast<Index>(cells));
  for (Index i = 0; i < sample.size(); ++i) {
    const double offset = sample.points()(i) - lower;
    sums.col(static_cast<Index>(offset * (1 / width))) +=
        sample.weight(i) * Eigen::Array2d(1, offset);
  }
  return {(lower + sums.row(1) / sums.row(0).max(1e-300)).transpose(), sums.row(0)};
}

/// At most `most` rows that stand for the sample, none of them weightless. With weights this is
/// systematic resampling, so the heavy rows are all kept.
inline Sample thin(const Sample& sample, Index most) {
  if (!sample.weighted()) {
    return sample.size() <= most ? sample : subsample(sample, some_rows(sample.size(), most));
  }
  const double step = sample.size() <= most ? 0 : 1 / static_cast<double>(most);
  std::vector<int> rows;
  std::vector<double> weights;
  double pending = step / 2;
  for (int i = 0; i < sample.size(); ++i) {
    const double weight = sample.weight(i);
    if (weight < step) pending += weight;
    if (weight == 0 || (weight < step && pending < step)) continue;
    if (weight < step) pending -= step;
    rows.push_back(i);
    weights.push_back(std::max(weight, step));
  }
  return {take_rows(sample.points(), as_rows(rows)), weights};
}

}  // namespace sdkde::detail
