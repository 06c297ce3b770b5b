#pragma once

#include <variant>

#include "../request.hpp"
#include "condensed.hpp"
#include "exponential_line.hpp"
#include "polynomial_line.hpp"

namespace sdkde::detail {

/// Sums of the exponential kernel and polynomial ones in 1-D, without the gradient. After one sort
/// a query costs O(log n).
class LineEngine {
 public:
  /// Rounding in the running sums grows with n, so the finest tolerances are left out.
  static bool applies(const Sources& sources, Goal goal) {
    return sources.dimension() == 1 && !wants_gradient(goal) && sources.tolerance >= 1e-9 &&
           (sources.kernel.decay() > 0 || sources.kernel.polynomial().size > 0);
  }

  LineEngine(const Sources& sources, const Job& job)
      : LineEngine(
            sources,
            SortedValues(sources.sample.points().col(0),
                         sources.sample.weighted() ? sources.sample.weights() : VectorXd(), job),
            job) {}

  /// On stand-ins for the sources.
  LineEngine(const Sources& sources, SortedValues sorted, const Job& job)
      : tolerance_(sources.tolerance / 2),
        log_unit_(sorted.weights.size() > 0 ? 0 : std::log(sources.sample.weight(0))),
        line_(build(sources, std::move(sorted), job.part(1, 1))) {}

  /// Answers what it can vouch for.
  void sum(const Request& request, const Job& job, Sums& sums, Answered& answered) const {
    // In rising order, each query finds in the cache what the last one read.
    const SortedValues queries(request.points.col(0), all_rows(answered.size()).cast<double>(),
                               job);
    job.for_each_run(answered.size(), 256, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i) {
        const std::optional<double> value = log_sum_at(queries.values[i], request.goal);
        const auto row = static_cast<Index>(queries.weights[i]);
        sums.log_sum[row] = value.value_or(0);
        answered[row] = value ? 1 : 0;
      }
    });
  }

  std::optional<double> log_sum_at(double x, Goal goal = Goal::log_sum) const {
    // What cancels is near x, and so no larger than the peak.
    const double tolerance = goal == Goal::sum ? infinity : tolerance_;
    const std::optional<double> value =
        std::visit([&](const auto& line) { return line.log_sum(x, tolerance); }, line_);
    return value ? std::optional(*value + log_unit_) : std::nullopt;
  }

 private:
  using Line = std::variant<PolynomialLine, ExponentialLine>;

  static Line build(const Sources& sources, SortedValues sorted, const Job& job) {
    const RadialKernel& kernel = sources.kernel;
    const double h = sources.bandwidth.widths()[0];

    if (kernel.decay() > 0) return ExponentialLine(std::move(sorted), h / kernel.decay(), job);
    return PolynomialLine(std::move(sorted), kernel.polynomial(), h * kernel.reach(), job);
  }

  double tolerance_;
  double log_unit_;  // of the sorted weights
  Line line_;
};

}  // namespace sdkde::detail
