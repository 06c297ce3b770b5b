#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "../core/rows.hpp"
#include "../core/small.hpp"
#include "../tuning.hpp"

namespace sdkde::detail {

/// Weights for several estimates under which their sum is likeliest on held-out rows (Smyth and
/// Wolpert, 1999). It starts from the best one, and adds others while each gains more than its
/// price, so that few remain.
SDKDE_ON_DEMAND class Stack {
 public:
  /// `logs` has a column of log-densities for each estimate. `fixed` is that of a part which is in
  /// the sum whatever the weights, and `counts` total the effective size. If `favours_last`, the
  /// last estimate has a head start, and a prior in the form of one more row that it explains best.
  Stack(Points logs, Values fixed, Values counts, double price, bool favours_last)
      : price_(price),
        counts_(logs.rows() + 1),
        units_(to_vector(fixed)),
        densities_(logs.rows() + 1, logs.cols()),
        weights_(filled(logs.cols(), 0)) {
    const Index m = logs.rows();
    std::copy(counts.begin(), counts.end(), counts_.data());
    counts_[m] = favours_last ? tuning::prior_rows : 0;
    for (Index k = 0; k < logs.cols(); ++k) {
      for (Index i = 0; i < m; ++i) units_[i] = std::max({units_[i], logs(i, k), -1e300});
    }
    const auto relative = [&](double value, Index i) {
      return value - units_[i] > -100 ? std::exp(value - units_[i]) : 0;
    };
    VectorXd base(m);
    for (Index i = 0; i < m; ++i) base[i] = relative(fixed[i], i) + 1e-45;
    VectorXd alone(logs.cols());
    for (Index k = 0; k < logs.cols(); ++k) {
      const bool is_favoured = favours_last && k + 1 == logs.cols();
      const double lead = is_favoured ? tuning::head_start / sum(counts) : 0;
      for (Index i = 0; i < m; ++i) densities_(i, k) = base[i] + relative(logs(i, k) + lead, i);
      densities_(m, k) = is_favoured ? std::exp(tuning::prior_nats) : 1;
      alone[k] = sum_over(m,
                          [&](Index i) {
                            return counts[i] * std::max({logs(i, k) + lead, fixed[i], -1e100});
                          }) +
                 counts_[m] * std::log(densities_(m, k));
    }
    weights_[arg_max(alone)] = 1;
    totals_ = to_vector(column(densities_, arg_max(alone)));
    for (Index step = 0; step < logs.cols() && add_one(); ++step) {
    }
    if (favours_last)
      add({totals_.data(), m}, column(densities_, logs.cols() - 1),
          weights_[logs.cols() - 1] * std::expm1(-tuning::head_start / sum(counts)));
  }

  const VectorXd& weights() const { return weights_; }

  /// The sum's log-density at each row.
  VectorXd logs() const {
    VectorXd values = units_;
    for (Index i = 0; i < values.size(); ++i) values[i] += std::log(totals_[i]);
    return values;
  }

 private:
  double log_likelihood() const {
    return sum_over(counts_.size(), [&](Index i) { return counts_[i] * std::log(totals_[i]); });
  }

  /// The log-likelihood's slope and curvature as weight moves from one density to another.
  Vector2 derivatives(Values to, Values from) const {
    Vector2 sums;
    for (Index i = 0; i < to.size(); ++i) {
      const double change = (to[i] - from[i]) / totals_[i];
      sums += Vector2{1, change} * (counts_[i] * change);
    }
    return {sums[0], sums[1] + 1e-300};
  }

  /// Tries the estimate with the most promising Newton step, and keeps it if that pays.
  bool add_one() {
    VectorXd promise = filled(weights_.size(), 0);
    for (Index k = 0; k < promise.size(); ++k) {
      if (weights_[k] > 0) continue;
      const Vector2 rise = derivatives(column(densities_, k), totals_);
      const double step = std::clamp(rise[0] / rise[1], 0.0, 1.0);
      promise[k] = step * (rise[0] - step * rise[1] / 2);
    }
    if (largest(promise) < price_ / 8) return false;
    const VectorXd weights = weights_;
    const VectorXd totals = totals_;
    const double before = log_likelihood();
    balance(arg_max(promise));
    if (log_likelihood() > before + price_) return true;
    weights_ = weights;
    totals_ = totals;
    return false;
  }

  /// Moves weight from the estimate of least slope to that of most, by Newton steps (Böhning,
  /// 1986).
  void balance(Index newcomer) {
    constexpr int most_steps = 40;
    for (int step = 0; step < most_steps; ++step) {
      VectorXd ratios = counts_;
      for (Index i = 0; i < ratios.size(); ++i) ratios[i] /= totals_[i];
      VectorXd gains = filled(weights_.size(), -infinity);
      VectorXd losses = gains;
      for (Index k = 0; k < gains.size(); ++k) {
        if (weights_[k] > 0 || k == newcomer) gains[k] = dot(ratios, column(densities_, k));
        if (weights_[k] > 0) losses[k] = -gains[k];
      }
      const Index to = arg_max(gains);
      const Index from = arg_max(losses);
      const Vector2 rise = derivatives(column(densities_, to), column(densities_, from));
      double move = std::min(rise[0] / rise[1], weights_[from]);
      if (!(move * rise[0] > 0.004)) return;
      // No row's density may fall by more than half, where the parabola would no longer hold.
      for (Index i = 0; i < totals_.size(); ++i) {
        const double fall = densities_(i, from) - densities_(i, to);
        if (2 * move * fall > totals_[i]) move = totals_[i] / (2 * fall);
      }
      weights_[to] += move;
      weights_[from] -= move;
      for (Index i = 0; i < totals_.size(); ++i)
        totals_[i] += move * (densities_(i, to) - densities_(i, from));
    }
  }

  double price_;  // in nats
  VectorXd counts_;
  VectorXd units_;      // the logarithm of each row's unit of density
  VectorXd totals_;     // the sum at each row
  MatrixXd densities_;  // each with the fixed part added
  VectorXd weights_;
};

}  // namespace sdkde::detail
