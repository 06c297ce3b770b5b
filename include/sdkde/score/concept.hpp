#pragma once

#include <concepts>
#include <optional>

#include "../context.hpp"

namespace sdkde {

/// What a score estimator may declare of itself through a member `traits()`. Selectors go by these
/// and never by its type, so a score of one's own can be treated as the built-in ones are.
struct ScoreTraits {
  /// False if ŝ is 0. Then h falls as n^(−1/(d+4)), and otherwise as n^(−1/(d+8)).
  bool moves = true;
  /// Fitting it costs nothing, and its values are kernel sums over the sample, whose cost is
  /// quadratic in many dimensions. It is fitted to all the rows, with `Options::engine`, even where
  /// the bandwidth was chosen on a subsample.
  bool is_kernel_sum = false;
  /// It depends on nothing but the sample, so it can be fitted in transformed coordinates. Any
  /// other score is given the data's own units, and its values are converted.
  bool is_equivariant = false;
  /// It is essentially a Gaussian mixture's score. `AutoBandwidth` then shifts each local part
  /// along the score of its own component, and otherwise leaves those parts unshifted.
  bool follows_mixture = false;

  /// To first order, the shift multiplies the sample's Fourier transform at the frequency ω by 1 +
  /// gain · u · exp(−pilot² u), where u = ωᵀHω / 2.
  struct Response {
    double gain;       ///< 1 for a shift of H ŝ / 2, and 0 for none
    double pilot = 1;  ///< the width of the score's own kernel, in bandwidths
  };
  /// If it is known, the squared error of any bandwidth can be estimated without trying it.
  std::optional<Response> response{};

  /// The r for which the best h falls as n^(−1/(d+r)).
  int rate_order() const { return moves ? 8 : 4; }
};

/// Gives ŝ ≈ ∇ log p at points, a row each, for an estimate of bandwidth H.
template <class M>
concept GivesScore = requires(const M& model, const Eigen::MatrixXd& points,
                              const Bandwidth& bandwidth) {
  { model.score(points, bandwidth) } -> PointSet;
};

/// Gives each point's whole move, in place of H ŝ / 2.
template <class M>
concept GivesDisplacement = requires(const M& model, const Eigen::MatrixXd& points,
                                     const Bandwidth& bandwidth) {
  { model.displacement(points, bandwidth) } -> PointSet;
};

/// A fitted score. Three members are optional:
///
///     at_sample(H)           ŝ at the sample that it was fitted to, where that is faster
///     divergence(points, H)  ∇·ŝ at each point
///     best_bandwidth()       a std::optional<Bandwidth>, if it can foresee its own error
template <class M>
concept ScoreModel = std::move_constructible<M> &&(GivesScore<M> || GivesDisplacement<M>);

/// Learns a `ScoreModel` from the sample, through `fit(sample, context)`.
template <class S>
concept LearnedScore = requires(const S& estimator, const Sample& sample,
                                const FitContext& context) {
  { estimator.fit(sample, context) } -> ScoreModel;
};

/// What an estimate takes as its score: a `LearnedScore`, or a `ScoreModel` that needs no fitting.
/// Either may have `ScoreTraits traits()`.
template <class S>
concept ScoreEstimator = LearnedScore<S> || ScoreModel<S>;

/// The estimator's `traits()`, or the defaults if it has no such member.
template <ScoreEstimator S>
ScoreTraits traits_of(const S& estimator) {
  if constexpr (requires { estimator.traits(); }) {
    return estimator.traits();
  } else {
    return {};
  }
}

}  // namespace sdkde
