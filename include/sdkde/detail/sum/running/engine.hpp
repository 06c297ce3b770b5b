#pragma once

#include <cmath>
#include <concepts>
#include <optional>
#include <utility>

#include "../../../engine.hpp"
#include "../../core/lazy.hpp"
#include "exponential_line.hpp"
#include "polynomial_line.hpp"

namespace sdkde::detail {

/// Sums of the exponential kernel and polynomial ones in 1-D, without the gradient. After one sort
/// a query costs O(log n). `Line` is `ExponentialLine` or `PolynomialLine`.
template <class Line>
class RunningSumEngine final : public Engine {
 public:
  explicit RunningSumEngine(const Sources& sources) : sources_(sources) {}

  /// Rounding in the running sums grows with n, so the finest tolerances are left out.
  bool applies(const Request& request) const override {
    return sources_.dimension() == 1 && !wants_gradient(request.goal) && sources_.tolerance >= 1e-9;
  }

  double cost(const Request& request) const override {
    return 25 * real(sources_.size()) + 100 * real(request.points.rows());
  }

  void evaluate(const Request& request, const Job& job, Sums& sums) const override {
    const Line& sorted = line(job.part(0, 0.5));
    // What cancels is near the query, and so no larger than the peak.
    const double tolerance = request.goal == Goal::sum ? infinity : sources_.tolerance / 2;
    // In rising order, each query finds in the cache what the last one read.
    const VectorXi order = rising_order(request.points.col(0), job);
    const double unit = log_unit();
    job.part(0.5, 1).for_each_run(order.size(), 256, [&](Index first, Index count) {
      const VectorXd places = take(request.points.col(0), {&order[first], count});
      for (Index i = 0; i < count; ++i) {
        const std::optional<double> value = sorted.log_sum(places[i], tolerance);
        sums.log_sum[order[first + i]] = value.value_or(0) + unit;
        sums.answered[to_size(order[first + i])] = value ? 1 : 0;
      }
    });
  }

  bool prepare_for_points(const Job& job) const override {
    if (!applies({})) return false;
    line(job);
    return true;
  }

  std::optional<double> log_sum_at(Points point, double /*log_floor*/) const override {
    const std::optional<double> value = line(Job()).log_sum(point(0, 0), sources_.tolerance / 2);
    return value ? std::optional(*value + log_unit()) : std::nullopt;
  }

 private:
  /// Equal weights are sorted as 1 each.
  double log_unit() const {
    return sources_.sample.weighted() ? 0 : std::log(sources_.sample.weight(0));
  }

  Line build(SortedValues sorted, const Job& job) const {
    const RadialKernel& kernel = sources_.kernel;
    const double h = sources_.bandwidth.pivots()[0];
    if constexpr (std::same_as<Line, ExponentialLine>) {
      return {std::move(sorted), h / kernel.decay(), job};
    } else {
      return {std::move(sorted), kernel.polynomial(), h * kernel.reach(), job};
    }
  }

  const Line& line(const Job& job) const {
    return line_.get([&] {
      return build(SortedValues(sources_.sample.column(0), sources_.sample.unequal_weights(), job),
                   job.part(1, 1));
    });
  }

  const Sources& sources_;
  Lazy<Line> line_;
};

}  // namespace sdkde::detail
