#pragma once

#include <bit>

#include "../linear/eigenpairs.hpp"
#include "field.hpp"

namespace sdkde::detail {

/// For each component, the axes on which its Σ is I and H is diagonal. All multiples of H share
/// them.
class FlowAxes {
 public:
  struct Part {
    double log_peak;
    VectorXd mean;
    ArrayXd blur;  ///< H's diagonal there
    MatrixXd to_axes;
    MatrixXd from_axes;
  };

  /// H's factor over its first entry, rounded to 32 bits so that multiples of H agree on it.
  static MatrixXd shape_of(MatrixXd factor) {
    constexpr std::uint64_t step = 1 << 20;
    factor /= double{factor(0, 0)};
    for (double& entry : std::span(factor.data(), to_size(factor.size())))
      entry = std::bit_cast<double>((std::bit_cast<std::uint64_t>(entry) + step / 2) / step * step);
    return factor;
  }

  FlowAxes(const GaussianMixture& mixture, MatrixXd shape) : shape_(std::move(shape)) {
    std::vector<Prepared> prepared;
    prepare(mixture, prepared);
    for (const Prepared& component : prepared) {
      const MatrixXd relative = product(component.whitener.transpose(), shape_);
      const Eigenpairs blur(product(relative, relative.transpose()));
      parts_.push_back({component.log_peak, component.mean, blur.values,
                        product(component.whitener, blur.vectors),
                        product(component.factor, blur.vectors).transpose()});
    }
  }

  const std::vector<Part>& parts() const { return parts_; }

  const MatrixXd& shape() const { return shape_; }

 private:
  MatrixXd shape_;
  std::vector<Part> parts_;
};

/// The shift H ŝ / 2 is one Euler step of the flow that undoes a blur by H. For a Gaussian mixture
/// the whole flow is known: it carries each Σₖ to Σₖ − H. Following it cancels the bias at every
/// order, as far as the mixture is right, and so allows a far wider kernel.
class Flow {
 public:
  /// The share of a variance that the flow may remove, where H leaves less than the rest.
  static constexpr double most_removed(Index dimension) { return dimension <= 2 ? 0.97 : 0.9; }

  /// H is the axes' own, widened by `scale`. Points beyond the reach of a sample of `count` stay
  /// where they are.
  Flow(const FlowAxes& axes, double scale, double count)
      : stages_(axes.parts()[0].mean.size() <= 2 ? 4 : 2) {
    for (const FlowAxes::Part& part : axes.parts()) add(part, scale);
    for (MixtureField& stage : stages_) stage.fade_beyond(count);
  }

  /// Each point's displacement, by the midpoint rule: two steps, or one in more dimensions, where
  /// components overlap little.
  MatrixXd operator()(const Points& points, const Job& job) const {
    MatrixXd moves(points.rows(), points.cols());
    const double step = 2 / static_cast<double>(stages_.size());
    const auto follow = [&](Posterior& posterior, Index first, const Points& start) {
      Rows moved = moves.middleRows(first, start.rows());
      moved.setZero();
      MatrixXd velocity(start.rows(), start.cols());
      MatrixXd at;
      for (std::size_t stage = 0; stage < stages_.size(); stage += 2) {
        at = start + moved;
        stages_[stage].evaluate(posterior, at, velocity);
        at += step / 2 * velocity;
        stages_[stage + 1].evaluate(posterior, at, velocity);
        moved += step * velocity;
      }
    };
    stages_[0].for_each_panel(points, job, follow);
    return moves;
  }

 private:
  /// On the axes, each deviation falls linearly with time, from 1 to √(1 − H). A lone component's
  /// points then move in straight lines, which any step follows.
  void add(const FlowAxes::Part& part, double scale) {
    const ArrayXd rate =
        (1 - (square(scale) * part.blur).min(most_removed(part.mean.size()))).sqrt() - 1;
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      const ArrayXd deviation =
          1 + rate * static_cast<double>(i) / static_cast<double>(stages_.size());
      Prepared now{part.log_peak - deviation.log().sum(),
                   part.mean,
                   part.to_axes * deviation.inverse().matrix().asDiagonal(),
                   {},
                   {}};
      stages_[i].maps.push_back(product(now.whitener * rate.matrix().asDiagonal(), part.from_axes));

      stages_[i].components.push_back(std::move(now));
    }
  }

  std::vector<MixtureField> stages_;
};

}  // namespace sdkde::detail
