#pragma once

#include "bandwidth.hpp"
#include "sample.hpp"

namespace sdkde {

/// One of the kernel sums that make up an estimate. It is in the coordinates that the estimate's
/// transforms lead to.
struct Part {
  /// The kernels' centres and relative weights. Its support has the ends that they fold back at.
  Sample centres;
  /// The covariance of each kernel.
  Bandwidth bandwidth;
  /// Its share of the estimate's mass.
  double share = 1;
  /// The row of the sample that each centre comes from, or −1. If this is empty, it is row i.
  Eigen::VectorXi rows{};

  /// The row of the sample that a centre comes from, or −1 if it comes from none.
  Index row_of(Index centre) const { return rows.size() == 0 ? centre : rows[centre]; }

  /// The kernels' weights in the whole estimate, which sum to `share`.
  Eigen::VectorXd weights() const {
    Eigen::VectorXd all = centres.weights();
    detail::scale(all, share);
    return all;
  }
};

}  // namespace sdkde
