#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "axis.hpp"

namespace sdkde {

/// A rising map from one axis of the data to the coordinate y in which kernels are summed.
class Transform {
 public:
  /// The map and its derivatives at one x.
  struct Value {
    double y;              ///< the transformed value
    double slope = 1;      ///< dy/dx
    double curvature = 0;  ///< the derivative of log dy/dx
  };

  /// One map of a chain. Its input runs from `lower` to `upper`.
  struct Step {
    /// Which map it is, where p stands for `parameters`. Saved files hold these by number, so new
    /// kinds go last.
    enum class Kind {
      /// At a distance t from the lower end: t + p₀ t² / 2, or −log(1 − p₀ t) / p₀ if p₀ < 0. It is
      /// scaled to keep both ends. With p₀ the slope of log p there, it levels the density, so
      /// that a mirror leaves no bias of order h (Marron and Ruppert, 1994). If p₁ > 0, it goes
      /// on straight from t = p₁.
      level_lower,
      /// The same from the upper end.
      level_upper,
      /// log(x − lower) − log(upper − x), without the term of an infinite end.
      logit,
      /// asinh u for u = (x − p₀) / p₁ from p₂ to p₃. It goes on straight beyond those, so that a
      /// kernel's tail does not become an exponentially heavier one.
      asinh,
      /// x + p₀ log(1 − e^(−(x − lower)/p₀)) − p₀ log(1 − e^(−(upper − x)/p₀)), which sends the
      /// ends to infinity and leaves the rest almost alone. Within p₁ of an end it goes on as a
      /// multiple of 1 / distance, or a wide kernel would have a pole there. A point on an end
      /// counts as p₁ inside. The lower end is left as it is if p₂ is 0, and the upper if p₃ is.
      unbound,
    };

    Kind kind;                           ///< which map it is
    std::array<double, 4> parameters{};  ///< p₀ to p₃
    double lower = -detail::infinity;    ///< the least input
    double upper = detail::infinity;     ///< the greatest input

    /// This step's map, with its derivatives.
    Value at(double x) const {
      const auto [p0, p1, p2, p3] = parameters;
      if (kind == Kind::asinh) {
        const double u = (x - p0) / p1;
        const double inner = std::clamp(u, p2, p3);
        const double root =
            std::abs(inner) < 1e100 ? std::sqrt(1 + inner * inner) : std::abs(inner);
        return {std::copysign(std::log(std::abs(inner) + root), inner) + (u - inner) / root,
                1 / (root * p1), u == inner ? -u / root / (root * p1) : 0};
      }
      if (kind == Kind::logit) {
        const double slope = 1 / (x - lower) + 1 / (upper - x);
        return {(std::isinf(lower) ? 0 : std::log(x - lower)) -
                    (std::isinf(upper) ? 0 : std::log(upper - x)),
                slope, 1 / (upper - x) - 1 / (x - lower)};
      }
      if (kind == Kind::unbound) return unbound_at(x);
      const double t = side() * (x - edge());
      const double base = 1 + std::abs(p0) * curved(t);
      return {std::clamp(edge() + side() * fit() * level(t), lower, upper),
              fit() * level_slope(curved(t)), curved(t) == t ? side() * p0 / base : 0};
    }

    /// The input that this step maps to y.
    double inverse(double y) const {
      const auto [p0, p1, p2, p3] = parameters;
      if (kind == Kind::asinh) {
        const double inner = std::clamp(std::sinh(y), p2, p3);
        const bool is_straight = inner == p2 || inner == p3;
        return p0 +
               p1 * (inner + (is_straight ? (y - std::asinh(inner)) * std::hypot(1, inner) : 0));
      }
      if (kind == Kind::logit) {
        if (std::isinf(upper - lower))
          return std::isinf(upper) ? lower + std::exp(y) : upper - std::exp(-y);
        const double gap = (upper - lower) / (1 + std::exp(std::abs(y)));
        return y < 0 ? lower + gap : upper - gap;
      }
      if (kind == Kind::unbound) return unbound_inverse(y);
      const double s = side() * (y - edge()) / fit();
      if (p1 > 0 && s > level(p1))
        return edge() + side() * (p1 + (s - level(p1)) / level_slope(p1));
      return edge() + side() * (p0 < 0 ? -std::expm1(std::min(-p0 * s, 700.0)) / p0
                                       : 2 * s / (1 + std::sqrt(1 + 2 * p0 * s)));
    }

   private:
    /// The ends that are sent to infinity.
    double opened_lower() const { return parameters[2] == 0 ? -detail::infinity : lower; }
    double opened_upper() const { return parameters[3] == 0 ? detail::infinity : upper; }

