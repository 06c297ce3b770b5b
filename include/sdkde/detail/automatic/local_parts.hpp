// An SD-KDE for each component of a Gaussian mixture.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "../fit/shift.hpp"
#include "../preprocess/preprocessed.hpp"

namespace sdkde::detail {

/// A whitening without correlations, so that a support's axes stay axes.
SDKDE_ON_DEMAND Whitening standardisation(const Sample& sample) {
  Whitening whitening = whitening_of(sample);
  whitening.shape = Bandwidth::diagonal(whitening.shape.widths());
  return whitening;
}

/// Each component's share of each point, a column for each. Small shares are dropped and the rest
/// sum to 1, so all the components together hold little more than one copy of the points.
SDKDE_ON_DEMAND MatrixXd responsibilities(const FactoredMixture& components, Points points,
                                          const Job& job,
                                          double least = tuning::least_responsibility) {
  MatrixXd shares = new_matrix(points.rows(), std::ssize(components));
  for_each_panel(points, shares.cols(), job, [&](Posterior<>& posterior, Index first, Points run) {
    posterior.evaluate(components, run);
    VectorXd totals = filled(run.rows(), 0);
    for (Index k = 0; k < shares.cols(); ++k) {
      for (Index i = 0; i < run.rows(); ++i)
        totals[i] += shares(first + i, k) =
            posterior.share(k)[i] >= least ? posterior.share(k)[i] : 0;
    }
    for (Index i = 0; i < run.rows(); ++i) {
      if (!(totals[i] > 0)) shares(first + i, 0) = totals[i] = 1;  // too far for double precision
      totals[i] = 1 / totals[i];
    }
    for (Index k = 0; k < shares.cols(); ++k)
      multiply(column(shares, k).segment(first, run.rows()), totals);
  });
  return shares;
}

/// How a component's rows become kernels. Its bandwidth is α Σ. If it is shifted, the centres are
/// μ + √(1 − α) (x − μ). To first order that is the shift H ŝ / 2 by the component's own score, and
/// it leaves no bias where the component is right. From α = 1 on they all meet at μ.
struct Smoothing {
  double alpha;
  bool is_shifted;

  bool needs_rows() const { return !is_shifted || alpha < 1; }
};

/// Divides the rows among some components, each of which has a shape Σ for its kernels.
class LocalModel {
 public:
  explicit LocalModel(std::vector<Axis> support) : support_(std::move(support)) {}
  virtual ~LocalModel() = default;

  /// Each component's share of each point, a column for each.
  virtual MatrixXd shares_of(Points points, const Job& job) const = 0;

  Index size() const { return std::ssize(shapes_); }

  /// Adds each component as one kernel of covariance α Σ.
  void add_shapes(double alpha, double weight, std::vector<Part>& parts) const {
    for (const Part& shape : shapes_)
      parts.push_back(
          {shape.centres, shape.bandwidth.scaled(std::sqrt(alpha)), weight * shape.share});
  }

  /// Each component's rows, with their weights in it.
  SDKDE_ON_DEMAND std::vector<Part> members(const Sample& rows, const Job& job) const {
    const MatrixXd shares = shares_of(rows.points(), job);
    std::vector<Part> parts;
    for (Index k = 0; k < size(); ++k)
      parts.push_back(members_of(rows, column(shares, k), shapes_[to_size(k)].bandwidth));
    return parts;
  }

  /// Component k's part. `members` may be empty if the smoothing needs no rows.
  SDKDE_ON_DEMAND Part part(Index k, const Smoothing& smoothing, const std::vector<Part>& members,
                            const FitContext& context) const {
    const Part& normal = shapes_[to_size(k)];
    Part result = smoothing.needs_rows() ? members[to_size(k)] : normal;
    if (smoothing.needs_rows() && smoothing.is_shifted) {
      MatrixXd centres = result.centres.points();
      translate(centres, normal.centres.points(), -1);
      scale(centres, std::sqrt(1 - smoothing.alpha));
      translate(centres, normal.centres.points(), 1);
      result.centres = result.centres.moved_to(std::move(centres));
    }
    result.bandwidth = normal.bandwidth.scaled(std::sqrt(smoothing.alpha));
    if (support_.empty()) return result;
    result.bandwidth = usable(result.bandwidth, folded(normal.centres, support_), context);
    result.centres =
        on_support(result.centres, support_, result.bandwidth, context.kernel(), context.options());
    return result;
  }

 protected:
  std::vector<Part> shapes_;  // each component as one kernel

 private:
  std::vector<Axis> support_;
};

/// A Gaussian mixture in y, from one that was fitted to the standardised sample.
SDKDE_ON_DEMAND class MixtureModel final : public LocalModel {
 public:
  MixtureModel(const GaussianMixture& mixture, const Whitening& whitening,
               std::vector<Axis> support)
      : LocalModel(std::move(support)), whitening_(whitening) {
    double total = 0;
    for (const Component& component : mixture) {
      if (!components_.emplace_back().set(component)) {
        components_.pop_back();
        continue;
      }
      MatrixXd mean = transposed(component.mean);
      whitening.shape.colour(mean);
      add(mean, whitening.centre);
      shapes_.push_back({std::move(mean), whitening.from_local(components_.back().factor),
                         component.weight, all_rows(1, -1)});
      total += component.weight;
    }
    for (Part& shape : shapes_) shape.share /= total;
  }

  MatrixXd shares_of(Points points, const Job& job) const override {
    return shares_above(tuning::least_responsibility, points, job);
  }

  MatrixXd shares_above(double least, Points points, const Job& job) const {
    return responsibilities(components_, whitening_.to_local(points), job, least);
  }

 private:
  Whitening whitening_;
  FactoredMixture components_;  // standardised
};

}  // namespace sdkde::detail
