#pragma once

#include "../detail/score/features.hpp"
#include "../detail/selection/survey.hpp"
#include "matching.hpp"

namespace sdkde {
namespace detail {

struct MatchingFit {
  Frame frame;
  Options options;
  Features features{};
  double ridge = 0;
  MatrixXd coefficients{};  // W, to scores in the user's units

  /// The kernel's norm on the bumps, and next to nothing on the linear part.
  static MatrixXd penalty(const Features& features, double ridge) {
    MatrixXd matrix = 1e-9 * MatrixXd::Identity(features.size(), features.size());
    const Index bumps = features.bumps();
    matrix.topLeftCorner(bumps, bumps) += ridge * (features(features.centres).leftCols(bumps) +
                                                   1e-4 * MatrixXd::Identity(bumps, bumps));
    return matrix;
  }

  /// Sets the width and the ridge. The held-out loss has heavy tails, so a choice pays for half the
  /// scatter of its gain over the linear score, from fold to fold.
  void cross_validate(const Sample& sample, const Job& job) {
    constexpr Index folds = 5;
    constexpr Index widths = 7;
    const MatrixXd z = frame.to_local(sample.points());
    const double widest = 2 * std::sqrt(static_cast<double>(z.cols()));
    Features trial = features;
    features.width = widest;
    ridge = 1e6;
    double least = 0;
    for (Index step = 0; step < widths; ++step) {
      job.report(static_cast<double>(step) / widths);
      trial.width = widest * std::pow(0.55, step);
      std::vector<MatchingLoss> parts;
      for (Index fold = 0; fold < folds; ++fold) {
        const VectorXi rows = all_rows(divide_up(z.rows() - fold, folds)).array() * folds + fold;
        parts.emplace_back(trial, take_rows(z, rows), take_rows(sample.weights(), rows), Job());
      }
      const auto held_out = [&](double strength) {
        const MatrixXd cost = penalty(trial, strength);
        Eigen::Array<double, folds, 1> losses;
        for (Index fold = 0; fold < folds; ++fold) {
          MatchingLoss rest = parts[to_size((fold + 1) % folds)];
          for (Index k = 2; k < folds; ++k) rest.add(parts[to_size((fold + k) % folds)]);
          const auto solution = rest.solve(cost);
          losses[fold] = solution ? parts[to_size(fold)].at(*solution) : infinity;
        }
        return losses;
      };
      const auto linear = held_out(1e6);
      for (const double samples : {100.0, 20.0, 4.0, 0.8, 0.16, 0.03}) {
        const double strength = samples / sample.effective_size();
        const Eigen::Array<double, folds, 1> gains = held_out(strength) - linear;
        const double loss = gains.sum() + 0.5 * std::sqrt((gains - gains.mean()).square().sum() *
                                                          folds / (folds - 1));
        if (!(loss < least)) continue;
        least = loss;
        features.width = trial.width;
        ridge = strength;
      }
    }
  }

  /// Calls visit(first, z, ψ) on runs of the points.
  void sweep(const MatrixXd& points,
             const std::function<void(Index, const MatrixXd&, const MatrixXd&)>& visit) const {
    require_queries(points, frame.centre.size());
    Job(options, "score")
        .for_each_run(points.rows(), Panel::capacity, [&](Index first, Index count) {
          const MatrixXd z = frame.to_local(points.middleRows(first, count));
          visit(first, z, features(z));
        });
  }
};

}  // namespace detail

SDKDE_COMPILED ScoreMatching::Model ScoreMatching::fit(const Sample& sample,
                                                       const FitContext& context) const {
  using namespace detail;
  if (centres < 0 || centres > 4096)
    throw InvalidInput(text("ScoreMatching's `centres` is ", centres, "; pass 1 to 4096, or 0"));
  const Survey survey = Survey::required(sample, context, "ScoreMatching");
  const Sample data = survey.unfolded();
  const Job job(context.options(), "score matching");
  auto fit = std::make_shared<MatchingFit>(MatchingFit{survey.frame, context.options()});
  const Index bumps = centres > 0 ? centres : 32 * std::min<Index>(sample.dimension(), 4);
  fit->features = {
      survey.frame.to_local(thin(data, std::min(bumps, divide_up(data.size(), 3))).points()), 1};
  fit->ridge = 1e6;

  const Sample few = thin(data, 16384);
  if (few.size() >= 10) fit->cross_validate(few, job.part(0, 0.5));
  fit->ridge *= few.effective_size() / data.effective_size();
  const MatchingLoss loss(fit->features, survey.frame.to_local(data.points()), data.weights(),
                          job.part(0.5, 1));
  if (const auto solution = loss.solve(MatchingFit::penalty(fit->features, fit->ridge))) {
    fit->coefficients = solution->transpose();
    survey.frame.shape.colour_gradient(fit->coefficients);
    context.note(Diagnostic::Kind::chosen_score,
                 text("score matching chose ", fit->features.bumps(), " bumps of ",
                      fit->features.width, " times the local spread, and a ridge of ", fit->ridge));
  } else {
    fit->coefficients.setZero(fit->features.size(), sample.dimension());
    context.note(Diagnostic::Kind::chosen_score,
                 "score matching met a singular system, so the score is 0");
  }
  return Model(std::move(fit));
}

SDKDE_COMPILED Eigen::MatrixXd ScoreMatching::Model::score(const Eigen::MatrixXd& points,
                                                           const Bandwidth& /*bandwidth*/) const {
  Eigen::MatrixXd scores(points.rows(), points.cols());
  fit_->sweep(points, [&](Index first, const Eigen::MatrixXd& z, const Eigen::MatrixXd& features) {
    scores.middleRows(first, z.rows()) = detail::product(features, fit_->coefficients);
  });
  return scores;
}

/// With V = W L⁻ᵀ, the divergence is Σⱼ ∇ψⱼ · Vⱼ.
SDKDE_COMPILED Eigen::VectorXd ScoreMatching::Model::divergence(
    const Eigen::MatrixXd& points, const Bandwidth& /*bandwidth*/) const {
  using namespace detail;
  const Features& features = fit_->features;
  MatrixXd v = fit_->coefficients;
  fit_->frame.shape.whiten(v);
  VectorXd result =
      VectorXd::Constant(points.rows(), v.middleRows(features.bumps(), v.cols()).trace());
  fit_->sweep(points, [&](Index first, const MatrixXd& z, const MatrixXd& values) {
    for (Index j = 0; j < features.bumps(); ++j) {
      for (Index k = 0; k < z.cols(); ++k) {
        result.segment(first, z.rows()).array() += v(j, k) / square(features.width) *
                                                   values.col(j).array() *
                                                   (features.centres(j, k) - z.col(k).array());
      }
    }
  });
  return result;
}

}  // namespace sdkde
