#pragma once

#include <utility>

#include "../context.hpp"
#include "../detail/statistics/spread.hpp"

namespace sdkde {

/// A bandwidth that the caller chooses, in the data's units. On a log or logit axis it is in those
/// of the transformed coordinate.
class FixedBandwidth {
 public:
  /// A number is the kernel's standard deviation h on every axis, a vector an h for each axis, and
  /// a matrix the covariance H.
  template <Point X>
  explicit FixedBandwidth(const X& h) : spread_(h, "the bandwidth") {}
  /// This H, as it is.
  explicit FixedBandwidth(Bandwidth bandwidth) : spread_(std::move(bandwidth), "the bandwidth") {}

  /// The given bandwidth. It throws `InvalidInput` if that does not suit the sample's dimension.
  Bandwidth select(const Sample& sample, const FitContext& /*context*/) const {
    return spread_.in_dimension(sample.dimension());
  }

 private:
  detail::Spread spread_;
};

}  // namespace sdkde
