#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "../core/eigenpairs.hpp"
#include "field.hpp"

namespace sdkde::detail {

/// The share of a variance that the flow may remove, where H would leave less than the rest.
constexpr double most_removed(Index dimension) { return dimension <= 2 ? 0.97 : 0.9; }

/// The shift H ŝ / 2 is one Euler step of the flow that undoes a blur by H. For a Gaussian mixture
/// the whole flow is known: it carries each Σₖ to Σₖ − H. Following it cancels the bias at every
/// order, as far as the mixture is right, and so allows a far wider kernel.
SDKDE_ON_DEMAND class Flow {
 public:
  /// H has this factor. Points beyond the reach of a sample of `count` stay where they are.
  Flow(const GaussianMixture& mixture, Points factor, double count)
      : stages_(factor.rows() <= 2 ? 4 : 2) {
    for (const Component& component : mixture) add_component(component, factor);
    for (MixtureField<>& stage : stages_) stage.fade_beyond(count);
  }

  /// Each point's displacement, by the midpoint rule: two steps, or one in more dimensions, where
  /// components overlap little.
  MatrixXd operator()(Points points, const Job& job) const {
    MatrixXd moves = new_matrix(points.rows(), points.cols());
    const double step = 2 / real(std::ssize(stages_));
    for_each_panel(points, std::ssize(stages_[0].components), job,
                   [&](Posterior<>& posterior, Index first, Points start) {
                     MatrixXd moved = zeros(start.rows(), start.cols());
                     MatrixXd velocity(start.rows(), start.cols());
                     for (std::size_t stage = 0; stage < stages_.size(); stage += 2) {
                       MatrixXd at = copy_of(start);
                       add(at, moved);
                       stages_[stage].evaluate(posterior, at, velocity);
                       add(at, velocity, step / 2);
                       stages_[stage + 1].evaluate(posterior, at, velocity);
                       add(moved, velocity, step);
                     }
                     copy(moved, Rows(moves).middle_rows(first, start.rows()));
                   });
    return moves;
  }

 private:
  /// On the axes where Σ is I and H is diagonal, each deviation falls linearly with time from 1 to
  /// √(1 − H). A lone component's points then move in straight lines, which any step follows.
  SDKDE_SETUP void add_component(const Component& component, Points factor) {
    Factored start;
    if (!start.set(component)) return;
    const Eigenpairs blur(product(transposed(start.whitener), factor));
    const MatrixXd to_axes = product(start.whitener, blur.vectors);
    const MatrixXd from_axes = product(start.factor, blur.vectors);
    for (Index stage = 0; stage < std::ssize(stages_); ++stage) {
      MatrixXd spread = from_axes;
      MatrixXd speed = to_axes;
      for (Index j = 0; j < factor.cols(); ++j) {
        const double rate =
            std::sqrt(1 - std::min(blur.values[j], most_removed(factor.cols()))) - 1;
        const double deviation = 1 + rate * real(stage) / real(std::ssize(stages_));
        scale(column(spread, j), deviation);
        scale(column(speed, j), rate / deviation);
      }
      Factored now;
      if (!now.set(component.weight, component.mean, product(spread, transposed(spread))))
        now = start;
      stages_[to_size(stage)].components.push_back(std::move(now));
      stages_[to_size(stage)].maps.push_back(product(speed, transposed(from_axes)));
    }
  }

  std::vector<MixtureField<>> stages_;
};

}  // namespace sdkde::detail
