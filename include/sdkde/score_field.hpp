#pragma once

#include <optional>
#include <utility>

#include "bandwidth/rules.hpp"
#include "detail/fit/setting.hpp"

namespace sdkde {

/// What `fit_score` gives: a fitted score as a function of points alone.
class ScoreField {
 public:
  /// The model, always asked at this bandwidth.
  ScoreField(FittedScore model, Bandwidth bandwidth, Diagnostics diagnostics)
      : model_(std::move(model)),
        bandwidth_(std::move(bandwidth)),
        diagnostics_(std::move(diagnostics)) {}

  /// ŝ at each point, a row each.
  template <PointSet X>
  Eigen::MatrixXd operator()(const X& points) const {
    return model_.score(detail::to_matrix(points), bandwidth_);
  }

  /// ∇·ŝ at each point, if the model offers it.
  std::optional<Eigen::VectorXd> divergence(const Eigen::MatrixXd& points) const {
    return model_.divergence(points, bandwidth_);
  }

  /// Each fallback that the fit took, and each choice that it made.
  const Diagnostics& diagnostics() const { return diagnostics_; }

 private:
  FittedScore model_;
  Bandwidth bandwidth_;
  Diagnostics diagnostics_;
};

/// Fits a score for its own sake, in the data's own coordinates. The selector matters only to
/// scores that depend on a bandwidth.
template <ScoreEstimator S, BandwidthSelector B = Silverman>
ScoreField fit_score(const Sample& sample, S score, const B& selector = {},
                     const Options& options = {}) {
  Diagnostics diagnostics;
  const SelectionContext context = detail::selection_context<Gaussian, double>(
      sample, std::move(score), options, diagnostics, false);
  Bandwidth bandwidth = selector.select(context.sample(), context);
  FittedScore model = context.score();
  return {std::move(model), std::move(bandwidth), std::move(diagnostics)};
}

}  // namespace sdkde
