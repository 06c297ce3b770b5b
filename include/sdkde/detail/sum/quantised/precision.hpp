#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "../costs.hpp"
#include "block.hpp"

namespace sdkde::detail {

#ifdef SDKDE_AVX2

/// How the fixed-point engine rounds. Terms above `largest` are summed exactly. The others become
/// whole multiples of largest / 8,000, and multiply coordinates of ten bits, so that 256 such
/// products fit in 32 bits. Both are rounded at random, which leaves no bias.
class FixedPointPrecision {
 public:
  static constexpr double term_levels = 8000;
  static constexpr double coordinate_levels = 1022;

  double radius;
  double largest;
  double cost;

  /// It is chosen on the terms between a few of the sources and a subsample.
  explicit FixedPointPrecision(const Sources& sources)
      : n_(real(sources.size())), d_(real(sources.dimension())), allowed_(19 * sources.tolerance) {
    constexpr Index probes = 16;
    constexpr double exact_share = 0.002;  // which takes about a tenth of the time
    const Index count = std::min<Index>(sources.size() / 4, 4096);
    const MatrixXd z = sources.whitened(sources.sample.points(), some_rows(sources.size(), count));
    const VectorXd norms = squared_norms(z);
    radius = QuantisedBlock::radius_for(z);
    mean_square_ =
        sum_over(count, [&](Index i) { return std::min(norms[i], square(radius)); }) / real(count);

    MatrixXd squares = new_matrix(count, probes);
    for (Index i = 0; i < probes; ++i) {
      squared_distances(z, z, i * count / probes, column(squares, i));
      squares(i * count / probes, i) = infinity;
    }
    VectorXd sorted = to_vector(squares);
    const double nearest =
        order_statistic(sorted, static_cast<Index>(exact_share * real(sorted.size())));
    // Up to this size the terms' rounding takes a fifth of the allowance, even for a lone source.
    const double harmless = allowed_ / 5 / term_error(1, mean_square_);
    largest = std::min(std::max(std::exp(-nearest / 2), harmless), 0.5);

    scale(squares, -0.5);
    const VectorXd terms = exponentials(to_vector(squares));
    const auto cost_now = [&] {
      double exact = 0;
      double doubtful = 0;
      for (Index i = 0; i < probes; ++i) {
        Vector2 sums;  // of the small terms, and of the large ones
        for (const double term : Values(terms).segment(i * count, count)) {
          sums[term > largest ? 1 : 0] += term * n_ / real(count);
          exact += term > largest ? 1 / real(terms.size()) : 0;
        }
        doubtful += vouches_for(sums[0], 1 + sums[0] + sums[1], norms[i * count / probes])
                        ? 0
                        : 1.0 / probes;
      }
      const Costs costs(sources, Goal::mean_shift);
      return costs.fixed_point(exact) + doubtful * costs.pruned(n_, 1);
    };
    // A lower limit takes more exact terms, but leaves fewer rows in doubt.
    std::pair best{cost_now(), largest};
    for (int halvings = 0; halvings < 3; ++halvings) {
      largest /= 2;
      best = std::min(best, {cost_now(), largest});
    }
    cost = best.first;
    largest = best.second;
  }

  double coordinate_step() const {
    return QuantisedBlock::step_for(radius) * QuantisedBlock::most_coordinate / coordinate_levels;
  }

  /// Below this, the terms of a clipped source cannot matter even all together.
  double negligible() const { return allowed_ / (64 * n_); }

  /// Whether a mean shift is within the tolerance, given the sum of its small terms, that of all,
  /// and its point's squared norm. Each error is taken at three of its standard deviations.
  bool vouches_for(double small, double total, double norm2) const {
    // Beyond this the exponents are too coarse even to tell which terms are large.
    constexpr double most_radius = 200;
    if (radius > most_radius) return false;
    // Rounding the point moves the mean by the terms' second moment times the point's error. By
    // Jensen's inequality their mean r² is at most 2 log(n / their sum).
    const double moment = 2 * small * std::log(n_ / std::max(small, 1e-300));
    const double of_point = 3 * QuantisedBlock::step_for(radius) / std::sqrt(12.0) * moment;
    // The sources' errors are independent on each axis, so two deviations of their norm are enough.
    const double of_sources = coordinate_step() * std::sqrt(d_ * largest * small);
    const double of_terms = term_error(largest, std::min(norm2, square(radius)));
    return Vector3{of_point, of_sources, of_terms}.norm() <= allowed_ * total;
  }

 private:
  /// Each of the n terms has a variance of at most a quarter of a squared unit.
  double term_error(double top, double norm2) const {
    return 3 * top / term_levels * std::sqrt(n_ / 4 * (norm2 + mean_square_));
  }

  double n_;
  double d_;
  double allowed_;
  double mean_square_;  // of the sources' norms
};

#endif

}  // namespace sdkde::detail
