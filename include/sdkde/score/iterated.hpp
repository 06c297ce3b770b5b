#pragma once

#include "../detail/score/shift.hpp"
#include "empirical.hpp"

namespace sdkde {

/// Each iteration shifts the original samples by the score of the previous Gaussian estimate. The
/// first starts from the plain KDE, so one iteration is `EmpiricalScore`.
struct IteratedScore {
  int iterations = 2;

  class Model {
   public:
    Model(Sample sample, int iterations, Options options, detail::Domain domain)
        : sample_(std::move(sample)),
          iterations_(iterations),
          options_(std::move(options)),
          domain_(std::move(domain)) {}

    Eigen::MatrixXd score(const Eigen::MatrixXd& points, const Bandwidth& bandwidth) const {
      EmpiricalScore::Model previous(sample_, 1, options_, domain_);
      for (int i = 1; i < iterations_; ++i) {
        Eigen::MatrixXd scores =
            i == 1 ? previous.at_sample(bandwidth) : previous.score(sample_.points(), bandwidth);
        previous = {detail::shift(sample_, std::move(scores), bandwidth, {options_, "shift"}), 1,
                    options_, domain_};
      }
      return previous.score(points, bandwidth);
    }

   private:
    Sample sample_;
    int iterations_;
    Options options_;
    detail::Domain domain_;
  };

  Model fit(const Sample& sample, const FitContext& context) const {
    detail::require_positive(iterations, "IteratedScore's `iterations`");
    return {sample, iterations, context.options(), context.domain()};
  }
};

}  // namespace sdkde
