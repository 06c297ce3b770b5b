#pragma once

#include <utility>

#include "empirical.hpp"
#include "shift.hpp"

namespace sdkde {

/// The empirical score, refined by iteration. Each iteration shifts the original samples by the
/// score of the previous Gaussian estimate. The first starts from the plain KDE, so one iteration
/// is `EmpiricalScore`.
struct IteratedScore {
  int iterations = 2;  ///< at least 1

  /// The fitted score; see `ScoreModel`.
  SDKDE_ON_DEMAND struct Model {
    Sample sample;    ///< the rows before any shift
    int iterations;   ///< at least 1
    Options options;  ///< for the kernel sums

    /// ŝ at each point, a row each. Every call runs all the iterations.
    Eigen::MatrixXd score(const Eigen::MatrixXd& points, const Bandwidth& bandwidth) const {
      using namespace detail;
      require_queries(points, sample.dimension());
      Sample previous = sample;
      for (int i = 1; i < iterations; ++i) {
        MatrixXd scores =
            empirical_score(previous, bandwidth, options, sample.points(),
                            i == 1 ? SelfTerm::included : SelfTerm::none, &gaussian_self_engines<>);
        previous =
            folded(displaced(sample, half_step(std::move(scores), bandwidth, options.job("shift"))),
                   sample.support());
      }
      return empirical_score(previous, bandwidth, options, points, SelfTerm::none);
    }
  };

  /// What selectors need to know of it.
  ScoreTraits traits() const { return {.is_kernel_sum = true, .is_equivariant = true}; }

  /// Only keeps the sample. The work is done when the model is asked.
  SDKDE_ON_DEMAND Model<> fit(const Sample& sample, const FitContext& context) const {
    detail::require_positive(iterations, "IteratedScore's `iterations`");
    return {sample, iterations, context.options()};
  }
};

}  // namespace sdkde
