#pragma once

#include <cmath>
#include <optional>
#include <utility>

#include "../../../engine.hpp"

namespace sdkde::detail {

/// The sum of one source, which is the kernel itself. It is exact.
class SingleSourceEngine final : public Engine {
 public:
  explicit SingleSourceEngine(const Sources& sources) : sources_(sources) {}

  bool applies(const Request& /*request*/) const override { return true; }

  double cost(const Request& request) const override {
    return real(request.points.rows() * sources_.dimension() * sources_.dimension());
  }

  void evaluate(const Request& request, const Job& job, Sums& sums) const override {
    job.for_each_run(request.points.rows(), 2048, [&](Index first, Index count) {
      MatrixXd z = copy_of(request.points.middle_rows(first, count));
      sources_.whiten(z);
      const VectorXd squares = squared_norms(z);
      for (Index i = 0, row = first; i < count; ++i, ++row) {
        if (std::exchange(sums.answered[to_size(row)], 1) == 1) continue;
        const bool is_left_out = request.self == SelfTerm::left_out && request.own_source(row) == 0;
        const double log_sum = is_left_out ? -infinity : log_kernel(squares[i]);
        if (sums.log_sum.size() > 0) sums.log_sum[row] = log_sum;
        if (sums.gradient.size() == 0) continue;
        const bool has_slope = log_sum > -infinity && squares[i] > 0;
        const double pull = has_slope ? log_slope(std::sqrt(squares[i]), log_sum) : 0;
        for (Index j = 0; j < z.cols(); ++j) sums.gradient(row, j) = has_slope ? pull * z(i, j) : 0;
      }
    });
  }

  bool prepare_for_points(const Job& /*job*/) const override { return true; }

  std::optional<double> log_sum_at(Points point, double /*log_floor*/) const override {
    const PointBuffer z(point.cols());
    copy(point, z.row());
    sources_.whiten(z.row());
    return log_kernel(dot(z.values(), z.values()));
  }

 private:
  double log_kernel(double r2) const {
    return r2 < infinity ? sources_.kernel.log_at_square(r2) : -infinity;
  }

  /// (log k)′(r) / r.
  double log_slope(double r, double log_k) const {
    double slope = r;
    sources_.kernel.differentiate({&slope, 1});
    return slope / (sources_.kernel.is_compact() ? r * std::exp(log_k) : r);
  }

  const Sources& sources_;
};

}  // namespace sdkde::detail
