#pragma once

#include <string>

#include "proposals.hpp"
#include "warped_mixture.hpp"

namespace sdkde::detail {

/// Mixtures of growing size fitted to one sample, in its frame, and how far each is believed.
class MixturePath {
 public:
  static constexpr Index most_dimensions = 1024;

  static bool can_fit(const Sample& sample) {
    return sample.dimension() <= most_dimensions &&
           sample.effective_size() > static_cast<double>(sample.dimension()) + 2;
  }

  MixturePath(const Sample& sample, const Frame& frame, const Job& job)
      : cells_(Cells::of(sample, frame)), d_(sample.dimension()) {
    // A fraction of what the empirical score would cost, but some tenths of a second at least.
    const double pairs = square(static_cast<double>(sample.size()));
    grow(std::clamp(0.2 * pairs * static_cast<double>(d_), 6e9, 2e11), job.part(0, 0.9));
    if (d_ <= 2) warp(job.part(0.9, 1));
    job.report(1);
  }

  const GaussianMixture& best() const { return leader().mixture; }

  std::string describe_best() const {
    return text(leader().modes, leader().is_warped ? " warped" : "", " normal",
                leader().modes == 1 ? "" : "s");
  }

  /// The candidates averaged by their merit, as one mixture. That is steadier than the best alone.
  /// Every component costs time at every point, so it stops at 64.
  GaussianMixture blend() const {
    const double temperature = std::max(2.5, parameters_each() / 3);
    GaussianMixture blend;
    double total = 0;
    VectorXd merits(std::ssize(candidates_));
    for (Index i = 0; i < merits.size(); ++i) merits[i] = candidates_[to_size(i)].merit;
    for (const int i : ranking(merits)) {
      const Candidate& candidate = candidates_[to_size(i)];
      const double belief =
          blend.empty() ? 1 : std::exp((candidate.merit - leader().merit) / temperature);
      if (!blend.empty() && !(belief > 0.05 && blend.size() + candidate.mixture.size() <= 64))
        break;
      total += belief;
      for (const auto& [weight, mean, covariance] : candidate.mixture)
        blend.push_back({belief * weight, mean, covariance});
    }
    for (Component& component : blend) component.weight /= total;
    return blend;
  }

 private:
  static constexpr std::size_t most_components = 48;

  struct Candidate {
    GaussianMixture mixture;
    /// An estimate of the log-likelihood on held-out data. Akaike's charges 1 for each parameter;
    /// those that a search has placed cost more, and those that a prior has shrunk cost less.
    double merit;
    std::size_t modes;
    bool is_warped;
  };

  const Candidate& leader() const {
    return *std::max_element(candidates_.begin(), candidates_.end(),
                             [](const auto& a, const auto& b) { return a.merit < b.merit; });
  }

  double parameters_each() const { return static_cast<double>((d_ + 1) * (d_ + 2)) / 2; }
  double component_price() const { return parameters_each() * (d_ <= 2 ? 1.65 : 1); }

  bool has_room(std::size_t components) const {
    return components <= most_components &&
           cells_.counts.sum() > static_cast<double>(components * to_size(d_ + 3));
  }

  void grow(double work_limit, const Job& job) {
    Em em(cells_, most_components, job.silent());
    FittedMixture fit{{{1, VectorXd::Zero(d_), MatrixXd::Identity(d_, d_)}}};
    em.improve(fit, 3, 0);
    std::vector<Prepared> prepared;
    for (int misses = 0; candidates_.empty() || std::isfinite(fit.log_likelihood);) {
      const std::size_t size = fit.mixture.size();
      candidates_.push_back({fit.mixture,
                             fit.log_likelihood - component_price() * static_cast<double>(size),
                             size, false});
      misses = &leader() == &candidates_.back() ? 0 : misses + 1;
      if (misses == (d_ == 1 ? 3 : 2) || em.work() > work_limit || !has_room(size + 1) ||
          !prepare(fit.mixture, prepared))
        break;
      job.report(std::max(em.work() / work_limit, static_cast<double>(size) / most_components));
      fit = d_ <= 2 ? add_one(em, fit.mixture, prepared) : add_several(em, fit.mixture, prepared);
    }
  }

  /// A split and a bump race for a few steps, and the winner goes on.
  FittedMixture add_one(Em& em, const GaussianMixture& mixture,
                        const std::vector<Prepared>& prepared) const {
    constexpr double enough = 0.02;
    FittedMixture split{with_splits(mixture, {rank_splits(em, mixture, prepared).data(), 1})};
    FittedMixture bump{with_bump(em, cells_, mixture, prepared)};
    em.improve(split, 7, enough);
    if (bump.mixture.size() > mixture.size()) em.improve(bump, 7, enough);
    FittedMixture& winner = bump.log_likelihood > split.log_likelihood ? bump : split;
    em.improve(winner, 30, enough);
    return std::move(winner);
  }

  FittedMixture add_several(Em& em, const GaussianMixture& mixture,
                            const std::vector<Prepared>& prepared) const {
    std::size_t count = (mixture.size() + 2) / 3;
    while (!has_room(mixture.size() + count)) --count;
    FittedMixture fit{with_splits(mixture, {rank_splits(em, mixture, prepared).data(), count})};
    em.improve(fit, 16, 0.01 * parameters_each() * static_cast<double>(count));
    return fit;
  }

  /// Warps the first few mixtures, for as long as that pays.
  void warp(const Job& job) {
    const std::size_t most = std::min<std::size_t>(leader().modes, 4);
    double previous = -infinity;
    for (std::size_t modes = 1; modes <= most; ++modes) {
      job.report(static_cast<double>(modes - 1) / static_cast<double>(most));
      const GaussianMixture& start = candidates_[modes - 1].mixture;
      WarpedMixture warped(cells_, start, false, job.silent());
      const double price = component_price() + 1.2 * (warped.parameter_count() - parameters_each());
      const double needed = leader().merit + price - 10;
      if (d_ == 2) {
        WarpedMixture swapped(cells_, start, true, job.silent());
        warped.improve(3, needed);
        swapped.improve(3, needed);
        if (swapped.objective() > warped.objective()) warped = std::move(swapped);
      }
      warped.improve(25, needed);
      if (!(warped.objective() > needed)) continue;
      GaussianMixture redrawn = warped.as_gaussians();

      const double merit =
          Em(cells_, std::ssize(redrawn), job.silent()).log_likelihood(redrawn) - price;
      if (!std::isfinite(merit)) continue;
      if (merit < std::exchange(previous, merit)) break;
      candidates_.push_back({std::move(redrawn), merit, modes, true});
    }
  }

  Cells cells_;
  Index d_;
  std::vector<Candidate> candidates_;
};

}  // namespace sdkde::detail
