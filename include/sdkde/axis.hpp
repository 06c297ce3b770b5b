#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "detail/core/input.hpp"

namespace sdkde {

namespace detail {

/// How samples with discrete axes are fitted; see mixed_fit.hpp. Such an axis carries it, so that
/// only a program that makes one pays to compile it.
struct MixedMethod;
SDKDE_ON_DEMAND const MixedMethod* mixed_method();

}  // namespace detail

/// Where one column's values can lie. Bounds are included, except on a log or logit axis.
class Axis {
 public:
  /// Any real number.
  static Axis real() { return bounded(-detail::infinity, detail::infinity); }
  /// From `lower` up.
  static Axis at_least(double lower) { return bounded(lower, detail::infinity); }
  /// Up to `upper`.
  static Axis at_most(double upper) { return bounded(-detail::infinity, upper); }
  /// From `lower` to `upper`. Either end may be infinite.
  static Axis bounded(double lower, double upper) { return {lower, upper, Kind::plain}; }
  /// `lower` and `upper` are the same place. Values beyond them are wrapped round.
  static Axis periodic(double lower, double upper) { return {lower, upper, Kind::periodic}; }
  /// Values lie above `lower`, and kernels are summed in log(x − lower).
  static Axis log(double lower = 0) { return logit(lower, detail::infinity); }
  /// Values lie between the ends, and kernels are summed in log(x − lower) − log(upper − x).
  static Axis logit(double lower = 0, double upper = 1) {
    return {lower, upper, Kind::logarithmic};
  }

  /// The whole numbers from `lower` to `upper`. Along it, `pdf` is a probability.
  SDKDE_ON_DEMAND static Axis integer(double lower = -detail::infinity,
                                      double upper = detail::infinity) {
    return {std::ceil(lower), std::floor(upper), Kind::integer, detail::mixed_method()};
  }

  /// The codes 0, 1, ..., count − 1, in no order. Along it, `pdf` is a probability.
  SDKDE_ON_DEMAND static Axis categorical(Index count) {
    if (count < 1 || count > max_categories)
      detail::refuse({"an axis has ", count, " categories; it must have 1 to ", max_categories});
    return {0, detail::real(count - 1), Kind::categorical, detail::mixed_method()};
  }

  /// The same continuous axis, and one value that has a probability of its own. The value may lie
  /// outside the bounds, as a code for "missing" does.
  SDKDE_ON_DEMAND Axis with_point_mass(double value) const {
    if (is_discrete() || !std::isfinite(value))
      detail::refuse({"a point mass at ", value,
                      " needs a finite value, and a continuous axis that has none yet"});
    Axis mixed(lower_, upper_, kind_, detail::mixed_method());
    mixed.point_mass_ = value;
    return mixed;
  }

  /// The most codes that a categorical axis can have.
  static constexpr Index max_categories = 1 << 20;

  /// The lower end, which may be −∞.
  double lower() const { return lower_; }
  /// The upper end, which may be ∞.
  double upper() const { return upper_; }
  /// The distance between the ends.
  double length() const { return upper_ - lower_; }
  /// Whether it is continuous and has no finite end.
  bool is_real() const { return std::isinf(lower_) && std::isinf(upper_) && !is_discrete(); }
  /// Whether it was made by `integer`.
  bool is_integer() const { return kind_ == Kind::integer; }
  /// Whether it was made by `categorical`.
  bool is_categorical() const { return kind_ == Kind::categorical; }
  /// The value that has a probability of its own, if there is one.
  std::optional<double> point_mass() const { return point_mass_; }
  /// Whether x is the point mass, either exactly or after rounding that to float.
  bool is_point_mass(double x) const {
    return point_mass_ && (x == *point_mass_ || (std::abs(*point_mass_) < 1e38 &&
                                                 x == static_cast<float>(*point_mass_)));
  }
  /// Whether some of its values have a probability: it is integer, categorical, or has a point
  /// mass.
  bool is_discrete() const { return method_ != nullptr; }

  /// The continuous axis that `with_point_mass` was called on.
  Axis without_point_mass() const { return {lower_, upper_, kind_}; }
  /// Whether the two have the same kind, ends and point mass.
  bool operator==(const Axis& other) const {
    return lower_ == other.lower_ && upper_ == other.upper_ && kind_ == other.kind_ &&
           point_mass_ == other.point_mass_;
  }
  /// Whether it wraps round.
  bool is_periodic() const { return kind_ == Kind::periodic; }
  /// Whether it is a log or logit axis.
  bool is_logarithmic() const { return kind_ == Kind::logarithmic; }
  /// Whether it has a finite end and does not wrap round.
  bool is_bounded() const { return !is_periodic() && !is_real(); }

  /// Whether a sample may have the value x. A periodic axis takes any.
  bool contains(double x) const {
    if (is_point_mass(x)) return true;
    if (kind_ >= Kind::integer && (x != std::floor(x) || std::isinf(x))) return false;
    return is_logarithmic() ? x > lower_ && x < upper_
                            : is_periodic() || (x >= lower_ && x <= upper_);
  }

  /// The distance after which the axis and its mirror images or periodic copies repeat.
  double repeat() const { return is_periodic() ? length() : 2 * length(); }

  /// x wrapped, or mirrored at the bounds, until it lies between the ends.
  double fold(double x) const { return x >= lower_ && x <= upper_ ? x : fold_from_outside(x); }

 private:
  friend detail::MixedMethod;

  enum class Kind { plain, periodic, logarithmic, integer, categorical };

  Axis(double lower, double upper, Kind kind, const detail::MixedMethod* method = nullptr)
      : lower_(lower), upper_(upper), kind_(kind), method_(method) {
    if (!(lower < upper) || kind != Kind::plain) check();
  }

  void check() const {
    if (kind_ >= Kind::integer
            ? length() >= 0
            : lower_ < upper_ && !(is_periodic() ? std::isinf(length()) : is_real()))
      return;
    detail::refuse({"an axis runs from ", lower_, " to ", upper_, "; its ends must rise",
                    is_periodic()      ? ", and a period's be finite"
                    : is_logarithmic() ? ", and one must be finite"
                                       : ""});
  }

  SDKDE_NOINLINE double fold_from_outside(double x) const {
    if (std::isinf(length())) return x < lower_ ? lower_ + (lower_ - x) : upper_ - (x - upper_);
    const double period = repeat();
    double offset = std::fmod(x - lower_, period);
    if (offset < 0) offset += period;
    return std::min(upper_, lower_ + (offset > length() ? period - offset : offset));
  }

  double lower_;
  double upper_;
  Kind kind_;
  const detail::MixedMethod* method_;  // null unless it is discrete
  std::optional<double> point_mass_;
};

}  // namespace sdkde
