#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "../core/rows.hpp"
#include "../tuning.hpp"

namespace sdkde::detail {

/// Weights for several estimates under which their sum is likeliest on held-out rows (Smyth and
/// Wolpert, 1999). An estimate that adds less than its price is left out, so that few remain.
SDKDE_ON_DEMAND class Stack {
 public:
  /// `logs` has a column of log-densities for each estimate. `fixed` is that of a part which is in
  /// the sum whatever the weights, and `counts` total the effective size.
  Stack(Points logs, Values fixed, VectorXd counts)
      : counts_(std::move(counts)),
        units_(to_vector(fixed)),
        fixed_(logs.rows()),
        densities_(copy_of(logs)),
        weights_(filled(logs.cols(), 1 / real(logs.cols()))) {
    for (Index k = 0; k < logs.cols(); ++k) {
      for (Index i = 0; i < logs.rows(); ++i) units_[i] = std::max({units_[i], logs(i, k), -1e300});
    }
    const auto relative = [&](double value, Index i) {
      return value - units_[i] > -200 ? std::exp(value - units_[i]) : 0;
    };
    for (Index i = 0; i < logs.rows(); ++i) fixed_[i] = relative(fixed[i], i) + 1e-90;
    for (Index k = 0; k < logs.cols(); ++k) {
      for (Index i = 0; i < logs.rows(); ++i) densities_(i, k) = relative(logs(i, k), i);
    }
    improve(40);
    while (drop_one()) improve(6);
    improve(20);
  }

  const VectorXd& weights() const { return weights_; }

  /// The sum's log-density at each row.
  VectorXd logs() const {
    VectorXd values = totals();
    for (Index i = 0; i < values.size(); ++i) values[i] = units_[i] + std::log(values[i]);
    return values;
  }

 private:
  VectorXd totals() const {
    VectorXd values = fixed_;
    for (Index k = 0; k < weights_.size(); ++k) {
      if (weights_[k] > 0) add(values, column(densities_, k), weights_[k]);
    }
    return values;
  }

  /// EM multiplies each weight by its mean density ratio. Similar estimates have ratios near 1, so
  /// that step is tiny, and it is stretched.
  void improve(int steps) {
    const double n = sum(counts_);
    for (int step = 0; step < steps; ++step) {
      VectorXd ratios = totals();
      for (Index i = 0; i < ratios.size(); ++i) ratios[i] = counts_[i] / ratios[i];
      VectorXd gains = filled(weights_.size(), 0);
      for (Index k = 0; k < gains.size(); ++k)
        gains[k] = weights_[k] > 0 ? dot(ratios, column(densities_, k)) : 0;
      const double mean = dot(gains, weights_);
      if (!(mean > 0)) return;
      for (Index k = 0; k < gains.size(); ++k) {
        const double ratio = gains[k] / mean;
        const double stretch = step % 2 == 1 || step + 1 == steps ? 0 : tuning::stretch;
        weights_[k] *= ratio * std::exp(std::clamp(stretch * (ratio - 1), -0.7, 0.7));
        if (weights_[k] * n < 0.01 && ratio < 1) weights_[k] = 0;
      }
      scale(weights_, 1 / sum(weights_));
    }
  }

  /// Drops the estimate whose loss costs least, if that is under its price.
  bool drop_one() {
    const VectorXd all = totals();
    const double n = sum(counts_);
    Index cheapest = -1;
    double least = tuning::expert_price;
    for (Index k = 0; k < weights_.size(); ++k) {
      if (weights_[k] == 0 || weights_[k] > 0.999) continue;
      const auto term = [&](Index i) {
        return counts_[i] * std::log(std::max(1 - weights_[k] * densities_(i, k) / all[i], 1e-16));
      };
      if (const double loss = n * std::log1p(-weights_[k]) - sum_over(all.size(), term);
          loss < least) {
        least = loss;
        cheapest = k;
      }
    }
    if (cheapest < 0) return false;
    weights_[cheapest] = 0;
    scale(weights_, 1 / sum(weights_));
    return true;
  }

  VectorXd counts_;
  VectorXd units_;  // the logarithm of each row's unit of density
  VectorXd fixed_;
  MatrixXd densities_;
  VectorXd weights_;
};

}  // namespace sdkde::detail
