#pragma once

#include "../detail/mixture/field.hpp"
#include "../detail/preprocess/preprocessed.hpp"
#include "concept.hpp"

namespace sdkde {

/// The score of a Gaussian mixture, fitted by EM, whose size is chosen from the data. Nothing in
/// the fit is random.
struct MixtureScore {
  /// The fitted score; see `ScoreModel`.
  SDKDE_ON_DEMAND class Model {
   public:
    /// Called by `fit`.
    Model(const detail::Preprocessed& data, const FitContext& context)
        : whitening_(data.whitening), options_(context.options()) {
      const auto path =
          detail::mixture_path(detail::unfolded(data), whitening_, options_.job("mixture"));
      context.note(Diagnostic::Kind::chosen_score, "the score is that of " + path.describe_best());
      field_ = detail::MixtureField<>::score_of(path.best().mixture);
      for (Eigen::MatrixXd& map : field_.maps) whitening_.shape.colour_gradient(map);
    }

    /// ŝ at each point, a row each.
    Eigen::MatrixXd score(const Eigen::MatrixXd& points, const Bandwidth& /*bandwidth*/) const {
      detail::require_queries(points, whitening_.centre.size());
      return field_(whitening_.to_local(points), options_.job("score"));
    }

    /// ∇·ŝ at each point. It is Σ rₖ (|sₖ|² − tr Σₖ⁻¹) − |ŝ|², where component k has the share rₖ
    /// of the point, and its own score sₖ.
    Eigen::VectorXd divergence(const Eigen::MatrixXd& points, const Bandwidth& bandwidth) const {
      using namespace detail;
      VectorXd result = squared_norms(score(points, bandwidth));
      scale(result, -1);
      VectorXd traces(std::ssize(field_.maps));
      for (Index k = 0; k < traces.size(); ++k) {
        MatrixXd slope = transposed(field_.maps[to_size(k)]);
        whitening_.shape.colour_gradient(slope);
        traces[k] = sum(diagonal_of(slope));
      }
      for_each_panel(
          whitening_.to_local(points), traces.size(), options_.job("score"),
          [&](Posterior<>& posterior, Index first, Points run) {
            posterior.evaluate(field_.components, run);
            for (Index k = 0; k < traces.size(); ++k) {
              const VectorXd squares = squared_norms(
                  posterior.mapped(field_.components[to_size(k)], field_.maps[to_size(k)])
                      .rows(run.rows()));
              for (Index i = 0; i < run.rows(); ++i)
                result[first + i] += posterior.share(k)[i] * (squares[i] + traces[k]);
            }
          });
      return result;
    }

   private:
    detail::Whitening whitening_;
    detail::MixtureField<> field_;  // from whitened points to scores in the data's units
    Options options_;
  };

  /// What selectors need to know of it.
  ScoreTraits traits() const { return {.is_equivariant = true, .follows_mixture = false}; }

  /// Fits the mixture. It refuses a sample of over 1,024 columns.
  SDKDE_ON_DEMAND Model<> fit(const Sample& sample, const FitContext& context) const {
    if (sample.dimension() > detail::most_mixture_dimensions) {
      detail::refuse({"`sample` has ", sample.dimension(), " columns and MixtureScore takes ",
                      detail::most_mixture_dimensions,
                      "; project it to fewer, or use EmpiricalScore"});
    }
    return {detail::preprocessed(sample, context), context};
  }
};

}  // namespace sdkde
