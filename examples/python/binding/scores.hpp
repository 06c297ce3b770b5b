// The score estimators as three types, because a fit is compiled for each type and kernel. They
// cannot be fewer: selectors treat a learned score differently, and the default gives whole moves.
#pragma once

#include <functional>
#include <optional>
#include <variant>

#include "binding.hpp"

namespace binding {

/// Any score that needs no fit.
struct KnownScore {
  sdkde::ScoreTraits declared;
  std::function<Eigen::MatrixXd(const Eigen::MatrixXd&, const sdkde::Bandwidth&)> score;

  sdkde::ScoreTraits traits() const { return declared; }
};

/// Any score that is fitted to the sample, but for the default.
struct TrainedScore {
  struct Model {
    sdkde::FittedScore fitted;

    Eigen::MatrixXd score(const Eigen::MatrixXd& points, const sdkde::Bandwidth& h) const {
      return fitted.score(points, h);
    }
    Eigen::MatrixXd at_sample(const sdkde::Bandwidth& h) const { return fitted.at_sample(h); }
    std::optional<sdkde::Bandwidth> best_bandwidth() const { return fitted.best_bandwidth(); }
  };

  sdkde::ScoreTraits declared;
  std::function<Model(const sdkde::Sample&, const sdkde::FitContext&)> fit;

  sdkde::ScoreTraits traits() const { return declared; }
};

struct Score {
  std::variant<sdkde::AutoScore, KnownScore, TrainedScore> choice;
};

}  // namespace binding
