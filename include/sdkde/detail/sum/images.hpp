// Where a point appears again beyond an axis' ends, by mirrors or by wrapping round.
#pragma once

#include <cmath>
#include <concepts>

#include "../../axis.hpp"

namespace sdkde::detail {

/// The images of a point beyond one end of an axis, from the nearest outwards.
class Images {
 public:
  /// x lies between the ends.
  Images(const Axis& axis, double x, bool above) : axis_(axis), above_(above) {
    const double inside = above ? axis.upper() - x : x - axis.lower();
    depth_ = axis.is_periodic() ? axis.length() - inside : inside;
  }

  /// How far beyond the end it lies; infinite when there are no more.
  double depth() const { return depth_; }
  double place() const { return above_ ? axis_.upper() + depth_ : axis_.lower() - depth_; }
  /// −1 in a mirror, where the image moves against the point.
  double direction() const { return axis_.is_periodic() || turn_ % 2 == 0 ? 1 : -1; }

  void advance() {
    const double length = axis_.length();
    depth_ = axis_.is_periodic() || std::isinf(length) ? depth_ + length
                                                       : 2 * real(turn_) * length - depth_;
    ++turn_;
  }

 private:
  const Axis& axis_;
  bool above_;
  double depth_;
  Index turn_ = 1;
};

/// Calls visit(place, direction) for each image of x whose Gaussian term can matter. Beyond each
/// end those are the nearest, and any within `reach` in the sense that depth² − nearest² < reach².
template <std::invocable<double, double> Visit>
void for_each_image(const Axis& axis, double x, double reach, const Visit& visit) {
  for (const bool above : {false, true}) {
    Images images(axis, x, above);
    for (const double limit = std::hypot(reach, images.depth());
         images.depth() <= limit && limit < infinity; images.advance())
      visit(images.place(), images.direction());
  }
}

/// Whether folding x between the ends mirrors it an odd number of times.
inline bool is_mirrored(const Axis& axis, double x) {
  const double beyond = std::max(axis.lower() - x, x - axis.upper());
  return axis.is_bounded() && beyond > 0 && std::fmod(beyond, axis.repeat()) <= axis.length();
}

/// About how many times x appears within `reach` of the axis, itself included.
inline double appearances(const Axis& axis, double x, double reach) {
  double count = 1;
  for (const bool above : {false, true}) {
    const double spare = reach - Images(axis, x, above).depth();
    if (spare >= 0) count += 1 + std::floor(spare / axis.length());
  }
  return count;
}

}  // namespace sdkde::detail
