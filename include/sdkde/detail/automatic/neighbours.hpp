// Bandwidths from each row's nearest neighbours (Breiman, Meisel and Purcell, 1977). They suit rows
// that cluster at every scale, as on a map, where a mixture would need too many components.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "local_parts.hpp"

namespace sdkde::detail {

/// A point's bandwidth is a multiple of one shape, in proportion to its distance from the third
/// nearest of some reference rows. Multiples are rounded to powers of √2, and each is one part.
SDKDE_ON_DEMAND class NeighbourModel final : public LocalModel {
 public:
  NeighbourModel(const Sample& reference, const Bandwidth& shape, const Job& job)
      : LocalModel(reference.support()),
        shape_(shape),
        origin_(row_of(reference.points(), 0)),
        reference_(whitened(reference.points())) {
    validate(reference, job);
    const VectorXd& weights = reference.weights();
    for (Index tier = 0; tier < tiers; ++tier) {
      const double share = sum_over(
          weights.size(), [&](Index i) { return tier_of(variances_[i]) == tier ? weights[i] : 0; });
      shapes_.push_back({Sample(transposed(origin_)), shape.scaled(std::sqrt(variance_of(tier))),
                         share, all_rows(1, -1)});
    }
  }

  /// Each reference row's log-density under the others' kernels, as they would be without it.
  const VectorXd& held_out() const { return held_out_; }

  MatrixXd shares_of(Points points, const Job& job) const override {
    MatrixXd shares = zeros(points.rows(), tiers);
    for_each_point(whitened(points), job, [&](Index i, Values /*squares*/, const Nearest& nearest) {
      shares(i, tier_of(variance_at(nearest[rank - 1]))) = 1;
    });
    return shares;
  }

 private:
  static constexpr Index rank = 3;
  static constexpr Index tiers = 14;  // half of them below the median
  using Nearest = Small<rank + 1>;

  MatrixXd whitened(Points points) const { return Whitening{origin_, shape_}.to_local(points); }

  double variance_at(double squared_distance) const {
    return tuning::neighbour_variance * squared_distance / real(shape_.dimension());
  }
  double variance_of(Index tier) const { return median_ * std::exp2(real(tier - tiers / 2)); }
  Index tier_of(double variance) const {
    return tiers / 2 + std::lround(std::clamp(std::log2(variance / median_), -real(tiers / 2),
                                              real(tiers / 2 - 1)));
  }

  /// Calls visit(i, the squared distances to all the reference rows, the least positive ones).
  void for_each_point(Points z, const Job& job,
                      FunctionRef<void(Index, Values, const Nearest&)> visit) const {
    job.for_each_run(z.rows(), run, [&](Index first, Index count) {
      VectorXd storage(reference_.rows());
      const Span<double> squares = storage;
      for (Index i = first; i < first + count; ++i) {
        squared_distances(reference_, z, i, squares);
        Nearest nearest = Nearest::all(1e200);
        for (double r2 : squares) {
          if (r2 >= nearest[rank] || r2 < 1e-200) continue;
          for (double& kept : nearest.values) {
            if (r2 < kept) std::swap(r2, kept);
          }
        }
        visit(i, squares, nearest);
      }
    });
  }

  void validate(const Sample& reference, const Job& job) {
    const Index n = reference.size();
    const double d = real(reference.dimension());
    const MatrixXd few = take_rows(reference_, some_rows(n, 127));
    variances_.resize(few.rows());
    for_each_point(few, job, [&](Index i, Values, const Nearest& nearest) {
      variances_[i] = variance_at(nearest[rank - 1]);
    });
    median_ = median(variances_);

    variances_.resize(n);
    MatrixXd sums = zeros(n, divide_up(n, run));  // in units of the median kernel's peak
    for_each_point(reference_, job, [&](Index i, Values squares, const Nearest& nearest) {
      variances_[i] = variance_at(nearest[rank - 1]);
      // Leaving out one of its nearest rows widens this row's kernel.
      const Vector2 variance{variance_of(tier_of(variances_[i])),
                             variance_of(tier_of(variance_at(nearest[rank])))};
      const Vector2 peak{std::log(variance[0] / median_), std::log(variance[1] / median_)};
      const double reach = nearest[rank] + 24 * variance[1];
      for (Index k = 0; k < n; ++k) {
        if (squares[k] > reach || k == i) continue;
        const Index which = squares[k] <= nearest[rank - 1] ? 1 : 0;
        sums(k, i / run) +=
            reference.weight(i) * std::exp(-(squares[k] / variance[which] + d * peak[which]) / 2);
      }
    });
    held_out_ = times(sums, filled(sums.cols(), 1));
    for (double& value : Span<double>(held_out_)) value = std::log(value);
    scale(held_out_, 1, -d * (log_two_pi + std::log(median_)) / 2 - shape_.log_volume());
  }

  static constexpr Index run = 256;

  Bandwidth shape_;
  VectorXd origin_;
  MatrixXd reference_;  // whitened
  VectorXd variances_;  // of the reference rows' kernels, before rounding
  double median_ = 0;
  VectorXd held_out_;
};

}  // namespace sdkde::detail
