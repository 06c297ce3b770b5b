// What the density does at the ends of a support.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "../core/small.hpp"
#include "../statistics/quantile.hpp"
#include "../statistics/subsample.hpp"
#include "../tuning.hpp"
#include "crossing.hpp"

namespace sdkde::detail {

/// The density near one bound, by local likelihood on the rows' distances t from it.
SDKDE_ON_DEMAND class Boundary {
 public:
  /// `column` is a 1-D sample, and its bound on this side is finite.
  Boundary(const Sample& column, bool upper) : rows_(distances(column, upper), column.weights()) {}

  /// The distance within which lies this share of the weight.
  double distance_of(double share) const { return rows_.quantile(share); }

  /// Whether the density stays above 0 there. It fits p ∝ tᵃ exp(b t) to the nearest 2.5 n^0.7
  /// rows, and says yes if a is within noise of 0, or below. A peak further in can hide a low
  /// floor, so it halves that window too, and says yes if a + its standard error < ½ on any of
  /// those.
  bool is_nonzero() const {
    if (size() < least_rows) return false;
    const Index widest = std::clamp(static_cast<Index>(2.5 * std::pow(real(size()), 0.7)),
                                    least_rows / 2, size() / 2);
    if (t(widest / 20) == 0) return true;
    for (Index rows = widest; rows == widest || rows >= 60; rows /= 2) {
      const Estimate a = fit(rows, [](double u) {
        return Vector2{std::log(std::max(u, 1e-3)), u};
      });
      if (!a.exists()) return t(rows / 2) < t(rows - 1) / 2;
      if (a.value < (rows == widest ? std::clamp(tuning::vanishing_significance * a.error, 0.3, 1.0)
                                    : 0.5 - a.error))
        return true;
    }
    return false;
  }

  /// The slope of log p inwards from the bound, or 0 if it is not clear. It is that of a parabola,
  /// on the widest window that agrees with all the narrower ones (Lepski's rule).
  double slope() const {
    std::array<Estimate, 21> agreed;
    std::size_t count = 0;
    for (int halvings = 20; halvings >= 0; --halvings) {
      const Index rows = size() >> halvings;
      if (rows < 2 * least_rows && halvings > 0) continue;
      const Estimate found = fit(rows, [](double u) { return Vector2{u, u * u}; });
      if (!found.exists() && count == 0) continue;
      if (!found.exists()) break;
      const Estimate slope{found.value / t(rows - 1), found.error / t(rows - 1)};
      const auto agrees = [&](const Estimate& narrower) {
        return std::abs(slope.value - narrower.value) < tuning::slope_agreement * narrower.error;
      };
      if (!std::all_of(agreed.data(), agreed.data() + count, agrees)) {
        count -= count > 1 ? 1 : 0;  // the last to agree is already biased
        break;
      }
      agreed[count++] = slope;
    }
    const bool is_clear = count > 0 && std::abs(agreed[count - 1].value) >=
                                           tuning::slope_significance * agreed[count - 1].error;
    return is_clear ? agreed[count - 1].value : 0;
  }

 private:
  static constexpr Index least_rows = 16;

  struct Estimate {
    double value = 0;
    double error = infinity;

    bool exists() const { return error < infinity; }
  };

  static VectorXd distances(const Sample& column, bool upper) {
    VectorXd values = to_vector(column.column(0));
    upper ? scale(values, -1, column.axis(0).upper()) : scale(values, 1, -column.axis(0).lower());
    return values;
  }

  Index size() const { return rows_.values.size(); }
  double t(Index i) const { return rows_.values[i]; }

  /// θ₀ in log p = θ · basis(u), where u spans the nearest rows from 0 to 1. Newton's method
  /// matches the basis' means, and the inverse of its covariance gives the standard error.
  Estimate fit(Index rows, Vector2 (*basis)(double)) const {
    const double width = t(rows - 1);
    if (width == 0) return {};
    const Values weights(rows_.weights.data(), rows);
    Vector2 observed;
    for (Index i = 0; i < rows; ++i) observed += basis(t(i) / width) * weights[i];
    observed = observed / sum(weights);

    Vector2 theta;
    for (int step = 0; step < 30 && theta.norm() < 200; ++step) {
      constexpr int nodes = 128;
      double mass = 0;
      Vector2 mean;
      Matrix2 second = Matrix2::zero();
      for (int i = 0; i < nodes; ++i) {
        const Vector2 value = basis((i + 0.5) / nodes);
        const double density = std::exp(theta.dot(value));
        mass += density;
        mean += value * density;
        second = second + Matrix2::outer(value, value * density);
      }
      mean = mean / mass;
      const Matrix2 inverse = (second * (1 / mass) - Matrix2::outer(mean, mean)).inverse();
      const Vector2 move = inverse * (observed - mean);
      theta += move;
      if (move.norm() < 1e-6)
        return {theta[0], std::sqrt(inverse.a * dot(weights, weights)) / sum(weights)};
    }
    return {};
  }

  SortedValues rows_;
};

/// Whether a periodic column has rows all round: its gap at the seam is no wider than chance
/// leaves.
SDKDE_ON_DEMAND bool fills_period(const Sample& column) {
  SortedValues sorted(thin(column, 4096).points());
  const Span<double> values = sorted.values;
  const double gap = 1 - (values.end()[-1] - values[0]) / column.axis(0).length();
  const double distinct = real(std::unique(values.begin(), values.end()) - values.begin());
  const double by_chance = (std::log(distinct) + 3) / distinct;  // in one sample of twenty
  return gap < std::max(by_chance, std::min(0.3, 60 / distinct));
}

/// The sample's support with only the ends at which its density does not vanish. Above 1-D, a bound
/// with under 1% of the weight within a fifth of the interquartile range is passed over.
SDKDE_ON_DEMAND std::vector<Axis> nonzero_ends(const Sample& sample) {
  std::vector<Axis> axes = sample.support();
  const Sample few = axes.empty() ? sample : thin(sample, 16384);
  for (Index j = 0; j < std::ssize(axes); ++j) {
    Axis& axis = axes[to_size(j)];
    if (axis.is_real()) continue;
    const Sample column = column_of(few, j);
    const auto is_nonzero = [&](bool upper) {
      if (std::isinf(upper ? axis.upper() : axis.lower())) return false;
      const Boundary<> boundary(column, upper);
      const bool is_remote = boundary.distance_of(0.01) >
                             (boundary.distance_of(0.75) - boundary.distance_of(0.25)) / 5;
      return !(is_remote && sample.dimension() > 1) && boundary.is_nonzero();
    };
    if (axis.is_periodic()) {
      axis = fills_period(column) ? axis : Axis::real();
    } else {
      axis = Axis::bounded(is_nonzero(false) ? axis.lower() : -infinity,
                           is_nonzero(true) ? axis.upper() : infinity);
    }
  }
  return axes;
}

/// The sample continued past these ends by its images, so that a model fitted to it meets no cliff
/// there. Before each axis doubles it, it is thinned to half of `most` rows.
SDKDE_ON_DEMAND Sample unfolded(Sample sample, const std::vector<Axis>& ends, Index most) {
  for (Index j = 0; j < std::ssize(ends); ++j) {
    const Axis& axis = ends[to_size(j)];
    if (axis.is_real()) continue;
    sample = thin(sample.with_support({}), most / 2);
    std::vector<int> rows;
    std::vector<double> places;
    for (int i = 0; const double x : sample.column(j)) {
      const Images below(axis, x, false);
      const Images above(axis, x, true);
      for (const double place :
           {x, below.depth() < above.depth() ? below.place() : above.place()}) {
        rows.push_back(i);
        places.push_back(place);
      }
      ++i;
    }
    const Sample doubled = subsample(sample, rows);
    MatrixXd points = doubled.points();
    std::copy(places.begin(), places.end(), &points(0, j));
    sample = doubled.moved_to(std::move(points)).with_effective_size(2 * sample.effective_size());
  }
  return sample.with_support({});
}

}  // namespace sdkde::detail
