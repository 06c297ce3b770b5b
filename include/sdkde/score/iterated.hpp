#pragma once

#include <utility>

#include "empirical.hpp"
#include "shift.hpp"

namespace sdkde {

/// Each iteration shifts the original samples by the score of the previous Gaussian estimate. The
/// first starts from the plain KDE, so one iteration is `EmpiricalScore`.
struct IteratedScore {
  int iterations = 2;

  SDKDE_ON_DEMAND struct Model {
    Sample sample;
    int iterations;
    Options options;

    Eigen::MatrixXd score(const Eigen::MatrixXd& points, const Bandwidth& bandwidth) const {
      using namespace detail;
      require_queries(points, sample.dimension());
      Sample previous = sample;
      for (int i = 1; i < iterations; ++i) {
        MatrixXd scores = empirical_score(previous, bandwidth, options, sample.points(),
                                          i == 1 ? SelfTerm::included : SelfTerm::none);
        previous =
            folded(displaced(sample, half_step(std::move(scores), bandwidth, options.job("shift"))),
                   sample.support());
      }
      return empirical_score(previous, bandwidth, options, points, SelfTerm::none);
    }
  };

  ScoreTraits traits() const { return {.is_kernel_sum = true, .is_equivariant = true}; }

  SDKDE_ON_DEMAND Model<> fit(const Sample& sample, const FitContext& context) const {
    detail::require_positive(iterations, "IteratedScore's `iterations`");
    return {sample, iterations, context.options()};
  }
};

}  // namespace sdkde
