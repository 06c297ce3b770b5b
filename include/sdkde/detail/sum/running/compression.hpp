#pragma once

#include <array>
#include <optional>

#include "../../../engine.hpp"
#include "../../core/small.hpp"
#include "../../core/sort.hpp"

namespace sdkde::detail {

/// Many 1-D sources and few queries, where the error may be relative to the peak. The line is cut
/// wherever some query's kernel has a corner, and finely enough that each kernel is a cubic between
/// cuts. Two sources with an interval's first four moments then stand for all of it, in one pass.
class QuadratureCompression {
 public:
  /// None where it would not save a sort, or where stand-ins could not be placed finely enough.
  static std::optional<QuadratureCompression> of(const Sources& sources, Values queries) {
    if (queries.empty()) return std::nullopt;
    const Range range = range_of(queries);
    const double h = sources.bandwidth.widths()[0];
    const double reach = h * sources.kernel.reach_among(sources.size(), sources.tolerance / 8);
    const double lower = std::max(range.lower - reach, sources.sample.lower()[0] - h);
    const double upper = std::min(range.upper + reach, sources.sample.upper()[0] + h);
    const double steps = (upper - lower) / (1.5 * h * std::pow(sources.tolerance, 0.25)) + 1;
    const double count = steps + 3 * real(queries.size());
    if (!(lower < upper) || 8 * count > static_cast<double>(sources.size())) return std::nullopt;

    if (sources.rounding * std::max(-lower, upper) / h > sources.tolerance / 8) return std::nullopt;

    const auto even = static_cast<Index>(steps) + 1;
    VectorXd cuts(even + 3 * queries.size());
    for (Index i = 0; i < even; ++i) cuts[i] = std::lerp(lower, upper, real(i) / real(even - 1));
    for (Index i = 0; i < 3 * queries.size(); ++i)
      cuts[even + i] =
          std::clamp(queries[i / 3] + static_cast<double>(i % 3 - 1) * reach, lower, upper);
    return QuadratureCompression(SortedValues(cuts).values, h);
  }

  /// The stand-ins' weights total the share of the sample that is within the queries' reach.
  SortedValues compress(const Sample& sample, const Job& job) const {
    const Index intervals = cuts_.size() - 1;
    // A share has more rows than moments, so that memory does not grow with the threads.
    const Index step =
        std::max({Index{1} << 16, 4 * intervals, divide_up(sample.size(), job.threads())});
    MatrixXd moments = zeros(4 * intervals, divide_up(sample.size(), step));
    job.for_each_run(sample.size(), step, [&](Index first, Index count) {
      measure(sample, first, count, &moments(0, first / step));
    });
    for (Index i = 1; i < moments.cols(); ++i) add(column(moments, 0), column(moments, i));

    VectorXd places(2 * intervals);
    VectorXd weights(2 * intervals);
    for (Index k = 0; k < intervals; ++k) {
      const auto [offsets, masses] = gauss_rule(&moments(4 * k, 0));
      for (const Index i : {0, 1}) {
        places[2 * k + i] = std::clamp(cuts_[k] + h_ * offsets[i], cuts_[k], cuts_[k + 1]);
        weights[2 * k + i] = masses[i];
      }
    }
    return SortedValues(places, weights);
  }

 private:
  QuadratureCompression(VectorXd cuts, double h)
      : cuts_(std::move(cuts)),
        h_(h),
        guesses_(4 * cuts_.size() + 1),
        scale_(static_cast<double>(4 * cuts_.size()) / (cuts_[cuts_.size() - 1] - cuts_[0])) {
    for (int cell = 0, k = 0; cell < guesses_.size(); ++cell) {
      while (k + 2 < cuts_.size() && (cuts_[k + 1] - cuts_[0]) * scale_ < cell) ++k;
      guesses_[cell] = k;
    }
  }

  /// For each interval, adds Σ w uᵏ for k = 0 to 3, where u is in bandwidths from its start.
  void measure(const Sample& sample, Index first, Index count, double* sums) const {
    const double* const cuts = cuts_.data();
    const double* const values = sample.points().data();
    const double lower = cuts[0];
    const double upper = cuts[cuts_.size() - 1];
    const double scale = scale_;
    const double unit = 1 / h_;
    const double equal = sample.weight(0);
    const bool weighted = sample.weighted();
    const int* const guesses = guesses_.data();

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
        const Small<4> terms{weight, weight * u, weight * (u * u), weight * u * (u * u)};
        SDKDE_UNROLL
        for (Index power = 0; power < 4; ++power) sums[4 * k + power] += terms[power];
      }
    }
  }

  /// About the mean, the nodes are the roots of u² − u μ₃ / μ₂ − μ₂.
  static std::array<Vector2, 2> gauss_rule(const double* sums) {
    const Small<4> m = Small<4>{sums[0], sums[1], sums[2], sums[3]} / (sums[0] > 0 ? sums[0] : 1);
    const double variance = m[2] - m[1] * m[1];
    if (variance <= 1e-7 * m[2]) return {Vector2::all(m[1]), Vector2{sums[0], 0}};
    const double lean = (m[3] - m[1] * (3 * variance + m[1] * m[1])) / (2 * variance);
    const double half = std::sqrt(lean * lean + variance);
    return {Vector2{m[1] + lean - half, m[1] + lean + half},
            Vector2{half + lean, half - lean} * (sums[0] / (2 * half))};
  }

  VectorXd cuts_;
  double h_;
  VectorXi guesses_;  // the first interval that meets each of many equal cells
  double scale_;      // cells in a unit
};

}  // namespace sdkde::detail
