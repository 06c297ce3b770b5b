#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "../core/text.hpp"
#include "growth.hpp"
#include "warped_mixture.hpp"

namespace sdkde::detail {

/// Mixtures of growing size fitted to the same cells. Each is scored by AIC, with a larger penalty
/// for the parameters that were found by search.
SDKDE_ON_DEMAND class MixturePath {
 public:
  struct Candidate {
    GaussianMixture mixture;
    double penalised_log_likelihood;
    Index modes;
    bool is_warped;
  };

  /// It stops growing once `work_limit` multiply–adds have been spent, or after `most_misses`
  /// steps in a row without a better fit; 0 stands for as many as a careful search takes.
  MixturePath(Cells cells, double work_limit, const Job& job, int most_misses = 0)
      : cells_(std::move(cells)), d_(cells_.dimension()) {
    Growth<> growth(cells_, job.silent());
    for (int misses = 0;;) {
      const Index size = growth.size();
      candidates_.push_back({growth.fit().mixture,
                             growth.fit().log_likelihood - component_price() * real(size), size,
                             false});
      misses = &best() == &candidates_.back() ? 0 : misses + 1;
      if (misses == (most_misses > 0 ? most_misses : d_ == 1 ? 3 : 2) || growth.work() > work_limit)
        break;
      job.report(std::max(growth.work() / work_limit, real(size) / most_components));
      const Index count = d_ <= 2 ? 1 : (size + 2) / 3;
      if (!(d_ <= 2 ? growth.grow(count, 30, 0.02)
                    : growth.grow(count, 16, 0.01 * parameters_per_component(d_) * real(count))))
        break;
    }
    job.report(1);
  }

  const Candidate& best() const {
    return *std::max_element(candidates_.begin(), candidates_.end(),
                             [](const Candidate& a, const Candidate& b) {
                               return a.penalised_log_likelihood < b.penalised_log_likelihood;
                             });
  }

  std::string describe_best() const {
    return text(
        {best().modes, best().is_warped ? " warped" : "", " normal", best().modes == 1 ? "" : "s"});
  }

  /// In one or two dimensions, adds the first few mixtures with warped components, for as long as
  /// that pays.
  SDKDE_SETUP void add_warped(const Job& job) {
    const Index most = d_ <= 2 ? std::min<Index>(best().modes, 4) : 0;
    double previous = -infinity;
    for (Index modes = 1; modes <= most; ++modes) {
      job.report(real(modes - 1) / real(most));
      const GaussianMixture& start = candidates_[to_size(modes - 1)].mixture;
      WarpedMixture<> warped(cells_, start, false, job.silent());
      const double price = component_price() + tuning::warp_price * (warped.parameter_count() -
                                                                     parameters_per_component(d_));
      const double needed =
          best().penalised_log_likelihood + price - 10;  // any less has no weight in the blend
      if (d_ == 2) {
        WarpedMixture<> swapped(cells_, start, true, job.silent());
        warped.improve(3, needed);
        swapped.improve(3, needed);
        if (swapped.objective() > warped.objective()) warped = std::move(swapped);
      }
      warped.improve(25, needed);
      if (!(warped.objective() > needed)) continue;
      GaussianMixture redrawn = warped.as_gaussians();
      const double value =
          Em<>(cells_, std::ssize(redrawn), job.silent()).log_likelihood(redrawn) - price;
      if (!std::isfinite(value)) continue;
      if (value < std::exchange(previous, value)) break;
      candidates_.push_back({std::move(redrawn), value, modes, true});
    }
  }

  /// The candidates averaged with tempered Akaike weights, as one mixture. That is steadier than
  /// the best alone. Every component costs time at every point, so it stops at 64.
  GaussianMixture blend() const {
    const double temperature =
        std::max(tuning::blend_temperature, parameters_per_component(d_) / 3);
    VectorXd values(std::ssize(candidates_));
    for (Index i = 0; i < values.size(); ++i)
      values[i] = candidates_[to_size(i)].penalised_log_likelihood;
    const VectorXi order = falling_order(values);
    GaussianMixture blend;
    for (const int i : RowList(order)) {
      const GaussianMixture& mixture = candidates_[to_size(i)].mixture;
      const double belief =
          blend.empty() ? 1 : std::exp((values[i] - values[order[0]]) / temperature);
      if (!blend.empty() && !(belief > 0.05 && blend.size() + mixture.size() <= 64)) break;
      for (const auto& [weight, mean, covariance] : mixture)
        blend.push_back({belief * weight, mean, covariance});
    }
    normalise(blend);
    return blend;
  }

 private:
  double component_price() const {
    return parameters_per_component(d_) * (d_ <= 2 ? tuning::component_price : 1);
  }

  Cells cells_;
  Index d_;
  std::vector<Candidate> candidates_;
};

}  // namespace sdkde::detail
