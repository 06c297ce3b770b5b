// SD-KDE on a sample that is spread over the ranks of an MPI communicator. Nothing else includes
// this header.
#pragma once

#include "detail/mpi/census.hpp"
#include "detail/mpi/sharded_sum.hpp"
#include "sdkde.hpp"

namespace sdkde::mpi {

/// The constructor, `pdf`, `log_pdf` and the destructor are collective. An error on one rank is
/// thrown on all of them.
template <Kernel K = Gaussian, ScoreEstimator S = AutoScore, std::floating_point T = double>
class SDKDE {
 public:
  /// After this rank's rows come a bandwidth selector, an S and `Options`, the same on every rank.
  template <FitArgument<S>... Args>
  SDKDE(MPI_Comm communicator, const Shard& shard, Args... args)
      : world_(std::make_unique<detail::Communicator>(communicator)) {
    fit(detail::Census(*world_, shard),
        detail::pick<typename detail::Among<Args...>::Selector>(args...), detail::pick<S>(args...),
        detail::pick<Options>(args...));
  }

  /// Over all the ranks.
  Index size() const { return size_; }
  Index dimension() const { return bandwidth_->dimension(); }
  const Bandwidth& bandwidth() const { return *bandwidth_; }
  const Diagnostics& diagnostics() const { return diagnostics_; }

  /// This rank's rows, shifted.
  Eigen::MatrixX<T> shifted_samples() const {
    Eigen::MatrixXd points = centres_->points().topRows(local_size_);
    domain_.to_user(points);
    return points.cast<T>();
  }

  /// At this rank's points, which may be none.
  template <PointSet X>
  Eigen::VectorX<T> log_pdf(const X& points) const {
    return precise_log_pdf(points).template cast<T>();
  }

  template <PointSet X>
  Eigen::VectorX<T> pdf(const X& points) const {
    return detail::exponentials(precise_log_pdf(points)).template cast<T>();
  }

 private:
  /// These scores are kernel sums over the whole sample. Any other is learned from the pilot.
  static constexpr bool is_summed =
      std::same_as<S, EmpiricalScore> || std::same_as<S, IteratedScore>;

  /// A selector's h falls as n^(−1/(d + order)). 0 for one that is taken as it stands.
  template <BandwidthSelector B>
  static int rate_order([[maybe_unused]] const B& selector) {
    if constexpr (std::same_as<B, Scott>) return selector.factor ? 0 : 4;
    if (std::same_as<B, AutoBandwidth> || std::same_as<B, CrossValidation>)
      return std::same_as<S, NoScore> ? 4 : 8;
    if (std::same_as<B, Silverman> || std::same_as<B, SheatherJones>) return 4;
    return std::same_as<B, RateOptimal> ? 8 : 0;
  }

  template <BandwidthSelector B>
  void fit(const detail::Census& census, const B& selector, S score, const Options& options) {
    using namespace detail;
    const bool learns = !std::same_as<B, FixedBandwidth> || (LearnedScore<S> && !is_summed);
    const Sample pilot = census.pilot(!learns ? 2048 : census.dimension() <= 2 ? 1 << 20 : 1 << 15);
    const Index d = pilot.dimension();
    size_ = census.size();
    local_size_ = census.local() ? census.local()->size() : 0;
    const std::conditional_t<is_summed, S, NoScore> summed = summed_part(score);

    std::optional<SelectionContext> context;
    MatrixXd factor;
    world_->together([&] {
      domain_ = Domain::of(pilot, freedom_with<B, S>());
      context.emplace(fit_score_in<K, T>(domain_, pilot, std::move(score), options, diagnostics_));
      Bandwidth chosen = selector.select(context->sample(), *context);
      chosen.require_dimension(d);
      if (const int order = rate_order(selector); order > 0)
        chosen = chosen.scaled(std::pow(census.effective_size() / pilot.effective_size(),
                                        -1.0 / static_cast<double>(d + order)));
      factor = (domain_.is_all_space() ? chosen : context->parts(chosen).bandwidth).factor();
      centres_ = domain_.to_working(census.local().value_or(pilot.points().topRows(1)), Job());
    });
    world_->broadcast(factor.data(), factor.size(), 0);
    bandwidth_ = Bandwidth::from_factor(std::move(factor));

    const double log_share = std::log(census.share());
    if constexpr (is_summed) {
      shift_by_sums(summed, log_share, *context);
    } else if constexpr (!std::same_as<S, NoScore>) {
      world_->together([&] {
        if (local_size_ > 0)
          centres_ = shift(*centres_, context->score().score(centres_->points(), bandwidth()),
                           bandwidth(), {options, "shift"});
      });
    }
    domain_ = domain_.with_axes(pilot.support());
    sum_ =
        sum_over(*centres_, log_share, domain_, bandwidth(), context->kernel(), context->options());
    log_peak_ = context->kernel().log_peak() - bandwidth().log_volume();
  }

