#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include "../detail/mixture/tabulation.hpp"
#include "../detail/risk/risk.hpp"
#include "empirical.hpp"
#include "shift.hpp"

namespace sdkde {

namespace detail {

/// The fit behind `AutoScore`.
class FlowModel {
 public:
  virtual ~FlowModel() = default;
  virtual MatrixXd displacement(Points points, const Bandwidth& bandwidth) const = 0;
  virtual std::optional<Bandwidth> best_bandwidth() const = 0;
};

SDKDE_ON_DEMAND MatrixXd empirical_move(const Sample& sample, const Bandwidth& bandwidth,
                                        const Options& options, Points points) {
  require_queries(points, sample.dimension());
  const SelfTerm self =
      points.data() == sample.points().data() ? SelfTerm::included : SelfTerm::none;
  return half_step(empirical_score(sample, bandwidth, options, points, self), bandwidth,
                   options.job("score").silent());
}

SDKDE_ON_DEMAND class BlendedFlow final : public FlowModel {
 public:
  SDKDE_SETUP BlendedFlow(const Sample& sample, const FitContext& context)
      : sample_(sample), options_(context.options()), data_(preprocessed(sample, context)) {
    const Job job = options_.job("mixture");
    Smoother smoother{.least_gain = 1, .most_gain = 1, .kurtosis = context.kernel().kurtosis()};
    if (const char* reason = obstacle()) {
      context.note(Diagnostic::Kind::chosen_score,
                   text({"the score is the empirical one, because ", reason}));
    } else {
      const MixturePath<> path = mixture_path(unfolded(data_), data_.whitening, job);
      mixture_ = path.blend();
      context.note(Diagnostic::Kind::chosen_score,
                   "the score is that of a blend of mixtures, led by " + path.describe_best());
      for (Index j = 0; j < sample.dimension() && sample.dimension() <= 2; ++j) {
        if (data_.end(j).is_bounded()) mirror(mixture_, j);
      }
      smoother = {tuning::least_gain, tuning::most_gain, tuning::gain_pilot, mixture_,
                  smoother.kurtosis};
    }
    if (sample.dimension() <= 2 && data_.cleaned.is_enough())
      risk_.emplace(data_, std::move(smoother), job.part(1, 1));
  }

  std::optional<Bandwidth> best_bandwidth() const override {
    if (!risk_) return std::nullopt;
    return best_.get([&] {
      return data_.whitening.from_local(risk_->best_factor(
          mixture_.empty() ? identity(sample_.dimension()) : typical_shape(mixture_)));
    });
  }

  SDKDE_SETUP MatrixXd displacement(Points points, const Bandwidth& bandwidth) const override {
    const Index d = sample_.dimension();

    const Job job = options_.job("score");
    const auto field = [&](Points nodes) {
      require_queries(nodes, d);
      return mixture_.empty() ? empirical_move(sample_, bandwidth, options_, nodes)
                              : follow(nodes, bandwidth);
    };
    if (points.cols() != d || !may_interpolate(bandwidth)) return field(points);
    VectorXd spacing = bandwidth.conditional_widths();
    scale(spacing, d == 1 ? 1.0 / 24 : 1.0 / 4);
    if (d == 1 && points.rows() >= Tabulation<1>::least_points)
      return Tabulation<1>(points, data_.whitening.centre, spacing).evaluate(field, job.part(1, 1));
    if (d == 2 && points.rows() >= Tabulation<2>::least_points)
      return Tabulation<2>(points, data_.whitening.centre, spacing).evaluate(field, job.part(1, 1));
    return field(points);
  }

 private:
  /// At a bandwidth that the caller chose, the fallback is the empirical score to the tolerance.
  bool may_interpolate(const Bandwidth& bandwidth) const {
    if (!mixture_.empty()) return true;
    if (!risk_ || *options_.tolerance == 0) return false;
    const MatrixXd own = best_bandwidth()->factor();
    const MatrixXd given = bandwidth.factor();
    return std::equal(own.data(), own.data() + own.size(), given.data(),
                      given.data() + given.size());
  }

  const char* obstacle() const {
    if (!data_.cleaned.is_enough()) return "the sample has too few distinct rows to fit a model to";
    if (!suits_mixture(data_.sample())) return "there are too many columns for a mixture";
    if (data_.cleaned.jittered.has_point_mass()) return "single values hold much of the sample";
    for (Index j = 0; j < sample_.dimension(); ++j) {
      if (sample_.dimension() <= 2 && data_.end(j).length() < infinity)
        return "the sample fills a closed axis";
    }
    return nullptr;
  }

  SDKDE_SETUP MatrixXd follow(Points points, const Bandwidth& bandwidth) const {
    const Bandwidth local = Bandwidth::from_factor(data_.whitening.to_local(bandwidth));
    MatrixXd z = data_.whitening.to_local(points);
    MatrixXd moves = risk_ ? correction(points, z, bandwidth, local) : zeros(z.rows(), z.cols());
    add(z, moves);
    add(moves,
        Flow<>(mixture_, local.factor(), data_.sample().effective_size())(z, options_.job("flow")));
    data_.whitening.shape.colour(moves);
    return moves;
  }

  /// gain · H (ŝ_sample − ŝ_mixture) / 2, both blurred by the pilot, whitened. A positive gain
  /// sharpens what the mixture has missed, and a negative one damps the sample's noise.
  MatrixXd correction(Points points, Points z, const Bandwidth& bandwidth,
                      const Bandwidth& local) const {
    Options rough = options_;
    rough.tolerance = 1e-5;
    MatrixXd excess =
        empirical_score(data_.sample().with_support(data_.ends),
                        bandwidth.scaled(tuning::gain_pilot), rough, points, SelfTerm::none);
    bandwidth.whiten_gradient(excess);

    GaussianMixture blurred = mixture_;
    const MatrixXd blur = local.scaled(tuning::gain_pilot).matrix();
    for (Component& component : blurred) add(component.covariance, blur);
    auto field = MixtureField<>::score_of(blurred);
    field.fade_beyond(data_.sample().effective_size());
    MatrixXd expected = field(z, options_.job("score").part(1, 1));
    local.whiten_gradient(expected);
    add(excess, expected, -1);
    scale(excess, (*risk_)(Matrix2::padded(local.factor())).gain / 2);

    // The theory is linear, so the move is held to about a bandwidth.
    VectorXd limits = squared_norms(excess);
    for (double& limit : Span<double>(limits)) limit = 1 / std::sqrt(1 + limit);
    for (Index j = 0; j < excess.cols(); ++j) multiply(column(excess, j), limits);
    local.colour(excess);
    return excess;
  }

  Sample sample_;
  Options options_;
  Preprocessed data_;
  GaussianMixture mixture_;  // whitened; empty where the score is the empirical one
  std::optional<Risk<>> risk_;
  Lazy<Bandwidth> best_;
};

/// For a sample without a density, which a given bandwidth still smooths.
SDKDE_ON_DEMAND class EmpiricalFlow final : public FlowModel {
 public:
  EmpiricalFlow(Sample sample, Options options)
      : sample_(std::move(sample)), options_(std::move(options)) {}

  std::optional<Bandwidth> best_bandwidth() const override { return std::nullopt; }

  SDKDE_SETUP MatrixXd displacement(Points points, const Bandwidth& bandwidth) const override {
    return empirical_move(sample_, bandwidth, options_, points);
  }

 private:
  Sample sample_;
  Options options_;
};

SDKDE_ON_DEMAND std::shared_ptr<const FlowModel> fit_flow(const Sample& sample,
                                                          const FitContext& context) {
  try {
    return std::make_shared<BlendedFlow<>>(sample, context);
  } catch (const InvalidInput&) {
    context.note(Diagnostic::Kind::chosen_score,
                 "the score is the empirical one, because the sample has no density to model");
    return std::make_shared<EmpiricalFlow<>>(sample, context.options());
  }
}

}  // namespace detail

/// The default score. It blends Gaussian mixtures by how well each should predict new data, and
/// follows the blend's score along the whole flow that undoes the kernel's blur. In one or two
/// dimensions it mixes in as much of the empirical score as lowers the estimated error. Where no
/// mixture suits the sample it is `EmpiricalScore`. `diagnostics()` says what it chose.
struct AutoScore {
  /// The fitted score; see `ScoreModel`.
  struct Model {
    /// The implementation.
    std::shared_ptr<const detail::FlowModel> flow;

    /// Each point's whole move, for an estimate of this bandwidth.
    Eigen::MatrixXd displacement(const Eigen::MatrixXd& points, const Bandwidth& bandwidth) const {
      return flow->displacement(points, bandwidth);
    }
    /// The H with the least estimated squared error. It is offered in one or two dimensions only.
    std::optional<Bandwidth> best_bandwidth() const { return flow->best_bandwidth(); }
  };

  /// What selectors need to know of it.
  ScoreTraits traits() const { return {.is_equivariant = true, .follows_mixture = true}; }

  /// Fits the mixtures to the sample.
  SDKDE_ON_DEMAND Model fit(const Sample& sample, const FitContext& context) const {
    return {detail::fit_flow(sample, context)};
  }
};

}  // namespace sdkde
