#pragma once

#include <array>
#include <optional>

#include "../../base/value_sort.hpp"
#include "../request.hpp"

namespace sdkde::detail {

/// Many 1-D sources and few queries, where the error may be relative to the peak. The line is cut
/// wherever some query's kernel has a corner, and finely enough that each kernel is a cubic between
/// cuts. Two sources with an interval's first four moments then stand for all of it, in one pass.
class Condenser {
 public:
  /// None where it would not save a sort, or where stand-ins could not be placed finely enough.
  static std::optional<Condenser> of(const Sources& sources, const Points& queries) {
    const double h = sources.bandwidth.widths()[0];
    const double reach = h * sources.kernel.reach_among(sources.size(), sources.tolerance / 8);
    const double lower = std::max(queries.minCoeff() - reach, sources.sample.lower()[0] - h);
    const double upper = std::min(queries.maxCoeff() + reach, sources.sample.upper()[0] + h);
    const double steps = (upper - lower) / (1.5 * h * std::pow(sources.tolerance, 0.25)) + 1;
    const double count = steps + 3 * static_cast<double>(queries.rows());
    if (!(lower < upper) || 8 * count > static_cast<double>(sources.size())) return std::nullopt;

    const double blur = sources.blur * std::max(-lower, upper) / h;
    if (blur > sources.tolerance / 8) return std::nullopt;

    const auto even = static_cast<Index>(steps) + 1;
    VectorXd cuts(even + 3 * queries.rows());
    cuts.head(even) = VectorXd::LinSpaced(even, lower, upper);
    for (Index i = 0; i < 3 * queries.rows(); ++i)
      cuts[even + i] =
          std::clamp(queries(i / 3, 0) + static_cast<double>(i % 3 - 1) * reach, lower, upper);
    return Condenser(SortedValues(cuts).values, h);
  }

  /// The stand-ins' weights total the share of the sample that is within the queries' reach.
  SortedValues condense(const Sample& sample, const Job& job) const {
    const Index intervals = cuts_.size() - 1;
    const Index step = std::max<Index>(1 << 16, divide_up(sample.size(), job.threads()));
    std::vector<Moments> shares(to_size(divide_up(sample.size(), step)),
                                Moments::Zero(4, intervals));
    job.for_each_run(sample.size(), step, [&](Index first, Index count) {
      measure(sample, first, count, shares[to_size(first / step)]);
    });
    for (std::size_t i = 1; i < shares.size(); ++i) shares[0] += shares[i];

    VectorXd places(2 * intervals);
    VectorXd weights(2 * intervals);
    for (Index k = 0; k < intervals; ++k) {
      const auto [offsets, masses] = gauss_rule(shares[0].col(k));
      places.segment<2>(2 * k) = (cuts_[k] + h_ * offsets).min(cuts_[k + 1]).max(cuts_[k]);
      weights.segment<2>(2 * k) = masses;
    }
    return SortedValues(places, weights);
  }

 private:
  /// For each interval, Σ w uᵏ, where u is in bandwidths from its start.
  using Moments = Eigen::Array4Xd;

  Condenser(VectorXd cuts, double h)
      : cuts_(std::move(cuts)),
        h_(h),
        guesses_(4 * cuts_.size() + 1),
        scale_(static_cast<double>(4 * cuts_.size()) / (cuts_[cuts_.size() - 1] - cuts_[0])) {
    for (int cell = 0, k = 0; cell < guesses_.size(); ++cell) {
      while (k + 2 < cuts_.size() && (cuts_[k + 1] - cuts_[0]) * scale_ < cell) ++k;
      guesses_[cell] = k;
    }
  }

  void measure(const Sample& sample, Index first, Index count, Moments& moments) const {
    const double* const cuts = cuts_.data();
    const double* const values = sample.points().data();
    const double lower = cuts[0];
    const double upper = cuts[cuts_.size() - 1];
    const double scale = scale_;
    const double unit = 1 / h_;
    const double equal = sample.weight(0);
    const bool weighted = sample.weighted();
    const int* const guesses = guesses_.data();
    double* const sums = moments.data();
    // Finding the intervals and adding to them are separate loops, so that many loads overlap.
    std::array<int, 256> intervals{};
    for (Index begin = first; begin < first + count; begin += std::ssize(intervals)) {
      const Index end = std::min(first + count, begin + std::ssize(intervals));
      for (Index i = begin; i < end; ++i) {
        const double x = values[i];
        const int k =
            x >= lower && x < upper ? guesses[static_cast<Index>((x - lower) * scale)] : -1;
        intervals[to_size(i - begin)] = k < 0 ? k : k + static_cast<int>(x >= cuts[k + 1]);
      }
      for (Index i = begin; i < end; ++i) {
        Index k = intervals[to_size(i - begin)];
        if (k < 0) continue;
        while (values[i] >= cuts[k + 1]) ++k;
        const double u = (values[i] - cuts[k]) * unit;
        const double weight = weighted ? sample.weight(i) : equal;
        const Eigen::Array2d low(weight, weight * u);
        Eigen::Array2d::Map(sums + 4 * k) += low;
        Eigen::Array2d::Map(sums + 4 * k + 2) += low * (u * u);
      }
    }
  }

  /// About the mean, the nodes are the roots of u² − u μ₃ / μ₂ − μ₂.
  static std::pair<Eigen::Array2d, Eigen::Array2d> gauss_rule(const Eigen::Array4d& sums) {
    const Eigen::Array4d m = sums / (sums[0] > 0 ? sums[0] : 1);
    const double variance = m[2] - m[1] * m[1];
    if (variance <= 1e-7 * m[2]) return {{m[1], m[1]}, {sums[0], 0}};
    const double lean = (m[3] - m[1] * (3 * variance + m[1] * m[1])) / (2 * variance);
    const double half = std::sqrt(lean * lean + variance);
    return {m[1] + lean + Eigen::Array2d(-half, half),
            sums[0] * Eigen::Array2d(half + lean, half - lean) / (2 * half)};
  }

  VectorXd cuts_;
  double h_;
  VectorXi guesses_;  // the first interval that meets each of many equal cells
  double scale_;      // cells in a unit
};

}  // namespace sdkde::detail
