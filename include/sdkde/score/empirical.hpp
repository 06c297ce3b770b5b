#pragma once

#include "../context.hpp"
#include "../detail/sum/kernel_sum.hpp"

namespace sdkde {

/// The score of the Gaussian KDE of the sample, own point and any mirror images included:
/// ŝ(x) = P⁻¹ (m(x) − x), where m is the kernel-weighted mean and P = pilot² H.
struct EmpiricalScore {
  double pilot = 1;

  class Model {
   public:
    Model(const Sample& sample, double pilot, Options options, detail::Domain domain)
        : sample_(domain.folded(sample)),
          pilot_(pilot),
          options_(std::move(options)),
          domain_(std::move(domain)) {}

    double pilot() const { return pilot_; }

    Eigen::MatrixXd score(const Eigen::MatrixXd& points, const Bandwidth& bandwidth) const {
      detail::require_queries(points, sample_.dimension());
      return gradient(points, detail::Own::unrelated, bandwidth);
    }

    Eigen::MatrixXd at_sample(const Bandwidth& bandwidth) const {
      return gradient(sample_.points(), detail::Own::included, bandwidth);
    }

   private:
    Eigen::MatrixXd gradient(const detail::Points& points, detail::Own own,
                             const Bandwidth& bandwidth) const {
      // A narrower pilot magnifies errors in the shift.
      const double tolerance = *options_.tolerance * std::min(1.0, pilot_);
      const Bandwidth pilot = bandwidth.scaled(pilot_);
      const auto kernel = RadialKernel::of<Gaussian>(sample_.dimension());
      const detail::Folding folding = domain_.folding(sample_, pilot, kernel, tolerance);
      const bool folds = folding.pays_for(points.rows());
      const detail::Imaged sources =
          folds ? detail::Imaged{sample_} : domain_.mirrored(sample_, pilot, kernel, tolerance);
      if (!sources.origins.empty()) own = detail::Own::unrelated;
      const detail::KernelSum sum({sources.sample, pilot, kernel, tolerance,
                                   folds ? folding.folds : std::vector<detail::Fold>()});
      const detail::Job job(options_, "score");
      Eigen::MatrixXd scores = sum({points, detail::Goal::mean_shift, own}, job).gradient;
      job.silent().for_each_run(scores.rows(), 1 << 15, [&](Index first, Index count) {
        pilot.colour_gradient(scores.middleRows(first, count));
      });
      return scores;
    }

    Sample sample_;
    double pilot_;
    Options options_;
    detail::Domain domain_;
  };

  Model fit(const Sample& sample, const FitContext& context) const {
    detail::require_positive(pilot, "EmpiricalScore's `pilot`");
    return {sample, pilot, context.options(), context.domain()};
  }
};

}  // namespace sdkde
