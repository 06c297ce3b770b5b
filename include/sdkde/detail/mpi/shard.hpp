#pragma once

#include <exception>
#include <optional>

#include "../../sample.hpp"

namespace sdkde::mpi {

/// One rank's rows, which may be none. Unlike `Sample` it does not throw: the fit does, on every
/// rank, so that none is left waiting. Weights are on one scale across the ranks.
class Shard {
 public:
  /// Rows of equal weight.
  template <PointSet X>
  Shard(const X& points) {
    keep(points, [&] { sample_.emplace(points); });
  }

  /// Rows with a weight each.
  template <PointSet X, PointSet W>
  Shard(const X& points, const W& weights) {
    keep(points, [&] {
      const Eigen::VectorXd values = detail::as_vector(weights, "`weights`");
      const detail::Range range = values.size() == detail::shape_of(points).rows
                                      ? detail::range_of(values)
                                      : detail::Range{};
      is_weightless_ =
          range.is_finite && range.lower >= 0 && range.upper < Sample::least_top_weight;
      is_weightless_ ? sample_.emplace(points) : sample_.emplace(points, values);
    });
  }

  /// A sample's rows, weights and support.
  Shard(const Sample& sample) : sample_(sample), support_(sample.support()) {}

  /// The same on every rank.
  Shard with_support(std::vector<Axis> support) const {
    Shard bounded = *this;
    bounded.support_ = std::move(support);
    return bounded;
  }

  /// An `Axis` for each column, or none for all of space.
  const std::vector<Axis>& support() const { return support_; }

  /// Throws if the input was bad.
  std::optional<Sample> sample() const {
    if (fault_) std::rethrow_exception(fault_);
    return sample_ ? std::optional(sample_->with_support(support_)) : std::nullopt;
  }

  /// The logarithm of the mean weight, or −∞ if this rank has no weight.
  double log_mean_weight() const {
    return sample_ && !is_weightless_ ? sample_->log_mean_weight() : -detail::infinity;
  }

 private:
  template <PointSet X, std::invocable Make>
  void keep(const X& points, const Make& make) {
    try {
      if (detail::shape_of(points).rows > 0) make();
    } catch (...) {
      fault_ = std::current_exception();
    }
  }

  std::optional<Sample> sample_;
  std::vector<Axis> support_;
  bool is_weightless_ = false;
  std::exception_ptr fault_;
};

}  // namespace sdkde::mpi