  static auto summed_part(const S& score) {
    if constexpr (is_summed) {
      return score;
    } else {
      return NoScore{};
    }
  }

  std::unique_ptr<const detail::ShardedSum> sum_over(const Sample& sources, double log_share,
                                                     const detail::Domain& domain,
                                                     const Bandwidth& width,
                                                     const RadialKernel& kernel,
                                                     const Options& options) const {
    std::optional<detail::Imaged> imaged;
    world_->together([&] {
      imaged = domain.mirrored(domain.folded(sources), width, kernel, *options.tolerance);
    });
    return std::make_unique<detail::ShardedSum>(
        *world_, detail::Holding{imaged->sample, log_share + std::log(imaged->mass)}, width, kernel,
        options);
  }

  void shift_by_sums(const S& score, double log_share, const FitContext& context) {
    using namespace detail;
    double pilot = 1;
    int iterations = 1;
    if constexpr (std::same_as<S, EmpiricalScore>) pilot = score.pilot;
    if constexpr (std::same_as<S, IteratedScore>) iterations = score.iterations;
    Options options = context.options();
    options.tolerance = *options.tolerance * std::min(1.0, pilot);
    const Bandwidth width = bandwidth().scaled(pilot);
    const Sample origins = *centres_;
    for (int i = 0; i < iterations; ++i) {
      const auto sum = sum_over(*centres_, log_share, context.domain(), width,
                                RadialKernel::of<Gaussian>(dimension()), options);
      const bool is_mutual =
          i == 0 && dimension() > max_lattice_dimension && domain_.is_all_space();
      MatrixXd scores =
          (is_mutual ? sum->mutual_shift(local_size_)
                     : sum->at(origins.points().topRows(local_size_), Goal::mean_shift, "score"))
              .rightCols(dimension());
      width.colour_gradient(scores);
      world_->together([&] {
        if (local_size_ > 0)
          centres_ = shift(origins, std::move(scores), bandwidth(), {options, "shift"});
      });
    }
  }

  template <PointSet X>
  Eigen::VectorXd precise_log_pdf(const X& points) const {
    Eigen::MatrixXd working;
    Eigen::VectorXd logs;
    world_->together([&] {
      working = detail::to_matrix(points);
      if (working.rows() == 0) working.resize(0, dimension());
      detail::require_queries(working, dimension());
      detail::Rows rows = working;
      logs.resize(working.rows());
      for (Index i = 0; i < logs.size(); ++i) logs[i] = log_peak_ + domain_.enter(rows, i);
    });
    return logs + sum_->at(working, detail::Goal::log_sum, "density");
  }

  std::unique_ptr<const detail::Communicator> world_;
  Index size_ = 0;
  Index local_size_ = 0;
  Diagnostics diagnostics_;
  detail::Domain domain_;
  std::optional<Bandwidth> bandwidth_;
  std::optional<Sample> centres_;  // in working coordinates; see `Holding` for a rank without rows
  std::unique_ptr<const detail::ShardedSum> sum_;
  double log_peak_ = 0;
};

template <std::move_constructible... Args>
SDKDE(MPI_Comm, const Shard&, Args...) -> SDKDE<Gaussian, typename detail::Among<Args...>::Score>;

template <Kernel K = Gaussian, std::floating_point T = double>
using KDE = SDKDE<K, NoScore, T>;

}  // namespace sdkde::mpi
