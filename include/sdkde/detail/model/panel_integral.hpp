#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "../sum/kernel_sum.hpp"
#include "windowed_integral.hpp"

namespace sdkde::detail {

/// The integral of a Gaussian sum of many sources. The sum is interpolated by Chebyshev polynomials
/// on panels a bandwidth wide, and those are integrated.
SDKDE_ON_DEMAND class PanelIntegral {
 public:
  /// It is left empty where it would not pay.
  PanelIntegral(const Sources& sources, const SummedKernel& kernel, const Job& job)
      : starts_(starts_for(sources)), series_(zeros(nodes, std::ssize(starts_))) {
    if (empty()) return;
    MatrixXd cosines(nodes, nodes);  // T_k at node i
    for (int i = 0; i < nodes; ++i) {
      for (int k = 0; k < nodes; ++k) cosines(k, i) = std::cos(pi * k * (i + 0.5) / nodes);
    }
    MatrixXd points(series_.size(), 1);
    for (Index i = 0; i < points.size(); ++i)
      points(i, 0) = starts_[to_size(i / nodes)] + (1 + cosines(1, i % nodes)) / 2;
    scale(points, sources.bandwidth.pivots()[0], sources.origin[0]);

    const KernelSum sum({sources.sample, sources.bandwidth, sources.kernel, sources.tolerance / 32},
                        kernel.engines);
    const VectorXd logs = sum({points, Goal::sum}, job).log_sum;
    for (Index i = 0; i < logs.size(); ++i)
      add(column(series_, i / nodes), column(cosines, i % nodes),
          2 * std::exp(logs[i] - log_two_pi / 2) / nodes);
    for (Index panel = 0; panel < series_.cols(); ++panel) {
      series_(0, panel) /= 2;
      masses_.push_back(masses_.back() + std::max(0.0, within(panel, 1).below));
    }
  }

  bool empty() const { return starts_.empty(); }

  Mass at(double z) const {
    const auto next =
        to_size(std::upper_bound(starts_.begin(), starts_.end(), z) - starts_.begin());
    if (next == 0 || z >= starts_[next - 1] + 1) return {masses_[next], 0};
    const Mass part = within(static_cast<Index>(next - 1), 2 * (z - starts_[next - 1]) - 1);
    return {std::clamp(masses_[next - 1] + part.below, masses_[next - 1], masses_[next]),
            part.density};
  }

 private:
  static constexpr int nodes = 14;
  static constexpr double reach = 9;  // bandwidths, beyond which a Gaussian has no mass in double

  /// Where the panels that hold any mass start; none if there are too many.
  static std::vector<double> starts_for(const Sources& sources) {
    if (!sources.kernel.is_gaussian() || sources.tolerance == 0 || sources.size() < 500) return {};
    const double h = sources.bandwidth.pivots()[0];
    const double least = (sources.sample.lower()[0] - sources.origin[0]) / h;
    const double most = (sources.sample.upper()[0] - sources.origin[0]) / h;
    // Far from the origin, the panels' nodes could not be placed finely enough.
    const double farthest = std::max(-least, most) + std::abs(sources.origin[0]) / h;
    if (farthest * sources.rounding > sources.tolerance / 8) return {};

    const std::size_t budget = 200 + to_size(sources.size()) / 16;
    std::vector<double> starts;
    const auto cover = [&](double from, double to) {
      double start =
          std::max(std::floor(from) - reach, starts.empty() ? -infinity : starts.back() + 1);
      for (; start < to + reach && starts.size() <= budget; ++start) starts.push_back(start);
    };
    if (most - least < static_cast<double>(budget) / 2) {
      cover(least, most);
    } else {
      const WindowedIntegral sorted(sources);
      for (const double place : sorted.places()) cover(place, place);
    }
    if (starts.size() > budget) starts.clear();
    return starts;
  }

  /// ∫ T_k = (k T_{k+1} − (k + 1) t T_k) / (k² − 1) for k ≥ 2, taken here from t = −1.
  Mass within(Index panel, double t) const {
    const Values c = column(series_, panel);
    Mass sum{c[0] * (t + 1) + c[1] * (t * t - 1) / 2, c[0] + c[1] * t};
    double previous = t;
    double current = 2 * t * t - 1;
    SDKDE_UNROLL
    for (int k = 2; k < nodes; ++k) {
      const double next = 2 * t * current - previous;
      sum.below +=
          c[k] * (k * next - (k + 1) * t * current - (k % 2 == 0 ? 1 : -1)) * (1.0 / (k * k - 1));
      sum.density += c[k] * current;
      previous = std::exchange(current, next);
    }
    sum.below /= 2;  // t runs over 2 in a panel of width 1
    return sum;
  }

  std::vector<double> starts_;
  MatrixXd series_;
  std::vector<double> masses_{0};  // below each panel, and then in all
};

}  // namespace sdkde::detail
