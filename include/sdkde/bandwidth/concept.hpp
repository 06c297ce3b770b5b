#pragma once

#include "../density.hpp"
#include "../detail/score/shift.hpp"
#include "../score/fitted.hpp"
#include "../score/none.hpp"

namespace sdkde {

/// What a selector may use besides the sample: the fitted score, and trials of any bandwidth.
class SelectionContext : public FitContext {
 public:
  using ScoreFitter = std::function<FittedScore(const Sample&, const FitContext&)>;

  SelectionContext(const FitContext& context, Sample sample, ScoreFitter fit_score)
      : FitContext(context),
        sample_(std::move(sample)),
        fit_score_(std::move(fit_score)),
        score_(fit_score_(sample_, context)) {}

  const Sample& sample() const { return sample_; }
  const FittedScore& score() const { return score_; }

  /// The same kind of score fitted to another sample, such as a training fold.
  SelectionContext trial_on(Sample sample) const {
    return {for_trials(), std::move(sample), fit_score_};
  }

  /// The estimate that this bandwidth would give.
  Density<RadialKernel> estimate(const Bandwidth& bandwidth) const {
    return Density<RadialKernel>(parts(bandwidth));
  }

  /// The same, before any engine is built on it.
  detail::MixtureParts parts(Bandwidth bandwidth) const {
    bandwidth.require_dimension(sample_.dimension());
    decorrelate(bandwidth, domain().hard_part());
    Sample centres = shifted(bandwidth);
    while (!bandwidth.is_diagonal() &&
           decorrelate(bandwidth,
                       domain().crossed_by(centres, bandwidth, kernel(), *options().tolerance))) {
      centres = shifted(bandwidth);
    }
    return {centres, sample_, std::move(bandwidth), kernel(), domain(), options()};
  }

 private:
  Sample shifted(const Bandwidth& bandwidth) const {
    if (score_.target<NoScore>()) return sample_;
    return detail::shift(sample_, score_.at_sample(bandwidth), bandwidth, {options(), "shift"});
  }

  bool decorrelate(Bandwidth& bandwidth, const detail::Domain& mirrors) const {
    if (mirrors.is_all_space()) return false;
    const Eigen::VectorXd reach =
        bandwidth.widths() * kernel().reach_among(sample_.size(), *options().tolerance);
    const bool is_crowded =
        kernel().is_gaussian() && sample_.dimension() > 3 && mirrors.growth(sample_, reach) > 16;
    std::optional<Bandwidth> upright = mirrors.decorrelated(bandwidth, is_crowded);
    if (!upright) return false;
    bandwidth = std::move(*upright);
    note(Diagnostic::Kind::diagonal_bandwidth,
         is_crowded
             ? "kernels cross the ends of many axes, so the bandwidth has no correlation on those"
             : "kernels are mirrored at a bound, so the bandwidth has no correlation on that axis");
    return true;
  }

  Sample sample_;
  ScoreFitter fit_score_;
  FittedScore score_;
};

/// Chooses H for a sample.
template <class B>
concept BandwidthSelector = requires(const B& selector, const Sample& sample,
                                     const SelectionContext& context) {
  { selector.select(sample, context) } -> std::convertible_to<Bandwidth>;
};

}  // namespace sdkde
