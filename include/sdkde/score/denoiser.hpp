// Tweedie's formula: the best denoiser is f(x) = x + Σ s(x), where s is the score of the noisy data
// and Σ the noise's covariance. So a denoiser gives a score, and a score a denoiser.
#pragma once

#include "../detail/statistics/spread.hpp"
#include "function.hpp"

namespace sdkde {

/// Gaussian noise: one standard deviation, one for each axis, or a covariance matrix.
class Noise : public detail::Spread {
 public:
  /// From a number, a vector or a matrix.
  template <Point X>
  Noise(const X& level) : Spread(level, "the noise") {}
};

/// The score that a denoiser f implies by Tweedie's formula: Σ⁻¹ (f(x) − x), where Σ is the
/// covariance of the noise that f removes.
class DenoiserScore {
 public:
  /// The denoiser maps noisy points to clean ones.
  template <PointFunction F>
  DenoiserScore(F denoiser, Noise noise)
      : DenoiserScore(detail::to_point_map(std::move(denoiser)), std::move(noise), false) {}

  /// For a network that predicts the standard normal ε in x = clean + L ε, where Σ = L Lᵀ.
  template <PointFunction F>
  static DenoiserScore from_noise_predictor(F predictor, Noise noise) {
    return {detail::to_point_map(std::move(predictor)), std::move(noise), true};
  }

  /// ŝ at each point, a row each.
  Eigen::MatrixXd score(const Eigen::MatrixXd& points, const Bandwidth& /*bandwidth*/) const {
    const Bandwidth noise = noise_.in_dimension(points.cols());
    Eigen::MatrixXd values = function_(points);
    detail::require_answer(values, points, "the denoiser");
    if (!predicts_noise_) {
      detail::scale(values, -1);
      detail::add(values, points);
      noise.whiten(values);
    }
    noise.colour_gradient(values);
    detail::scale(values, -1);
    return values;
  }

 private:
  DenoiserScore(detail::PointMap function, Noise noise, bool predicts_noise)
      : function_(std::move(function)), noise_(std::move(noise)), predicts_noise_(predicts_noise) {}

  detail::PointMap function_;
  Noise noise_;
  bool predicts_noise_;
};

/// The denoiser that a score implies: x + Σ s(x). The score is any function of points, such as the
/// one that `fit_score` gives.
template <PointFunction F>
class Denoiser {
 public:
  /// For the score of data that have this noise in them.
  Denoiser(F score, Noise noise) : score_(std::move(score)), noise_(std::move(noise)) {}

  /// The denoised points, a row each.
  template <PointSet X>
  Eigen::MatrixXd operator()(const X& noisy) const {
    const Eigen::MatrixXd points = detail::to_matrix(noisy);
    const Bandwidth noise = noise_.in_dimension(points.cols());
    Eigen::MatrixXd moves = detail::to_matrix(score_(points));
    detail::require_answer(moves, points, "the score");
    noise.whiten_gradient(moves);
    noise.colour(moves);
    detail::add(moves, points);
    return moves;
  }

  /// The score that it was given.
  const F& score() const { return score_; }
  /// The noise that it removes.
  const Noise& noise() const { return noise_; }

 private:
  F score_;
  Noise noise_;
};

}  // namespace sdkde
