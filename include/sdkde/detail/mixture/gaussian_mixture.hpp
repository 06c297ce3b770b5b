#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "../core/triangular.hpp"

namespace sdkde::detail {

struct Component {
  double weight = 0;
  VectorXd mean;
  MatrixXd covariance;
};

/// Its weights sum to 1.
using GaussianMixture = std::vector<Component>;

inline void normalise(GaussianMixture& mixture) {
  double total = 0;
  for (const Component& component : mixture) total += component.weight;
  for (Component& component : mixture) component.weight /= total;
}

/// Averages a mixture with its mirror image about 0 on one axis.
SDKDE_ON_DEMAND void mirror(GaussianMixture& mixture, Index axis) {
  for (std::size_t k = 0, size = mixture.size(); k < size; ++k) {
    mixture[k].weight /= 2;
    Component image = mixture[k];
    image.mean[axis] *= -1;
    for (Index j = 0; j < image.mean.size(); ++j) {
      image.covariance(axis, j) *= -1;
      image.covariance(j, axis) *= -1;
    }
    mixture.push_back(std::move(image));
  }
}

/// A component made ready for evaluation: log(weight × density) = log_peak − |(x − mean) W|² / 2.
struct Factored {
  double log_peak = 0;
  VectorXd mean;
  MatrixXd factor;    ///< L, where the covariance is L Lᵀ
  MatrixXd whitener;  ///< W = L⁻ᵀ, which is upper triangular
  MatrixXd precision;

  /// False if the covariance is not positive definite. It reuses its storage.
  bool set(double weight, Values centre, Points covariance) {
    const Index d = centre.size();
    mean.resize(d);
    for (MatrixXd* matrix : {&factor, &whitener, &precision}) matrix->resize(d, d);
    std::copy_n(centre.data(), d, mean.data());
    copy(covariance, factor);
    if (!(weight > 0) || factorise(factor, 1e-15) < d) return false;
    log_peak = std::log(weight) - real(d) * log_two_pi / 2;
    fill(whitener, 0);
    fill(precision, 0);
    for (Index j = 0; j < d; ++j) {
      log_peak -= std::log(factor(j, j));
      whitener(j, j) = 1;
    }
    if (d >= 24) {
      TriangularMap{diagonal_of(factor), factor, false, true}.apply(whitener);
      precision = product(whitener, transposed(whitener));
      return true;
    }
    for (Index j = 0; j < d; ++j) {
      const Span<double> w(&whitener(0, j), j + 1);
      for (Index k = 0; k < j; ++k) add(w.segment(0, k + 1), column(whitener, k), -factor(j, k));
      scale(w, 1 / factor(j, j));
      add_outer(Rows(precision).middle_rows(0, j + 1), w, 1);
    }
    return true;
  }

  bool set(const Component& component) {
    return set(component.weight, component.mean, component.covariance);
  }
};

using FactoredMixture = std::vector<Factored>;

SDKDE_ON_DEMAND bool factor_all(const GaussianMixture& mixture, FactoredMixture& factored) {
  factored.resize(mixture.size());
  for (std::size_t k = 0; k < mixture.size(); ++k) {
    if (!factored[k].set(mixture[k])) return false;
  }
  return true;
}

/// Less any component that rounding has left singular.
SDKDE_ON_DEMAND FactoredMixture factored(const GaussianMixture& mixture) {
  FactoredMixture result;
  for (const Component& component : mixture) {
    if (!result.emplace_back().set(component)) result.pop_back();
  }
  return result;
}

/// A log-density that a draw falls below with a chance under exp(−rarity), by Laurent and Massart's
/// bound on χ².
inline double log_density_at_reach(const FactoredMixture& components, double rarity) {
  if (components.empty()) return -infinity;
  const double d = real(components[0].mean.size());
  double lowest_peak = infinity;
  for (const Factored& component : components)
    lowest_peak = std::min(lowest_peak, component.log_peak);
  return lowest_peak - (d / 2 + std::sqrt(d * rarity) + rarity);
}

/// The harmonic mean of the covariances. It follows the shape of the modes, where the mixture's own
/// covariance follows the gaps between them.
SDKDE_ON_DEMAND MatrixXd harmonic_covariance(const GaussianMixture& mixture,
                                             const FactoredMixture& factored) {
  const Index d = mixture[0].mean.size();
  MatrixXd precision = zeros(d, d);
  for (std::size_t k = 0; k < factored.size(); ++k)
    add(precision, factored[k].precision, mixture[k].weight);
  Factored inverse;
  return inverse.set(1, mixture[0].mean, precision) ? inverse.precision : mixture[0].covariance;
}

/// The mean of the covariances, each first scaled to the size of `unit`. However long one of them
/// is, its influence is bounded (after Tyler, 1987).
SDKDE_ON_DEMAND MatrixXd common_shape(const GaussianMixture& mixture, const MatrixXd& unit) {
  Factored measure;
  if (!measure.set(1, mixture[0].mean, unit)) return unit;
  MatrixXd shape = zeros(unit.rows(), unit.cols());
  for (const Component& component : mixture)
    add(shape, component.covariance,
        component.weight / dot(measure.precision, component.covariance));
  return shape;
}

/// The factor of the mean of the covariances, in which none counts as more than twice as wide as
/// the result: tails and outliers must not set a kernel's shape, and nor must the tightest mode.
SDKDE_ON_DEMAND MatrixXd typical_shape(const GaussianMixture& mixture) {
  const FactoredMixture components = factored(mixture);
  const Index d = mixture[0].mean.size();
  MatrixXd covariance = harmonic_covariance(mixture, components);
  MatrixXd shape = identity(d);
  Factored typical;
  for (int pass = 0; pass < 4 && typical.set(1, mixture[0].mean, covariance); ++pass) {
    shape = typical.factor;
    fill(covariance, 0);
    double total = 0;
    for (const Component& component : mixture) {
      const double weight =
          component.weight /
          std::max(1.0, dot(typical.precision, component.covariance) / real(4 * d));
      add(covariance, component.covariance, weight);
      total += weight;
    }
    scale(covariance, 1 / total);
  }
  return shape;
}

}  // namespace sdkde::detail
