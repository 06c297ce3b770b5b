// Where a point appears again beyond an axis' ends, by mirrors or by wrapping round.
#pragma once

#include "../../axis.hpp"

namespace sdkde::detail {

/// How far beyond one end the first image of x lies.
inline double first_depth(const Axis& axis, bool above, double x) {
  const double inside = above ? axis.upper() - x : x - axis.lower();
  return axis.is_periodic() ? axis.length() - inside : inside;
}

/// How far beyond one end the images of values from `least` to `most` matter. At the edge, one does
/// so beside the nearest, however far that is.
inline double image_limit(const Axis& axis, bool above, double least, double most, double reach) {
  return std::hypot(reach,
                    std::min(first_depth(axis, above, least), first_depth(axis, above, most)));
}

/// Whether folding x between the ends mirrors it an odd number of times.
inline bool is_folded_over(const Axis& axis, double x) {
  if (axis.contains(x)) return false;
  const double beyond = std::max(axis.lower() - x, x - axis.upper());
  return std::fmod(beyond, axis.repeat()) <= axis.length();
}

/// Calls add(image, is_reversed) for each image of x up to `limit` beyond one finite end.
template <std::invocable<double, bool> Add>
void for_each_image(const Axis& axis, bool above, double x, double limit, const Add& add) {
  const double length = axis.length();
  double depth = first_depth(axis, above, x);
  for (int turn = 1; depth <= limit; ++turn) {
    add(above ? axis.upper() + depth : axis.lower() - depth, !axis.is_periodic() && turn % 2 == 1);
    depth = axis.is_periodic() || std::isinf(length) ? depth + length : 2 * turn * length - depth;
  }
}

/// The same at both ends, for each image that can matter beside the first.
template <std::invocable<double, bool> Add>
void for_each_image(const Axis& axis, double x, double reach, const Add& add) {
  for (const bool above : {false, true}) {
    if (std::isinf(above ? axis.upper() : axis.lower())) continue;
    for_each_image(axis, above, x, image_limit(axis, above, x, x, reach), add);
  }
}

/// About how many times x appears, itself included, among values from `least` to `most`.
inline double appearances(const Axis& axis, double x, double least, double most, double reach) {
  double count = 1;
  for (const bool above : {false, true}) {
    if (std::isinf(above ? axis.upper() : axis.lower())) continue;
    const double spare = image_limit(axis, above, least, most, reach) - first_depth(axis, above, x);
    if (spare >= 0) count += 1 + std::floor(spare / axis.length());
  }
  return count;
}

}  // namespace sdkde::detail