    Value unbound_at(double x) const {
      const double scale = parameters[0];
      const double near = parameters[1];
      const double gap = std::min(x - opened_lower(), opened_upper() - x);
      const double inwards = gap == x - opened_lower() ? 1 : -1;
      const double move = inwards * std::max(0.0, near - gap);
      const auto odds = [scale](double distance) {
        return distance < 40 * scale ? 1 / std::expm1(distance / scale) : 0;
      };
      const double below = odds(x - opened_lower() + move);
      const double above = odds(opened_upper() - x - move);
      const double y = x + move + scale * std::log((1 + above) / (1 + below));
      const double slope = 1 + below + above;
      if (gap >= near || gap == 0)
        return {y, slope, (above * ((1 + above) / slope) - below * ((1 + below) / slope)) / scale};
      const double ratio = std::min(near / gap, 1e50);
      return {y - inwards * slope * near * (ratio - 1), slope * ratio * ratio,
              -2 * inwards * ratio / near};
    }

    double unbound_inverse(double y) const {
      const double scale = parameters[0];
      const double near = parameters[1];
      const auto rounded = [scale](double gap) {
        return scale * std::log1p(std::exp(-std::abs(gap) / scale));
      };
      const double x = std::clamp(y, opened_lower(), opened_upper()) +
                       (rounded(y - opened_lower()) - rounded(y - opened_upper()));
      if (std::min(x - opened_lower(), opened_upper() - x) >= near) return x;
      const bool is_lower = x - opened_lower() < opened_upper() - x;
      const Value start = unbound_at(is_lower ? lower : upper);
      const double gap = near / (1 + std::abs(y - start.y) / (start.slope * near));
      return is_lower ? lower + gap : upper - gap;
    }

    double side() const { return kind == Kind::level_upper ? -1 : 1; }
    double edge() const { return kind == Kind::level_upper ? upper : lower; }

    double curved(double t) const { return parameters[1] > 0 ? std::min(t, parameters[1]) : t; }

    double level_slope(double t) const {
      const double rate = parameters[0];
      return rate < 0 ? 1 / (1 - rate * t) : 1 + rate * t;
    }

    double level(double t) const {
      const double rate = parameters[0];
      const double u = curved(t);
      return (rate < 0 ? -std::log(1 - rate * u) / rate : u * (1 + rate * u / 2)) +
             (u < t ? (t - u) * level_slope(u) : 0);
    }
    double fit() const {
      return std::isinf(upper - lower) ? 1 : (upper - lower) / level(upper - lower);
    }
  };

  /// The identity, or the map that a log or logit axis asks for.
  explicit Transform(const Axis& domain = Axis::real()) : domain_(domain), range_(domain) {
    if (domain.is_logarithmic() && !domain.is_discrete()) append(Step::Kind::logit, {});
  }

  /// The axis of x.
  const Axis& domain() const { return domain_; }
  /// The axis of y.
  const Axis& range() const { return range_; }
  /// The maps that it applies, in order. The identity has none.
  const std::vector<Step>& steps() const { return steps_; }

  /// Applies one more map to y. A periodic axis takes none.
  void append(Step::Kind kind, const std::array<double, 4>& parameters) {
    const Step& step = steps_.emplace_back(Step{kind, parameters, range_.lower(), range_.upper()});
    const auto end = [&](double x, double side, double is_opened) {
      const bool opens =
          kind == Step::Kind::logit || (kind == Step::Kind::unbound && is_opened != 0);
      return opens || std::isinf(x) ? side * detail::infinity : step.at(x).y;
    };
    if (kind != Step::Kind::level_lower && kind != Step::Kind::level_upper)
      range_ = Axis::bounded(end(step.lower, -1, parameters[2]), end(step.upper, 1, parameters[3]));
  }

  /// Makes a periodic y run from this place for one period.
  void cut_at(double seam) { range_ = Axis::periodic(seam, seam + domain_.length()); }

  /// y and its derivatives, at an x that the domain contains.
  Value at(double x) const {
    Value value{range_.is_periodic() ? range_.fold(x) : x};
    for (const Step& step : steps_) {
      const Value next = step.at(std::clamp(value.y, step.lower, step.upper));
      value = {std::clamp(next.y, -1e300, 1e300), value.slope * next.slope,
               value.curvature + value.slope * next.curvature};
    }
    return value;
  }

  /// y alone.
  double operator()(double x) const { return at(x).y; }

  /// The x of any y, which is first mirrored or wrapped into the range. It lies in the domain.
  double inverse(double y) const {
    double x = (domain_.is_periodic() ? domain_ : range_).fold(y);
    for (std::size_t k = steps_.size(); k-- > 0;)
      x = std::clamp(steps_[k].inverse(x), steps_[k].lower, steps_[k].upper);
    if (domain_.contains(x)) return x;
    return std::nextafter(x, x <= domain_.lower() ? domain_.upper() : domain_.lower());
  }

 private:
  Axis domain_;
  Axis range_;
  std::vector<Step> steps_;
};

}  // namespace sdkde
