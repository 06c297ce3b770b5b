#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "../density.hpp"
#include "../score/fitted.hpp"

namespace sdkde {

namespace detail {

/// A score estimator with its type erased.
struct ScoreFitter {
  ScoreTraits traits;
  bool is_learned;
  std::function<FittedScore(const Sample&, const FitContext&)> fit;
};

/// What a `SelectionContext` knows beyond its `FitContext`.
struct Setting {
  Sample sample;  ///< in y, with the ranges as its support
  Transforms transforms;
  SummedKernel kernel;
  std::shared_ptr<const ScoreFitter> fitter;
  std::shared_ptr<const Lazy<FittedScore>> score = std::make_shared<Lazy<FittedScore>>();

  /// The score in y, fitted to these rows.
  SDKDE_SETUP FittedScore fit_score(const Sample& rows, const FitContext& context) const {
    if (fitter->traits.is_equivariant || is_trivial(transforms)) return fitter->fit(rows, context);
    MatrixXd points = rows.points();
    leave(transforms, points);
    std::vector<Axis> domains = rows.support();
    domains.resize(transforms.size(), Axis::real());
    for (std::size_t j = 0; j < domains.size(); ++j) domains[j] = transforms[j].domain();
    return fitter->fit(rows.moved_to(std::move(points)).with_support(domains), context)
        .behind(transforms, rows);
  }
};

}  // namespace detail

/// What a selector may use besides the sample: the fitted score, and trials of any bandwidth. On a
/// log or logit axis, samples and bandwidths here are in the transformed coordinate.
class SelectionContext : public FitContext {
 public:
  /// The sample that a bandwidth is wanted for.
  const Sample& sample() const { return state_.sample; }

  /// What the score estimator declares of itself.
  const ScoreTraits& score_traits() const { return state_.fitter->traits; }
  /// Whether the score depends on the sample.
  bool is_score_learned() const { return state_.fitter->is_learned; }

  /// The score, which is fitted to the sample when it is first asked for.
  const FittedScore& score() const {
    return state_.score->get([&] { return state_.fit_score(sample(), *this); });
  }

  /// A context whose score is fitted to another sample, such as a training fold.
  SelectionContext trial_on(const Sample& other) const {
    return {for_trials(),
            {detail::folded(other, sample().support()), state_.transforms, state_.kernel,
             state_.fitter}};
  }

  /// The estimate that this bandwidth would give.
  SDKDE_ON_DEMAND Density<RadialKernel> estimate(const Bandwidth& bandwidth) const {
    using namespace detail;
    Transforms identities;
    for (Index j = 0; j < sample().dimension(); ++j) identities.emplace_back(sample().axis(j));
    return Access::make<Density<RadialKernel>>(
        Model{std::move(identities), sample(), {part(bandwidth)}, state_.kernel, options()});
  }

  /// The sample's rows, shifted for this bandwidth.
  SDKDE_ON_DEMAND Part part(const Bandwidth& wanted) const {
    using namespace detail;
    const Bandwidth bandwidth = usable(wanted, sample(), *this);
    const Job job = options().job("shift");
    const Sample centres =
        score_traits().moves
            ? displaced(sample(), score().displacement(nullptr, bandwidth, job), job)
            : sample();
    return {on_support(centres, sample().support(), bandwidth, kernel(), options()), bandwidth};
  }

 private:
  friend detail::Access;

  SelectionContext(const FitContext& context, detail::Setting setting)
      : FitContext(context), state_(std::move(setting)) {}

  detail::Setting state_;
};

/// One part of an estimate, as a selector asks for it.
struct LocalBandwidth {
  /// The part's H.
  Bandwidth bandwidth;
  /// How much each point, a row each, belongs to this part. A point's memberships of all the parts
  /// are scaled to sum to 1, so they must not be negative, and one must be positive.
  std::function<Eigen::VectorXd(const Eigen::MatrixXd&)> membership;
};

/// Chooses the bandwidth for a sample. Its `select(sample, context)` takes a `Sample` and a
/// `SelectionContext`. It returns one `Bandwidth`, or a vector of `LocalBandwidth` to ask for
/// several parts, each of which is an SD-KDE of its own.
///
/// It may also have `int rate_order(const ScoreTraits&)`. A result of r says that h falls as
/// n^(−1/(d+r)), so that a choice made on a subsample can be carried to the whole. At 0, or without
/// the member, the choice is taken as it stands.
template <class B>
concept BandwidthSelector = requires(const B& selector, const Sample& sample,
                                     const SelectionContext& context) {
  requires std::convertible_to<decltype(selector.select(sample, context)), Bandwidth> ||
      std::convertible_to<decltype(selector.select(sample, context)), std::vector<LocalBandwidth>>;
};

}  // namespace sdkde
