#pragma once

#include <vector>

#include "../linear/dense.hpp"
#include "../linear/triangular.hpp"

namespace sdkde::detail {

struct Component {
  double weight = 0;
  VectorXd mean;
  MatrixXd covariance;

  /// For when the fields hold running sums.
  Component& operator+=(const Component& other) {
    weight += other.weight;
    mean += other.mean;
    covariance += other.covariance;
    return *this;
  }
};

/// Its weights sum to 1.
using GaussianMixture = std::vector<Component>;

/// Averages a mixture with its mirror image about 0 on one axis.
inline void mirror(GaussianMixture& mixture, Index axis) {
  for (std::size_t k = 0, size = mixture.size(); k < size; ++k) {
    mixture[k].weight /= 2;
    Component image = mixture[k];
    image.mean[axis] *= -1;
    image.covariance.row(axis) *= -1;
    image.covariance.col(axis) *= -1;
    mixture.push_back(std::move(image));
  }
}

/// A component made ready for evaluation: log(weight × density) = log_peak − |(x − mean) W|² / 2.
struct Prepared {
  double log_peak = 0;
  VectorXd mean;
  MatrixXd whitener;  ///< W
  MatrixXd factor;    ///< L, where the covariance is L Lᵀ and W = L⁻ᵀ
  MatrixXd precision;

  /// False if the covariance is not positive definite. It reuses its storage.
  bool prepare(const Component& component) {
    const Index d = component.mean.size();
    mean = component.mean;
    factor = component.covariance;
    if (!(component.weight > 0) || factorise(factor, 1e-15)) return false;
    log_peak = std::log(component.weight) - static_cast<double>(d) * log_two_pi / 2;
    whitener.setIdentity(d, d);
    for (Index j = 0; j < d; ++j) log_peak -= std::log(factor(j, j));
    if (d >= 48) {
      Rows rows = whitener;
      TriangularMap{factor.diagonal(), factor, false, true}.apply(rows);
      precision = product(whitener, whitener.transpose());
      return true;
    }
    precision.setZero(d, d);
    for (Index j = 0; j < d; ++j) {
      auto column = whitener.col(j).head(j + 1);
      for (Index k = 0; k < j; ++k)
        column.head(k + 1) -= factor(j, k) * whitener.col(k).head(k + 1);
      column /= factor(j, j);
      for (Index k = 0; k <= j; ++k) precision.col(k).head(j + 1) += column[k] * column;
    }
    return true;
  }
};

inline bool prepare(const GaussianMixture& mixture, std::vector<Prepared>& prepared) {
  prepared.resize(mixture.size());
  for (std::size_t k = 0; k < mixture.size(); ++k) {
    if (!prepared[k].prepare(mixture[k])) return false;
  }
  return true;
}

/// The harmonic mean of the covariances. It follows the shape of the modes, where the mixture's own
/// covariance follows the gaps between them.
inline MatrixXd harmonic_covariance(const GaussianMixture& mixture,
                                    const std::vector<Prepared>& prepared) {
  Component inverse{1, mixture[0].mean, mixture[0].weight * prepared[0].precision};
  for (std::size_t k = 1; k < mixture.size(); ++k)
    inverse.covariance += mixture[k].weight * prepared[k].precision;
  Prepared result;
  if (!result.prepare(inverse)) return mixture[0].covariance;
  return std::move(result.precision);
}

}  // namespace sdkde::detail
