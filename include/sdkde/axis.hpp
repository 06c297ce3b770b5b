#pragma once

#include "detail/base/input.hpp"

namespace sdkde {

/// Where one column's values can lie. Bounds are included.
class Axis {
 public:
  static Axis real() { return {-detail::infinity, detail::infinity, false}; }
  static Axis at_least(double lower) { return {lower, detail::infinity, false}; }
  static Axis at_most(double upper) { return {-detail::infinity, upper, false}; }

  /// Either end may be infinite.
  static Axis bounded(double lower, double upper) { return {lower, upper, false}; }

  /// `lower` and `upper` are the same place. Values beyond them are wrapped round.
  static Axis periodic(double lower, double upper) { return {lower, upper, true}; }

  double lower() const { return lower_; }
  double upper() const { return upper_; }
  double length() const { return upper_ - lower_; }
  bool is_periodic() const { return periodic_; }
  bool is_real() const { return std::isinf(lower_) && std::isinf(upper_); }
  bool contains(double x) const { return periodic_ || (x >= lower_ && x <= upper_); }

  /// Whether kernels are mirrored at its bounds.
  bool is_bounded() const { return !periodic_ && !is_real(); }

  /// The distance after which the axis and its images repeat.
  double repeat() const { return periodic_ ? length() : 2 * length(); }

  /// x wrapped, or mirrored at the bounds, until it lies between the ends.
  double fold(double x) const {
    if (x >= lower_ && x <= upper_) return x;
    if (std::isinf(length())) return x < lower_ ? lower_ + (lower_ - x) : upper_ - (x - upper_);
    const double period = repeat();
    double offset = std::fmod(x - lower_, period);
    if (offset < 0) offset += period;
    return std::min(upper_, lower_ + (offset > length() ? period - offset : offset));
  }

 private:
  Axis(double lower, double upper, bool periodic)
      : lower_(lower), upper_(upper), periodic_(periodic) {
    if (lower < upper && !(periodic && std::isinf(length()))) return;
    throw InvalidInput(detail::text("an axis runs from ", lower, " to ", upper,
                                    "; its ends must rise",
                                    periodic ? ", and a period's be finite" : ""));
  }

  double lower_;
  double upper_;
  bool periodic_;
};

}  // namespace sdkde
