// A normal in one or two dimensions, warped so that it can be skewed, heavy or light in the tails,
// curved and flared.
#pragma once

#include "../core/small.hpp"
#include "gaussian_mixture.hpp"

namespace sdkde::detail {

/// z ↦ y, a standard normal, by t = log(1 + g z) / g and then y = asinh(√τ t) / √τ, or sinh for
/// τ < 0. Alone, these are Johnson's (1949) lognormal and unbounded families.
class AxisWarp {
 public:
  /// The log-density of z, less log √(2π), and its derivatives.
  struct Jet {
    double value, by_z, by_skew, by_tail;
  };

  AxisWarp(double skew, double tail)
      : g_(skew), tau_(std::abs(tail) < 1e-6 ? 1e-6 : tail), root_(std::sqrt(std::abs(tau_))) {}

  Jet at(double z) const {
    const double base = 1 + g_ * z;
    const double log_base = std::log(base);
    const bool is_skewed = std::abs(g_) > 1e-5;
    const double t = is_skewed ? log_base / g_ : z * (1 - g_ * z / 2);
    const double s = root_ * t;
    if (!(base > 0 && std::abs(s) < (tau_ > 0 ? 1e100 : 30))) return {-infinity, 0, 0, 0};
    double y = 0;
    double slope = 0;  // dy/dt
    double bend = 0;   // d log(slope) / dt
    if (tau_ > 0) {
      slope = 1 / std::sqrt(1 + s * s);
      y = std::copysign(std::log(std::abs(s) + 1 / slope), s) / root_;
      bend = -tau_ * t * slope * slope;
    } else {
      const double grown = std::exp(s);
      slope = (grown + 1 / grown) / 2;
      y = (grown - slope) / root_;
      bend = -tau_ * y / slope;
    }
    const double by_t = bend - y * slope;
    return {std::log(slope) - log_base - y * y / 2, (by_t - g_) / base,
            by_t * (is_skewed ? (z / base - t) / g_ : -z * z / 2) - z / base,
            (t * bend - y * (t * slope - y)) / (2 * tau_)};
  }

  double inverse(double y) const {
    const double t = (tau_ > 0 ? std::sinh(root_ * y) : std::asinh(root_ * y)) / root_;
    return g_ == 0 ? t : std::expm1(std::min(g_ * t, 30.0)) / g_;
  }

 private:
  double g_;
  double tau_;
  double root_;
};

/// With v = A (x − mean) W + b, the axes z₀ = v₀ and z₁ = (v₁ − curve · v₀²) exp(−flare · v₀) are
/// each warped. `mean` and W are a Gaussian component's, so zeros give that component back.
class Warp {
 public:
  /// The first five serve 1-D. Each `scale` is A's diagonal entry less 1.
  enum Parameter : Index {
    log_weight,
    shift0,
    scale0,
    skew0,
    tail0,
    shift1,
    scale1,
    skew1,
    tail1,
    shear0,
    shear1,
    curve,
    flare,
    count
  };
  using Parameters = Small<count>;

  static constexpr Index used(Index dimension) { return dimension == 1 ? shift1 : count; }

  static constexpr bool is_shape(Index p) {
    return p == skew0 || p == tail0 || p == skew1 || p == tail1 || p >= curve;
  }

  /// `swapped` makes the second column the one that the other curves around.
  Warp(const Component& start, bool swapped)
      : planar_(start.mean.size() == 2), log_weight_(std::log(start.weight)) {
    const Matrix2 order = swapped ? Matrix2{0, 1, 1, 0} : Matrix2();
    for (Index j = 0; j < start.mean.size(); ++j) mean_[j] = start.mean[j];
    const Matrix2 covariance = order * Matrix2::padded(start.covariance) * order;
    const double slope = covariance.c / covariance.a;
    const double rest = 1 / std::sqrt(covariance.d - slope * covariance.c);
    whitener_ = Matrix2{1 / std::sqrt(covariance.a), 0, -slope * rest, rest} * order;
  }

  Parameters parameters;

  double weight() const { return std::exp(log_weight_ + parameters[log_weight]); }

  /// log(weight × density) at each row, less a constant, and its gradient in the parameters.
  void evaluate(Points points, Span<double> values, Rows gradients) const {
    const Parameters& p = parameters;
    const Matrix2 a = linear();
    const double det = a.determinant();
    const double constant =
        log_weight_ + p[log_weight] + std::log(std::abs(det * whitener_.determinant()));
    const AxisWarp first(p[skew0], p[tail0]);
    const AxisWarp second(p[skew1], p[tail1]);
    for (Index i = 0; i < points.rows(); ++i) {
      const Vector2 u = whitener_ * (Vector2{points(i, 0), planar_ ? points(i, 1) : 0} - mean_);
      const Vector2 v = a * u + Vector2{p[shift0], p[shift1]};
      const AxisWarp::Jet along = first.at(v[0]);
      double value = constant + along.value;
      double by_v0 = along.by_z;
      Parameters g;
      if (planar_) {
        const double squeeze = std::exp(-p[flare] * v[0]);
        const double z = (v[1] - p[curve] * v[0] * v[0]) * squeeze;
        const AxisWarp::Jet across = second.at(z);
        const double by_v1 = across.by_z * squeeze;
        const double by_log_squeeze = across.by_z * z + 1;
        value += across.value - p[flare] * v[0];
        by_v0 -= 2 * p[curve] * v[0] * by_v1 + p[flare] * by_log_squeeze;
        g[shift1] = by_v1;
        g[scale1] = by_v1 * u[1] + a.a / det;
        g[skew1] = across.by_skew;
        g[tail1] = across.by_tail;
        g[shear0] = by_v0 * u[1] - a.c / det;
        g[shear1] = by_v1 * u[0] - a.b / det;
        g[curve] = -by_v1 * v[0] * v[0];
        g[flare] = -by_log_squeeze * v[0];
      }
      g[log_weight] = 1;
      g[shift0] = by_v0;
      g[scale0] = by_v0 * u[0] + a.d / det;
      g[skew0] = along.by_skew;
      g[tail0] = along.by_tail;
      const bool inside = value > -1e4;
      values[i] = inside ? value : -infinity;
      for (Index j = 0; j < gradients.cols(); ++j) gradients(i, j) = inside ? g[j] : 0;
    }
  }

  /// The point that a standard normal y comes from.
  VectorXd point(const Vector2& y) const {
    const Parameters& p = parameters;
    Vector2 v{AxisWarp(p[skew0], p[tail0]).inverse(y[0]),
              AxisWarp(p[skew1], p[tail1]).inverse(y[1])};
    v[1] = v[1] * std::exp(std::min(p[flare] * v[0], 30.0)) + p[curve] * v[0] * v[0];
    const Vector2 x =
        mean_ + (linear() * whitener_).inverse() * (v - Vector2{p[shift0], p[shift1]});
    return to_vector({x.values, planar_ ? 2 : 1});
  }

 private:
  Matrix2 linear() const {
    return {1 + parameters[scale0], parameters[shear0], parameters[shear1], 1 + parameters[scale1]};
  }

  bool planar_;
  double log_weight_;
  Vector2 mean_;
  Matrix2 whitener_;
};

}  // namespace sdkde::detail
