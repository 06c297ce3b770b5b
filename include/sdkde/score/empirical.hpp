#pragma once

#include <algorithm>
#include <utility>

#include "../detail/sum/engines.hpp"
#include "../detail/support/imaged_sum.hpp"
#include "../detail/support/transforms.hpp"
#include "concept.hpp"

namespace sdkde {

namespace detail {

/// The gradient of the log of the sample's Gaussian KDE with this bandwidth.
SDKDE_ON_DEMAND MatrixXd empirical_score(const Sample& sample, const Bandwidth& bandwidth,
                                         const Options& options, Points points, SelfTerm self,
                                         EngineMaker engines = &gaussian_engines<>) {
  SummedKernel kernel = summed_kernel<Gaussian>(sample.dimension());
  kernel.engines = engines;
  const Sample sources = sample.with_support(crossed_support(sample, bandwidth, kernel, options));
  // A point beyond an end has the score of its image inside, reversed by a mirror.
  MatrixXd inside =
      self == SelfTerm::none && !sample.support().empty() ? copy_of(points) : MatrixXd();
  for (Index j = 0; j < inside.cols(); ++j) {
    for (double& x : column(inside, j)) x = sources.axis(j).fold(x);
  }
  const Job job = options.job("score");
  MatrixXd scores = ImagedSum(sources, bandwidth, kernel, options)(
                        {inside.size() > 0 ? Points(inside) : points, Goal::mean_shift, self}, job)
                        .gradient;
  job.silent().for_each_run(scores.rows(), 1 << 15, [&](Index first, Index count) {
    bandwidth.colour_gradient(Rows(scores).middle_rows(first, count));
  });
  for (Index j = 0; j < inside.cols(); ++j) {
    for (Index i = 0; i < inside.rows(); ++i)
      scores(i, j) *= is_mirrored(sources.axis(j), points(i, j)) ? -1 : 1;
  }
  return scores;
}

}  // namespace detail

/// The score of the Gaussian KDE of the sample, with its own point and any mirror images included:
/// ŝ(x) = P⁻¹ (m(x) − x), where m is the kernel-weighted mean and P = pilot² H.
struct EmpiricalScore {
  /// The width of that KDE's kernel, in bandwidths.
  double pilot = 1;

  /// The fitted score; see `ScoreModel`.
  SDKDE_ON_DEMAND class Model {
   public:
    /// Keeps the sample. The options' tolerance must be set.
    Model(Sample sample, double pilot, Options options)
        : sample_(std::move(sample)), pilot_(pilot), options_(std::move(options)) {
      *options_.tolerance *=
          std::min(1.0, pilot);  // a narrower pilot magnifies errors in the shift
    }

    /// ŝ at each point, a row each.
    Eigen::MatrixXd score(const Eigen::MatrixXd& points, const Bandwidth& bandwidth) const {
      detail::require_queries(points, sample_.dimension());
      return detail::empirical_score(sample_, bandwidth.scaled(pilot_), options_, points,
                                     SelfTerm::none);
    }

    /// ŝ at the sample's own rows, which is faster than `score` there.
    Eigen::MatrixXd at_sample(const Bandwidth& bandwidth) const {
      return detail::empirical_score(sample_, bandwidth.scaled(pilot_), options_, sample_.points(),
                                     SelfTerm::included, &detail::gaussian_self_engines<>);
    }

   private:
    Sample sample_;
    double pilot_;
    Options options_;
  };

  /// What selectors need to know of it.
  ScoreTraits traits() const {
    return {
        .is_kernel_sum = true, .is_equivariant = true, .response = {{.gain = 1, .pilot = pilot}}};
  }

  /// Only keeps the sample. The work is done when the model is asked.
  SDKDE_ON_DEMAND Model<> fit(const Sample& sample, const FitContext& context) const {
    detail::require_positive(pilot, "EmpiricalScore's `pilot`");
    return {sample, pilot, context.options()};
  }
};

}  // namespace sdkde
