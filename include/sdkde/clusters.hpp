#pragma once

#include <concepts>
#include <memory>
#include <utility>

#include "detail/query/basins.hpp"
#include "options.hpp"

namespace sdkde {

namespace detail {
struct Access;
}

/// What `Density::clusters` gives: the modes that stand clearly above their surroundings, each with
/// the points that lead up to it.
template <std::floating_point T = double>
class Clusters {
 public:
  /// The number of clusters.
  Index size() const { return basins_->masses.size(); }

  /// A row for each cluster, from the one with most mass down.
  Eigen::MatrixX<T> modes() const { return basins_->modes.template cast<T>(); }

  /// Each cluster's share of the mass, right to about 0.01.
  Eigen::VectorX<T> masses() const { return basins_->masses.template cast<T>(); }

  /// Each point's cluster, as a row of `modes()`, or −1 outside the support.
  template <PointSet X>
  Eigen::VectorXi label(const X& points) const {
    const auto& values = detail::as_points(points);
    detail::require_queries(values, basins_->modes.cols(), true);
    return Points(values).rows() == 0 ? Eigen::VectorXi()
                                      : basins_->label(values, options_.job("clusters"));
  }

 private:
  friend detail::Access;

  Clusters(std::shared_ptr<const detail::Basins<>> basins, Options options)
      : basins_(std::move(basins)), options_(std::move(options)) {}

  std::shared_ptr<const detail::Basins<>> basins_;
  Options options_;
};

}  // namespace sdkde
