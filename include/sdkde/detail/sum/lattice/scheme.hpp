// The lattice engine writes the Gaussian as B ∗ g ∗ B: sources are spread to the nodes by a
// B-spline B, the nodes are filtered by g along each axis, and queries gather by B again.
#pragma once

#include <array>
#include <utility>

#include "../../../engine.hpp"

namespace sdkde::detail {

/// The spline's order, the spacing and the filter's length that a tolerance calls for.
struct Scheme {
  int order;
  double spacing;  ///< in bandwidths
  double reach;    ///< of the filter, in bandwidths
  /// A value S can be trusted where it is at least `floor`, and `share` of the lattice's peak.
  double floor;
  double share;

  /// How far past the sources a patch answers.
  double margin;

  bool operator==(const Scheme&) const = default;

  /// For `count` sources in all. `peak` is a guess at max S. A poor one sends more queries to the
  /// direct engine, and does no other harm.
  static Scheme design(int order, const Sources& sources, Index count, const Request& request,
                       double peak) {
    const Goal goal = request.goal;
    const double tolerance = sources.tolerance;
    const auto d = static_cast<double>(sources.dimension());
    // Deep enough for a lone source and, unless the queries are the sources, for its surroundings.
    const double depth = std::log(static_cast<double>(count)) + (goal == Goal::mean_shift ? 1 : 5);
    const double fall = goal == Goal::sum ? 0 : std::max(3.0, depth + std::log(peak));
    const double cut = goal == Goal::sum ? tolerance / 12 : std::exp(-depth) * tolerance / 2;

    // Aliasing at the sampling frequency Ω puts a relative error of 2 He(r) / Ωᵖ in the term of a
    // source r away, once in spreading and once in gathering, and Ω times that in its gradient.
    // At a given value the worst case is all the mass at one distance.
    double frequency = 0;
    for (const double r : {0.0, std::sqrt(2 * fall)}) {
      const double size = 2 * hermite_envelope(order, r) * (r == 0 ? d : 1);
      const double allowed = tolerance * (goal == Goal::sum ? 1 : 1 + r * r / 2);
      const double spread = r == 0 ? 0.65 * std::sqrt(order) : 1;  // of the Gaussian's own spectrum
      if (goal != Goal::mean_shift) {
        frequency = std::max(frequency, std::pow(3 * size / allowed, 1.0 / order) + spread);
      }
      if (wants_gradient(goal)) {
        const double slack = goal == Goal::mean_shift ? 10 * tolerance : 5 * allowed;
        frequency = std::max(frequency, std::pow(size / slack, 1.0 / (order - 1)) + spread);
      }
    }
    // What the Gaussian has at Ω / 2 is aliased too, and magnified (π/2)²ᵖ times by the filter.
    const double nyquist = std::sqrt(2 * (order * 0.9 + fall / 2 - std::log(tolerance)));
    const double reach = std::sqrt(-2 * std::log(cut));
    // Where an absolute error is allowed, values are of use out to where they vanish.
    const bool is_absolute = goal == Goal::sum || !request.log_floors.empty();
    return {.order = order,
            .spacing = 2 * pi / std::max(frequency, 2 * nyquist),
            .reach = reach,
            .floor = goal == Goal::sum ? -infinity : std::exp(-depth),
            .share = goal == Goal::sum ? 0 : std::exp(-fall),
            .margin = is_absolute                ? reach
                      : goal == Goal::mean_shift ? 0.5
                                                 : 3.5};
  }

  Index half_width() const { return static_cast<Index>(std::ceil(reach / spacing)); }

  /// g at the nodes −half_width ... half_width. Its transform is e^(−ω²/2) / sinc²ᵖ(ω s/2): a
  /// Gaussian of variance v = 1 − p s²/6 times a series in ω², whose terms become Hermite
  /// functions. Unlike a numerical transform, that keeps the tails' relative accuracy.
  VectorXd filter() const {
    const double variance = 1 - order * spacing * spacing / 6;
    const Series series = correction(spacing * spacing / (4 * variance));
    const Index half = half_width();
    VectorXd taps(2 * half + 1);
    for (Index t = 0; t <= half; ++t) {
      const double x = static_cast<double>(t) * spacing / std::sqrt(variance);
      double sum = 0;
      double even = 1;  // He_2k(x)
      double odd = x;   // He_2k+1(x)
      for (std::size_t k = 0; k < series.size(); ++k) {
        sum += (k % 2 == 0 ? series[k] : -series[k]) * even;
        even = x * odd - static_cast<double>(2 * k + 1) * even;
        odd = x * even - static_cast<double>(2 * k + 2) * odd;
      }
      taps[half - t] = taps[half + t] = sum * std::exp(-x * x / 2) / std::sqrt(variance);
    }
    return taps;
  }

 private:
  using Series = std::array<double, 17>;

  /// |He_p(r)| without its zeros.
  static double hermite_envelope(int p, double r) {
    double previous = 1;
    double current = r;
    for (int k = 1; k < p; ++k) previous = std::exchange(current, r * current - k * previous);
    return std::sqrt(current * current + p * previous * previous);
  }

  /// The coefficients of y in exp(−p x²/3) / sinc²ᵖ(x), where x² = scale · y.
  Series correction(double scale) const {
    Series sinc{1};
    Series log_sinc{};
    Series result{1};
    for (std::size_t n = 1; n < result.size(); ++n) {
      const auto count = static_cast<double>(n);
      log_sinc[n] = sinc[n] = -sinc[n - 1] * scale / (2 * count * (2 * count + 1));
      for (std::size_t k = 1; k < n; ++k)
        log_sinc[n] -= static_cast<double>(k) * log_sinc[k] * sinc[n - k] / count;
      for (std::size_t k = 2; k <= n; ++k) {
        result[n] -= 2 * order * static_cast<double>(k) * log_sinc[k] * result[n - k] / count;
      }
    }
    return result;
  }
};

}  // namespace sdkde::detail
