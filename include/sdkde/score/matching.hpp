#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "../detail/preprocess/preprocessed.hpp"
#include "concept.hpp"
#include "features.hpp"

namespace sdkde {

/// A score that is linear in x and in Gaussian bumps about some of the samples. It minimises
/// Hyvärinen's loss in closed form, in time linear in n. The bumps' width and the ridge are chosen
/// by cross-validation of the same loss.
struct ScoreMatching {
  /// How many bumps. 0 takes 32 for each dimension, up to 128.
  int centres = 0;

  /// The fitted score; see `ScoreModel`.
  SDKDE_ON_DEMAND class Model {
   public:
    /// Called by `fit`.
    Model(const detail::Preprocessed& data, Index bumps, const FitContext& context)
        : whitening_(data.whitening), options_(context.options()) {
      using namespace detail;
      const Sample rows = unfolded(data);
      const Job job = options_.job("score matching");
      features_.centres =
          whitening_.to_local(thin(rows, std::min(bumps, divide_up(rows.size(), 3))).points());
      const Sample few = thin(rows, 16384);
      // With fewer rows than columns in each fold, no choice could be told from another.
      if (few.size() >= std::max<Index>(10, few.dimension())) cross_validate(few, job.part(0, 0.5));
      ridge_ *= few.effective_size() / rows.effective_size();

      const MatchingLoss<> loss(features_, whitening_.to_local(rows.points()), rows.weights(),
                                job.part(0.5, 1));
      const MatrixXd solution = loss.solve(features_.penalty(ridge_));
      coefficients_ =
          solution.size() > 0 ? transposed(solution) : zeros(features_.size(), rows.dimension());
      whitening_.shape.colour_gradient(coefficients_);
      context.note(
          Diagnostic::Kind::chosen_score,
          solution.size() == 0
              ? "score matching met a singular system, so the score is 0"
              : text({"score matching chose ", features_.bumps(), " bumps of ", features_.width,
                      " times the local spread, and a ridge of ", ridge_}));
    }

    /// ŝ at each point, a row each.
    Eigen::MatrixXd score(const Eigen::MatrixXd& points, const Bandwidth& /*bandwidth*/) const {
      Eigen::MatrixXd scores(points.rows(), points.cols());
      sweep(points, [&](Index first, Points z, Points features) {
        detail::copy(detail::product(features, coefficients_),
                     Rows(scores).middle_rows(first, z.rows()));
      });
      return scores;
    }

    /// ∇·ŝ at each point. It is Σⱼ ∇ψⱼ · Vⱼ, for the features ψ and the coefficients V = W L⁻ᵀ.
    Eigen::VectorXd divergence(const Eigen::MatrixXd& points,
                               const Bandwidth& /*bandwidth*/) const {
      using namespace detail;
      MatrixXd v = coefficients_;
      whitening_.shape.whiten(v);
      VectorXd result = filled(
          points.rows(), sum(diagonal_of(Points(v).middle_rows(features_.bumps(), v.cols()))));
      sweep(points, [&](Index first, Points z, Points values) {
        for (Index j = 0; j < features_.bumps(); ++j) {
          for (Index k = 0; k < z.cols(); ++k) {
            const double factor = v(j, k) / square(features_.width);
            for (Index i = 0; i < z.rows(); ++i)
              result[first + i] += factor * values(i, j) * (features_.centres(j, k) - z(i, k));
          }
        }
      });
      return result;
    }

   private:
    static constexpr Index folds = 5;
    static constexpr double linear_ridge = 1e6;  // under which the bumps count for nothing

    /// Sets the width and the ridge. The held-out loss has heavy tails, so a choice pays for half
    /// the scatter of its gain over the linear score, from fold to fold.
    void cross_validate(const Sample& sample, const Job& job) {
      using namespace detail;
      constexpr Index widths = 7;
      const MatrixXd z = whitening_.to_local(sample.points());
      Features<> trial = features_;
      features_.width = 2 * std::sqrt(real(z.cols()));
      trial.width = features_.width;
      double least = 0;
      for (Index step = 0; step < widths; ++step, trial.width *= 0.55) {
        job.report(real(step) / widths);
        std::vector<MatchingLoss<>> parts;
        for (Index fold = 0; fold < folds; ++fold) {
          VectorXi rows(divide_up(z.rows() - fold, folds));
          for (Index i = 0; i < rows.size(); ++i) rows[i] = static_cast<int>(i * folds + fold);
          parts.emplace_back(trial, take_rows(z, rows), take(sample.weights(), rows), Job());
        }
        const Small<folds> linear = held_out(parts, trial.penalty(linear_ridge));
        for (const double rows : {100.0, 20.0, 4.0, 0.8, 0.16, 0.03}) {
          const Small<folds> gains =
              held_out(parts, trial.penalty(rows / sample.effective_size())) - linear;
          const double total = sum({gains.values, folds});
          const double loss = total + 0.5 * (gains - Small<folds>::all(total / folds)).norm() *
                                          std::sqrt(folds / (folds - 1.0));
          if (!(loss < least)) continue;
          least = loss;
          features_.width = trial.width;
          ridge_ = rows / sample.effective_size();
        }
      }
    }

    static detail::Small<folds> held_out(const std::vector<detail::MatchingLoss<>>& parts,
                                         const Eigen::MatrixXd& penalty) {
      detail::Small<folds> losses;
      for (std::size_t fold = 0; fold < parts.size(); ++fold) {
        detail::MatchingLoss<> rest = parts[(fold + 1) % parts.size()];
        for (std::size_t k = 2; k < parts.size(); ++k)
          rest.include(parts[(fold + k) % parts.size()]);
        losses.values[fold] = parts[fold].at(rest.solve(penalty));
      }
      return losses;
    }

    /// Calls visit(first, z, ψ) on runs of the points.
    void sweep(Points points, detail::FunctionRef<void(Index, Points, Points)> visit) const {
      detail::require_queries(points, whitening_.centre.size());
      options_.job("score").for_each_run(
          points.rows(), detail::Panel::capacity, [&](Index first, Index count) {
            const Eigen::MatrixXd z = whitening_.to_local(points.middle_rows(first, count));
            visit(first, z, features_(z));
          });
    }

    detail::Whitening whitening_;
    Options options_;
    detail::Features<> features_;
    double ridge_ = linear_ridge;
    Eigen::MatrixXd coefficients_;  // W, to scores in the data's units
  };

  /// What selectors need to know of it.
  ScoreTraits traits() const { return {.is_equivariant = true}; }

  /// Chooses the width and the ridge, and solves for the coefficients.
  SDKDE_ON_DEMAND Model<> fit(const Sample& sample, const FitContext& context) const {
    if (centres < 0 || centres > 4096)
      detail::refuse({"ScoreMatching's `centres` is ", centres, "; pass 1 to 4096, or 0"});
    return {detail::preprocessed(sample, context),
            centres > 0 ? centres : 32 * std::min<Index>(sample.dimension(), 4), context};
  }
};

}  // namespace sdkde
