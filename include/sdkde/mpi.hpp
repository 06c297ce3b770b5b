// SD-KDE on a sample that is spread over the ranks of an MPI communicator. Nothing else includes
// this header.
#pragma once

#include <cmath>
#include <concepts>
#include <memory>
#include <optional>
#include <utility>

#include "detail/mpi/census.hpp"
#include "detail/mpi/engine.hpp"
#include "sdkde.hpp"

namespace sdkde::mpi {

/// SD-KDE on a sample that is spread over the ranks of a communicator. Every rank makes the same
/// choices from one subsample, and puts kernels on its own rows. An engine then adds up the ranks'
/// sums. The constructor, `pdf`, `log_pdf` and the destructor are collective, and an error on one
/// rank is thrown on all of them.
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

  /// The number of rows over all the ranks.
  Index size() const { return size_; }
  /// The number of columns.
  Index dimension() const { return bandwidth_->dimension(); }
  /// H in the data's units. With several parts or a transform, it is a typical one.
  const Bandwidth& bandwidth() const { return *bandwidth_; }
  /// Each fallback that the fit took, and each choice that it made.
  const Diagnostics& diagnostics() const { return diagnostics_; }

  /// This rank's rows, shifted.
  Eigen::MatrixX<T> shifted_samples() const {
    Eigen::MatrixXd centres = detail::mean_centres(estimate_->model);
    detail::leave(estimate_->model.transforms, centres);
    return centres.topRows(local_size_).cast<T>();
  }

  /// The log-density at this rank's points, which may be none.
  template <PointSet X>
  Eigen::VectorX<T> log_pdf(const X& points) const {
    return precise_log_pdf(points).template cast<T>();
  }

  /// The density at this rank's points, which may be none.
  template <PointSet X>
  Eigen::VectorX<T> pdf(const X& points) const {
    return detail::exponentials(precise_log_pdf(points)).template cast<T>();
  }

 private:
  template <BandwidthSelector B>
  void fit(const detail::Census& census, const B& selector, S score, const Options& options) {
    using namespace detail;
    const ScoreTraits traits = traits_of(score);
    const bool learns =
        !std::same_as<B, FixedBandwidth> || (LearnedScore<S> && !traits.is_kernel_sum);
    const Sample pilot = census.pilot(!learns ? 2048 : census.dimension() <= 2 ? 1 << 20 : 1 << 15);
    size_ = census.size();
    local_size_ = census.local() ? census.local()->size() : 0;
    int rate_order = 0;
    if constexpr (requires { selector.rate_order(traits); })
      rate_order = selector.rate_order(traits);
    const double growth = census.effective_size() / pilot.effective_size();
    const double narrowing =
        rate_order == 0 ? 1 : std::pow(growth, -1 / real(pilot.dimension() + rate_order));

    // The order of a sum depends on the threads, so all ranks choose with as many.
    Options choosing = options;
    choosing.threads = static_cast<int>(smallest(world_->gather(real(options.job("").threads()))));
    MatrixXd factor;
    world_->together([&] {
      const SelectionContext context =
          selection_context<K, T>(pilot, std::move(score), choosing, diagnostics_);
      const Transforms& transforms = Access::state(context).transforms;
      Options summing = resolve(options, std::same_as<T, float>);
      summing.engine = engine_for(std::log(census.share()));
      // A rank without rows holds one of the pilot's, with no share of the weight.
      const Sample rows =
          transformed(transforms, census.local().value_or(subsample(pilot, all_rows(1))), Job());
      estimate_ = std::make_shared<const Estimate>(build(
          selector.select(context.sample(), context), context, {rows, summing, true, narrowing}));
      factor = bandwidth_of(*estimate_).factor();
    });
    world_->broadcast(factor, census.heaviest_rank());
    bandwidth_ = Bandwidth::from_factor(std::move(factor));
    const VectorXd parts = world_->gather(real(std::ssize(estimate_->model.parts)));
    if (smallest(parts) != largest(parts))
      refuse(
          {"the ranks chose different estimates; give them all the same arguments and the same "
           "kind of processor"});
  }

  /// Scores sum Gaussians, whatever K is.
  EngineFactory engine_for(double log_share) const {
    return [&world = *world_, log_share](const Sources& sources) {
      const auto kernel_in = sources.kernel.is_gaussian() ? &detail::summed_kernel<Gaussian>
                                                          : &detail::summed_kernel<K>;
      return std::make_unique<detail::ClusterEngine>(
          world, sources, log_share, with_self_engines(kernel_in(sources.dimension())).engines);
    };
  }

  template <PointSet X>
  Eigen::VectorXd precise_log_pdf(const X& points) const {
    Eigen::VectorXd logs;
    world_->together([&] {
      Eigen::MatrixXd own = detail::to_matrix(points);
      if (own.rows() == 0) own.resize(0, dimension());
      logs = estimate_->evaluator.log_pdf(own);
    });
    return logs;
  }

  std::unique_ptr<const detail::Communicator> world_;
  Index size_ = 0;
  Index local_size_ = 0;
  Diagnostics diagnostics_;
  std::optional<Bandwidth> bandwidth_;
  std::shared_ptr<const detail::Estimate> estimate_;  // of this rank's rows
};

/// Deduces the score's type from the arguments.
template <std::move_constructible... Args>
SDKDE(MPI_Comm, const Shard&, Args...) -> SDKDE<Gaussian, typename detail::Among<Args...>::Score>;

/// The plain kernel density estimate over the ranks.
template <Kernel K = Gaussian, std::floating_point T = double>
using KDE = SDKDE<K, NoScore, T>;

}  // namespace sdkde::mpi
