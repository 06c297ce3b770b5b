#pragma once

#include <mutex>

#include "../detail/gmm/flow.hpp"
#include "../detail/gmm/growth.hpp"
#include "../detail/score/tabulate.hpp"
#include "../detail/selection/spectral.hpp"
#include "../detail/selection/survey.hpp"
#include "auto.hpp"
#include "empirical.hpp"

namespace sdkde {
namespace detail {

class AutoFit {
 public:
  AutoFit(const Sample& sample, const FitContext& context)
      : sample_(sample),
        options_(context.options()),
        domain_(context.domain()),
        survey_(Survey::of(sample, context)) {
    if (const char* reason = obstacle()) {
      context.note(Diagnostic::Kind::chosen_score,
                   text("the score is the empirical one, because ", reason));
      return;
    }
    const Job job(options_, "mixture");
    const MixturePath path(survey_->unfolded(), survey_->frame, job);
    mixture_ = path.blend();
    context.note(Diagnostic::Kind::chosen_score,
                 text("the score is that of a blend of mixtures, led by ", path.describe_best()));
    if (sample.dimension() > 2) return;
    for (Index j = 0; j < sample.dimension(); ++j) {
      if (survey_->hard.map(j).axis.is_bounded()) mirror(mixture_, j);
    }
    const Smoother smoother{.least_gain = -5,
                            .most_gain = 1.5,
                            .pilot = pilot,
                            .model = mixture_,
                            .kurtosis = context.kernel().kurtosis()};
    risk_.emplace(*survey_, smoother, job.part(1, 1));
  }

  const std::optional<Survey>& survey() const { return survey_; }

  /// In the survey's frame. Empty where the score is the empirical one.
  const GaussianMixture& mixture() const { return mixture_; }

  /// Of this estimator, in one or two dimensions and where there is a mixture.
  const std::optional<Risk>& risk() const { return risk_; }

  MatrixXd at_sample(const Bandwidth& bandwidth) const {
    const Index d = sample_.dimension();
    if (!survey_ || d > 2 || sample_.size() < Tabulation::least_points(d)) {
      return mixture_.empty() ? empirical().at_sample(bandwidth)
                              : score(sample_.points(), bandwidth);
    }
    const VectorXd spacing = bandwidth.conditional_widths() / (d == 1 ? 24 : 4);
    const auto at_nodes = [&](const MatrixXd& nodes) {
      if (!mixture_.empty()) return score(nodes, bandwidth);
      return EmpiricalScore::Model(condense(sample_, spacing[0]), 1, options_, domain_)
          .score(nodes, bandwidth);
    };
    return Tabulation(sample_, survey_->frame.centre, spacing)
        .evaluate(at_nodes, Job(options_, "score").part(1, 1));
  }

  MatrixXd score(const MatrixXd& points, const Bandwidth& bandwidth) const {
    if (mixture_.empty()) return empirical().score(points, bandwidth);
    require_queries(points, sample_.dimension());
    const Frame& frame = survey_->frame;
    const Bandwidth local = Bandwidth::from_factor(frame.to_local(bandwidth));
    const Flow flow = flow_for(local.factor());
    MatrixXd z = frame.to_local(points);
    MatrixXd moves;
    if (risk_) {
      moves = correction(points, z, bandwidth, local);
      z += moves;
      moves += flow(z, {options_, "flow"});
    } else {
      moves = flow(z, {options_, "flow"});
    }
    moves *= 2;
    local.whiten(moves);
    bandwidth.colour_gradient(moves);
    return moves;
  }

 private:
  /// Of the empirical score that corrects the mixture's, in bandwidths.
  static constexpr double pilot = 1.4;

  const char* obstacle() const {
    if (!survey_) return "the sample has too few distinct rows, or no density, to fit a model to";
    if (survey_->untied.has_atoms) return "single values hold much of the sample";
    if (!MixturePath::can_fit(survey_->sample())) return "there are too many columns for a mixture";
    for (const AxisMap& map : survey_->hard.maps()) {
      if (sample_.dimension() <= 2 && map.hard_lower && map.hard_upper)
        return "the sample fills a closed axis";
    }
    return nullptr;
  }

  /// A selector tries many multiples of one H, so the latest axes are kept.
  Flow flow_for(const MatrixXd& factor) const {
    MatrixXd shape = FlowAxes::shape_of(factor);
    const std::scoped_lock lock(mutex_);
    if (!axes_ || axes_->shape() != shape) axes_.emplace(mixture_, std::move(shape));
    return {*axes_, factor(0, 0), survey_->sample().effective_size()};
  }

  EmpiricalScore::Model empirical() const { return {sample_, 1, options_, domain_}; }

  /// gain · H (ŝ_sample − ŝ_mixture) / 2, both blurred by the pilot, in the frame. A positive gain
  /// sharpens what the mixture has missed, and a negative one damps the sample's noise.
  MatrixXd correction(const MatrixXd& points, const MatrixXd& z, const Bandwidth& bandwidth,
                      const Bandwidth& local) const {
    Options rough = options_;
    rough.tolerance = 1e-5;
    MatrixXd excess = EmpiricalScore::Model(survey_->sample(), pilot, rough, survey_->hard)
                          .score(points, bandwidth);
    bandwidth.whiten_gradient(excess);

    GaussianMixture blurred = mixture_;
    const MatrixXd blur = local.scaled(pilot).matrix();
    for (Component& component : blurred) component.covariance += blur;
    MixtureField field = MixtureField::score_of(blurred);
    field.fade_beyond(survey_->sample().effective_size());
    MatrixXd expected = field(z, Job(options_, "score").part(1, 1));
    local.whiten_gradient(expected);

    excess = (excess - expected) * (*risk_)(padded(local.factor())).gain / 2;
    // The theory is linear, so the move is held to about a bandwidth.
    const ArrayXd limit = (1 + excess.rowwise().squaredNorm().array()).rsqrt();
    for (Index j = 0; j < excess.cols(); ++j) excess.col(j).array() *= limit;
    local.colour(excess);
    return excess;
  }

  Sample sample_;
  Options options_;
  Domain domain_;
  std::optional<Survey> survey_;
  GaussianMixture mixture_;
  std::optional<Risk> risk_;
  mutable std::mutex mutex_;
  mutable std::optional<FlowAxes> axes_;
};

}  // namespace detail

SDKDE_COMPILED AutoScore::Model AutoScore::fit(const Sample& sample,
                                               const FitContext& context) const {
  return Model(std::make_shared<detail::AutoFit>(sample, context));
}

SDKDE_COMPILED Eigen::MatrixXd AutoScore::Model::score(const Eigen::MatrixXd& points,
                                                       const Bandwidth& bandwidth) const {
  return fit_->score(points, bandwidth);
}

SDKDE_COMPILED Eigen::MatrixXd AutoScore::Model::at_sample(const Bandwidth& bandwidth) const {
  return fit_->at_sample(bandwidth);
}

}  // namespace sdkde
