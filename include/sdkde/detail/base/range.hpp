#pragma once

#include "basics.hpp"

namespace sdkde::detail {

struct Range {
  double lower;
  double upper;
  bool is_finite;  ///< false if a value is not, or if their sum overflows
};

/// One pass over at least one value, in lanes that hide the latency.
inline Range range_of(const double* values, Index count) {
  using Lanes = Eigen::Array4d;
  Lanes least = Lanes::Constant(values[count - 1]);
  Lanes most = least;
  Lanes sum = least;
  Index i = 0;
  for (; i + 8 <= count; i += 8) {
    const Lanes a = Eigen::Map<const Lanes>(values + i);
    const Lanes b = Eigen::Map<const Lanes>(values + i + 4);
    least = least.min(a.min(b));
    most = most.max(a.max(b));
    sum += a + b;
  }
  Range range{least.minCoeff(), most.maxCoeff(), std::isfinite(sum.sum())};
  for (; i < count; ++i) {
    range = {std::min(range.lower, values[i]), std::max(range.upper, values[i]),
             range.is_finite && std::isfinite(values[i])};
  }
  return range;
}

}  // namespace sdkde::detail
