#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "../../bandwidth.hpp"
#include "../core/small.hpp"
#include "../core/sort.hpp"
#include "../statistics/subsample.hpp"

namespace sdkde::detail {

/// Coordinates z in which the sample's bulk has a spread near 1. They come from the differences
/// between close pairs of rows, so outliers and the gaps between clusters do not count. For normal
/// data the shape is the covariance; above two dimensions it is only its diagonal.
struct Whitening {
  VectorXd centre;
  Bandwidth shape;

  MatrixXd to_local(Points points) const {
    MatrixXd z = copy_of(points);
    translate(z, centre, -1);
    shape.whiten(z);
    return z;
  }

  /// The factor of a bandwidth in z.
  MatrixXd to_local(const Bandwidth& bandwidth) const {
    MatrixXd columns = transposed(bandwidth.factor());
    shape.whiten(columns);
    return transposed(columns);
  }

  /// A bandwidth whose factor is given in z, in the sample's units.
  Bandwidth from_local(Points factor) const {
    MatrixXd columns = transposed(factor);
    shape.colour(columns);
    return Bandwidth::from_factor(transposed(columns));
  }
};

/// The differences between each row and a few others, at evenly spread lags.
SDKDE_ON_DEMAND struct RowPairs {
  MatrixXd differences;
  VectorXd weights;

  RowPairs(const Sample& sample, Index about) {
    const Index n = sample.size();
    const Index lags = std::clamp<Index>(about / n, 1, std::max<Index>(n / 2, 1));
    differences.resize(n * lags, sample.dimension());
    weights.resize(n * lags);
    for (Index pair = 0; pair < n * lags; ++pair) {
      const Index i = pair / lags;
      const Index other = (i + 1 + stratified(pair, n * lags, n * lags * (n - 1)) % (n - 1)) % n;
      for (Index j = 0; j < sample.dimension(); ++j)
        differences(pair, j) = sample.points()(i, j) - sample.points()(other, j);
      weights[pair] = sample.weight(i) * sample.weight(other);
    }
  }

  /// The size below which a tenth of the pairs lie, among those that differ.
  double close_size(VectorXd sizes) const {
    VectorXd counted = weights;
    for (Index i = 0; i < sizes.size(); ++i) {
      sizes[i] = std::min(std::abs(sizes[i]), 1e300);
      counted[i] *= sizes[i] > 0 ? 1 : 0;
    }
    return SortedValues(sizes, counted)
        .quantile(0.1003);  // off a round share, where rounding would pick the pair
  }

  VectorXd lengths(Points z) const {
    VectorXd sizes = squared_norms(z);
    for (double& size : Span<double>(sizes)) size = std::sqrt(size);
    return sizes;
  }

  /// In 2-D, takes the shape of the closer pairs. A tenth of a unit normal's pairs lie within
  /// 0.649.
  void reshape(Whitening& whitening) const {
    MatrixXd z = differences;
    whitening.shape.whiten(z);
    const VectorXd sizes = lengths(z);
    const double window = 2.5 * close_size(sizes);
    Matrix2 scatter = Matrix2::zero();
    for (Index i = 0; i < z.rows(); ++i) {
      const Vector2 step = Vector2{z(i, 0), z(i, 1)} / window;
      if (sizes[i] <= window) scatter = scatter + Matrix2::outer(step, step * weights[i]);
    }
    MatrixXd factor = scatter.corner(2);
    if (factorise(factor, 1e-14) < 2) return;
    const Bandwidth form = Bandwidth::from_factor(std::move(factor));
    form.whiten(z);
    whitening.shape = whitening.from_local(form.scaled(close_size(lengths(z)) / 0.649).factor());
  }
};

/// Every column must take two values or more. A tenth of a unit normal's pairs lie within 0.1777.
SDKDE_ON_DEMAND Whitening whitening_of(const Sample& sample) {
  const Sample few = thin(sample, 1024);
  const Index d = few.dimension();
  const RowPairs<> pairs(few, d == 2 ? 4096 : d == 1 ? 2048 : 512);
  VectorXd centre(d);
  VectorXd scales(d);
  for (Index j = 0; j < d; ++j) {
    const double range = sample.upper()[j] - sample.lower()[j];
    const double close = pairs.close_size(to_vector(column(pairs.differences, j)));
    centre[j] = median(to_vector(few.column(j)));
    scales[j] = close > 0 ? close / 0.1777 : range;
    if (!(range / scales[j] < 1e140))
      refuse({"column ", j,
              " of `sample` spans more than 1e140 times its usual spread; drop its extreme values"},
             {.column = j});
  }
  Whitening whitening{std::move(centre), Bandwidth::diagonal(std::move(scales))};
  for (int pass = 0; d == 2 && pairs.weights.size() > 100 && pass < 2; ++pass)
    pairs.reshape(whitening);
  return whitening;
}

}  // namespace sdkde::detail
