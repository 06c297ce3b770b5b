// The transform of one column under which a model of normals fits it best.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "../core/search.hpp"
#include "../support/boundary.hpp"

namespace sdkde::detail {

/// Weighted rows in groups, each with a predictor. Within a group, y is taken to be normal about a
/// line in the predictor. With one group and no predictor, that is the plain normal likelihood.
SDKDE_ON_DEMAND struct Regression {
  struct Member {
    Index row;
    Index group;
    double count;
    double predictor = 0;
  };

  VectorXd x;
  std::vector<Member> members{};
  Index groups = 1;

  /// The log-likelihood of x at the best lines and variances, less a constant. Each variance is
  /// drawn towards the pooled one by two rows, so that a tiny group cannot dominate.
  double log_likelihood(const Transform& transform) const {
    MatrixXd y(2, x.size());
    for (Index i = 0; i < x.size(); ++i) {
      const Transform::Value value = transform.at(x[i]);
      y(0, i) = value.y;
      y(1, i) = value.slope == 1 ? 0 : std::log(value.slope);
    }
    MatrixXd sums = zeros(7, groups);  // of 1, m, y, m², m y and y², and then the group's origin
    double total = 0;
    for (const auto& [row, group, count, m] : members) {
      const Span<double> s = column(sums, group);
      if (s[0] == 0) s[6] = y(0, row);
      const double v = y(0, row) - s[6];
      const Small<6> terms{1, m, v, m * m, m * v, v * v};
      for (Index k = 0; k < 6; ++k) s[k] += count * terms[k];
      total += count * y(1, row);
    }
    VectorXd squares = filled(groups, 0);
    for (Index k = 0; k < groups; ++k) {
      const Values s = column(sums, k);
      if (s[0] == 0) continue;
      const double spread = s[3] - s[1] * s[1] / s[0];
      const double explained =
          spread > 1e-9 * s[3] ? square(s[4] - s[1] * s[2] / s[0]) / spread : 0;
      squares[k] = std::max(s[5] - s[2] * s[2] / s[0] - explained, 1e-14 * s[5]);
    }
    const double pooled = sum(squares) / sum(row_of(sums, 0));
    for (Index k = 0; k < groups; ++k)
      total -= sums(0, k) / 2 * std::log((squares[k] + 2 * pooled) / (sums(0, k) + 2));
    return std::isfinite(total) ? total : -infinity;
  }
};

/// One column's candidates: an asinh or none, and then the opening of some of its ends.
SDKDE_ON_DEMAND class AxisSearch {
 public:
  /// The asinh's centre as a position among the knots, and the logarithms of its scale and of the
  /// opening's, both in interquartile ranges.
  struct Choice {
    bool has_asinh = false;
    Vector3 p{0, 0, -1};
  };

  /// `extremes` are the whole sample's. Rows at a nonzero boundary density are mirrored there if
  /// `may_mirror`. Otherwise every finite end is opened.
  AxisSearch(const Sample& column, const Range& extremes, bool may_mirror)
      : axis_(column.axis(0)), extremes_(extremes), may_mirror_(may_mirror), fixed_(axis_) {
    const SortedValues sorted(column.column(0), column.weights());
    const Values x = sorted.values;
    quartiles_ = {sorted.quantile(0.25), sorted.quantile(0.75 + 1e-9)};
    if (quartiles_[0] == quartiles_[1]) quartiles_ = {extremes.lower, extremes.upper};
    if (axis_.is_periodic()) return;
    treat_ends(column);
    summarise(sorted, column.effective_size());
    place_knots(x);
  }

  bool is_free() const { return !axis_.is_periodic() && !is_mirrored_; }
  bool opens() const { return opened_[0] + opened_[1] > 0; }

  Transform transform(const Choice& choice, bool with_opening = true) const {
    using Kind = Transform::Step::Kind;
    Transform result = fixed_;
    if (choice.has_asinh) {
      const double position = std::clamp(choice.p[0], 0.0, real(knots_.cols() - 1));
      const Index k = std::min(static_cast<Index>(position), knots_.cols() - 2);
      const double centre = std::lerp(knots_(0, k), knots_(0, k + 1), position - real(k));
      const double least = std::lerp(knots_(1, k), knots_(1, k + 1), position - real(k));
      const double width =
          std::max(least, (quartiles_[1] - quartiles_[0]) * std::exp(std::min(choice.p[1], 2.0)));
      result.append(Kind::asinh, {centre, width, (extremes_.lower - centre) / width,
                                  (extremes_.upper - centre) / width});
    }
    if (!with_opening || !opens() || is_mirrored_) return result;
    open(result, std::exp(std::clamp(choice.p[2], -2.5, 1.5)));
    return result;
  }

  /// The best choice for the column alone, with an asinh or without.
  Choice by_normality(bool with_asinh) const {
    Choice best;
    if (!is_free()) return best;
    if (with_asinh) {
      const auto loss = [&](const Vector3& p) {
        return -marginal_.log_likelihood(transform({true, p}, false));
      };
      double least = infinity;
      for (Index k = 0; k < knots_.cols(); ++k) {
        const double narrowest = std::log(knots_(1, k) / (quartiles_[1] - quartiles_[0]));
        const bool is_inner = k > outer_knots && k + outer_knots + 1 < knots_.cols();
        for (const double scale : {narrowest, -1.0}) {
          const Vector3 p{real(k), scale, best.p[2]};
          const double value = is_inner || scale == narrowest ? loss(p) : infinity;
          if (value < least) best.p = p;
          least = std::min(least, value);
        }
      }
      best.p =
          descend([&, start = best.p](
                      const Vector3& p) { return loss(p) + ridge * (p - start).dot(p - start); },
                  best.p, 2, 0.5, 0.25);
      best.has_asinh = -loss(best.p) > marginal_.log_likelihood(fixed_) + tuning::transform_price;
    }
    return opens() ? refined(best, marginal_, 2) : best;
  }

  /// The best choice near this one for a regression, where an asinh must gain `price` nats.
  Choice by_regression(const Choice& start, const Choice& proposal, const Regression<>& regression,
                       double price) const {
    if (!is_free()) return start;
    const Choice plain =
        opens() ? refined({false, start.p}, regression, 2) : Choice{false, start.p};
    const Choice warped = refined({true, start.has_asinh ? start.p : proposal.p}, regression, 0);
    return regression.log_likelihood(transform(warped)) >
                   regression.log_likelihood(transform(plain)) + price
               ? warped
               : plain;
  }

 private:
  static constexpr Index outer_knots = 6;  // beyond each extreme
  static constexpr double ridge = 0.02;    // holds a parameter that has no effect

  /// Searches the parameters from `first` on.
  Choice refined(Choice choice, const Regression<>& regression, Index first) const {
    const Index count = (opens() ? 3 : 2) - first;
    const auto with = [&](const Vector3& moves) {
      Choice moved = choice;
      for (Index k = 0; k < count; ++k) moved.p[first + k] += moves[k];
      return moved;
    };

    return with(descend(
        [&](const Vector3& moves) {
          return ridge * moves.dot(moves) - regression.log_likelihood(transform(with(moves)));
        },
        {}, count, 0.6, 0.6));
  }

  /// The scale is in interquartile ranges of the transform so far.
  void open(Transform& transform, double scale) const {
    const double range = transform(quartiles_[1]) - transform(quartiles_[0]);
    // Kernels that spill over are spread across the gap between the end and the nearest row.
    const Axis ends = transform.range();
    const double nearest =
        std::min(opened_[0] > 0 ? transform(extremes_.lower) - ends.lower() : infinity,
                 opened_[1] > 0 ? ends.upper() - transform(extremes_.upper) : infinity);
    const double gap = nearest > 0 ? std::min(nearest / 2, scale * range) : range * nearest_;
    transform.append(Transform::Step::Kind::unbound, {scale * range, gap, opened_[0], opened_[1]});
  }

  /// A mirror is right where the density is nonzero at a bound, unless the rows span orders of
  /// magnitude from it. An end where it vanishes is opened if rows come near. Any other is left.
  void treat_ends(const Sample& column) {
    nearest_ = 1 / column.effective_size();
    const std::vector<Axis> ends = may_mirror_ ? nonzero_ends(column) : std::vector<Axis>();
    std::array<bool, 2> mirrors{};
    for (const bool upper : {false, true}) {
      if (std::isinf(upper ? axis_.upper() : axis_.lower())) continue;
      const Boundary<> boundary(column, upper);
      mirrors[upper] =
          may_mirror_ && std::isfinite(upper ? ends[0].upper() : ends[0].lower()) &&
          boundary.distance_of(0.9) < tuning::widest_mirrored * boundary.distance_of(0.1);
      opened_[upper] = !mirrors[upper] && (!may_mirror_ ||
                                           boundary.distance_of(0) < boundary.distance_of(0.1) / 2)
                           ? 1
                           : 0;
    }
    is_mirrored_ = mirrors[0] || mirrors[1];
    if (!is_mirrored_) return;
    if (opens()) open(fixed_, tuning::stretch_beside_mirror);
    // Levelling one end tilts the other, so two ends get two passes.
    for (int pass = 0; pass < (mirrors[0] && mirrors[1] ? 2 : 1); ++pass) {
      for (const bool upper : {false, true}) {
        const double slope =
            mirrors[upper] ? Boundary<>(transformed({fixed_}, column, Job()), upper).slope() : 0;
        if (slope == 0) continue;
        const double farthest = upper ? fixed_.range().upper() - fixed_(extremes_.lower)
                                      : fixed_(extremes_.upper) - fixed_.range().lower();
        fixed_.append(
            upper ? Transform::Step::Kind::level_upper : Transform::Step::Kind::level_lower,
            {slope, farthest});
      }
    }
  }

  /// About a hundred means stand for the sorted values, with the extreme ones on their own. The
  /// runs are laid out from both ends alike, so that the column's sign does not matter.
  void summarise(const SortedValues& sorted, double size) {
    const Index n = sorted.values.size();
    std::vector<double> means;
    const auto add_run = [&](Index first, Index count) {
      const Values weights(&sorted.weights[first], count);
      const Values x(&sorted.values[first], count);
      marginal_.members.push_back({std::ssize(means), 0, size * sum(weights)});
      means.push_back(
          std::clamp(dot(weights, x) / std::max(sum(weights), 1e-300), x[0], x[count - 1]));
    };
    for (Index done = 0; 2 * done < n;) {
      const Index count = 1 + std::min(done / 4, n / 48);
      if (2 * (done + count) > n) {
        add_run(done, n - 2 * done);
        break;
      }
      add_run(done, count);
      add_run(n - done - count, count);
      done += count;
    }
    marginal_.x = to_vector(means);
  }

  /// Centres for the asinh, each with its least scale. Outside the sample it acts as a logarithm,
  /// at distances from the spacing of the outermost rows up to a few interquartile ranges. Inside,
  /// its scale is at least the local spacing. Either way it cannot make a spike of one row.
  void place_knots(Values x) {
    const Index n = x.size();
    const double range = quartiles_[1] - quartiles_[0];
    const auto spacing = [&](Index i) {
      return std::max(x[std::min(n - 1, std::max<Index>(i + 2, 3))] -
                          x[std::max<Index>(0, std::min(i - 2, n - 4))],
                      1e-9 * range);
    };
    constexpr std::array<double, 4> shares{0, 0.05, 0.15, 0.35};
    const Index half = outer_knots + std::ssize(shares);
    knots_.resize(2, 2 * half);
    for (Index k = 0; k < half; ++k) {
      for (const bool upper : {false, true}) {
        const auto rank =
            static_cast<Index>(shares[to_size(std::max<Index>(k - outer_knots, 0))] * real(n - 1));
        const Index i = upper ? n - 1 - rank : rank;
        const double gap = std::min(spacing(i), range);
        const double distance =
            k < outer_knots ? gap * std::pow(4 * range / gap, 1 - real(k) / (outer_knots - 1)) : 0;
        const Span<double> knot = column(knots_, upper ? 2 * half - 1 - k : k);
        knot[0] = rank > 0 ? x[i] : upper ? extremes_.upper + distance : extremes_.lower - distance;
        knot[1] = k < outer_knots ? distance / 8 : gap;
      }
    }
    // The search is not symmetric, so the knots start from the side with the shorter tail.
    if (x[n - 1] - x[n / 2] >= x[(n - 1) / 2] - x[0]) return;
    for (Index k = 0; k < half; ++k)
      std::swap_ranges(&knots_(0, k), &knots_(0, k) + 2, &knots_(0, 2 * half - 1 - k));
  }

  Axis axis_;
  Range extremes_;
  bool may_mirror_;
  Transform fixed_;  // all of it, where an end is mirrored
  bool is_mirrored_ = false;
  std::array<double, 2> opened_{};  // 1 for the lower and the upper end, if it is opened
  double nearest_ = 0;              // where a row on an opened end counts as lying, in ranges
  Vector2 quartiles_;
  Regression<> marginal_;
  MatrixXd knots_;  // a column for each: a centre, and the least scale there
};

}  // namespace sdkde::detail
