#pragma once

#include "../linear/eigenpairs.hpp"
#include "field.hpp"

namespace sdkde::detail {

/// The shift H ŝ / 2 is one Euler step of the flow that undoes a blur by H. For a Gaussian mixture
/// the whole flow is known: it carries each Σₖ to Σₖ − H. Following it cancels the bias at every
/// order, as far as the mixture is right, and so allows a far wider kernel.
class Flow {
 public:
  /// The share of a variance that the flow may remove, where H leaves less than the rest.
  static constexpr double most_removed(Index dimension) { return dimension <= 2 ? 0.97 : 0.9; }

  /// `factor` is H's. Points beyond the reach of a sample of `count` stay where they are.
  Flow(const GaussianMixture& mixture, const MatrixXd& factor, double count)
      : stages_(factor.rows() <= 2 ? 4 : 2) {
    std::vector<Prepared> prepared;
    prepare(mixture, prepared);
    for (const Prepared& component : prepared) add(component, factor);
    for (MixtureField& stage : stages_) stage.fade_beyond(count);
  }

  /// Each point's displacement, by the midpoint rule: two steps, or one in more dimensions, where
  /// components overlap little.
  MatrixXd operator()(const Points& points, const Job& job) const {
    MatrixXd moves(points.rows(), points.cols());
    const double step = 2 / static_cast<double>(stages_.size());
    stages_[0].for_each_panel(points, job,
                              [&](Posterior& posterior, Index first, const Points& start) {
                                const Index count = start.rows();
                                Rows moved = moves.middleRows(first, count);
                                moved.setZero();
                                MatrixXd velocity(count, points.cols());
                                MatrixXd at;
                                for (std::size_t stage = 0; stage < stages_.size(); stage += 2) {
                                  at = start + moved;
                                  stages_[stage].evaluate(posterior, at, velocity);
                                  at += step / 2 * velocity;
                                  stages_[stage + 1].evaluate(posterior, at, velocity);
                                  moved += step * velocity;
                                }
                              });
    return moves;
  }

 private:
  /// On the axes where Σ is I and H is diagonal, each deviation falls linearly with time, from 1
  /// to √(1 − H). A lone component's points then move in straight lines, which any step follows.
  void add(const Prepared& component, const MatrixXd& factor) {
    const MatrixXd relative = product(component.whitener.transpose(), factor);
    const Eigenpairs blur(product(relative, relative.transpose()));
    const ArrayXd rate = (1 - blur.values.array().min(most_removed(factor.rows()))).sqrt() - 1;
    const MatrixXd to_axes = product(component.whitener, blur.vectors);
    const MatrixXd from_axes = product(component.factor, blur.vectors).transpose();
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      const ArrayXd deviation =
          1 + rate * static_cast<double>(i) / static_cast<double>(stages_.size());
      Prepared now{component.log_peak - deviation.log().sum(),
                   component.mean,
                   to_axes * deviation.inverse().matrix().asDiagonal(),
                   {},
                   {}};
      stages_[i].maps.push_back(product(now.whitener * rate.matrix().asDiagonal(), from_axes));

      stages_[i].components.push_back(std::move(now));
    }
  }

  std::vector<MixtureField> stages_;
};

}  // namespace sdkde::detail
