#pragma once

#include <optional>

#include "../../core/polynomial.hpp"
#include "../../core/small.hpp"
#include "../../core/sort.hpp"

namespace sdkde::detail {

/// Σ wᵢ p(|x − xᵢ| / reach) over sorted sources within reach. On each side of x that is a
/// combination of the sources' moments, and those over any range are a difference of running sums.
class PolynomialLine {
 public:
  PolynomialLine(SortedValues sources, const Polynomial& profile, double reach, const Job& job)
      : sources_(std::move(sources)),
        profile_(profile),
        reach_(reach),
        segments_(sources_.values.size() / chunk),
        moments_(new_matrix(static_cast<Index>(profile.size), segments_.size())) {
    for (Index c = 0, start = 0; c < segments_.size(); ++c) {
      if (place((c + 1) * chunk - 1) - place(start * chunk) > reach) start = c;
      segments_[c] = static_cast<int>(start);
    }
    job.for_each_run(segments_.size(), 4096, [&](Index first, Index count) {
      for (Index c = first; c < first + count; ++c) measure(c);
    });
    for (Index c = 1; c < segments_.size(); ++c) {
      if (segments_[c] < c) add(column(moments_, c), column(moments_, c - 1));
    }
    for (std::size_t k = 0; k < profile.size; ++k)
      rounding_ += 2e-15 * std::ldexp(std::abs(profile.coefficients[k]), static_cast<int>(k));
  }

  /// None where cancellation may have cost more than the tolerance.
  std::optional<double> log_sum(double x, double tolerance) const {
    const double* const all = sources_.values.data();
    const double* const end = all + sources_.values.size();
    const double* const first =
        std::partition_point(all, end, [&](double source) { return x - source >= reach_; });
    const double* const last =
        std::partition_point(first, end, [&](double source) { return source - x < reach_; });
    const Index middle = std::lower_bound(first, last, x) - all;
    Total total;
    add_side(x, 1, first - all, middle, total);
    add_side(x, -1, middle, last - all, total);
    const double sum = std::max(0.0, total.sum);
    return total.weight * rounding_ / tolerance <= sum ? std::optional(std::log(sum))
                                                       : std::nullopt;
  }

 private:
  /// Running sums are kept for chunks of this many sources. They start again with each segment of
  /// chunks, a reach long, and are taken about its middle.
  static constexpr Index chunk = 16;

  struct Total {
    double sum = 0;
    double weight = 0;  // of all that was added or subtracted
  };

  double place(Index i) const { return sources_.values[i]; }

  /// In reaches from the middle of chunk c's segment.
  double offset(double x, Index c) const {
    return (x - place(segments_[c] * chunk)) / reach_ - 0.5;
  }

  void measure(Index c) {
    Small<chunk> offsets;
    Small<chunk> terms;
    for (Index i = 0; i < chunk; ++i) {
      offsets[i] = std::min(offset(place(c * chunk + i), c), 1.0);  // a wider chunk is never used
      terms[i] = sources_.weight(c * chunk + i);
    }
    for (double& moment : column(moments_, c)) {
      moment = sum({terms.values, chunk});
      terms = terms * offsets;
    }
  }

  /// Sources [begin, end), which lie below x if `side` is 1 and above it if −1.
  void add_side(double x, double side, Index begin, Index end, Total& total) const {
    const Index first = divide_up(begin, chunk);
    const Index last = end / chunk;
    if (first >= last) return add_each(x, begin, end, total);
    add_each(x, begin, first * chunk, total);
    add_each(x, last * chunk, end, total);
    for (Index c = last - 1; c >= first; c = segments_[c] - 1) {
      const Polynomial local = profile_.about(side * offset(x, c), -side);
      for (Index k = 0; k < moments_.rows(); ++k) {
        const double before = segments_[c] < first ? moments_(k, first - 1) : 0;
        total.sum += local.coefficients[to_size(k)] * (moments_(k, c) - before);
      }
      total.weight += moments_(0, c);
    }
  }

  void add_each(double x, Index begin, Index end, Total& total) const {
    for (Index i = begin; i < end; ++i) {
      total.sum += sources_.weight(i) * profile_(std::abs(x - place(i)) / reach_);
      total.weight += sources_.weight(i);
    }
  }

  SortedValues sources_;
  Polynomial profile_;
  double reach_;
  VectorXi segments_;  // each chunk's segment, by its first chunk
  MatrixXd moments_;   // a column for each chunk
  double rounding_ = 0;
};

}  // namespace sdkde::detail
