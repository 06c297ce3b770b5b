#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numbers>

#include "../../core/lazy.hpp"
#include "../costs.hpp"
#include "../even_grid.hpp"
#include "convolution.hpp"

namespace sdkde::detail {

/// Sums of any kernel on a grid, in up to three dimensions. Sources are binned to nodes whose
/// spacing grows as the root of the tolerance, and a table of the kernel is summed over the nodes.
/// The table's error is summed in the same way, so each value has a bound of its own.
SDKDE_ON_DEMAND class BinnedEngine final : public Engine {
 public:
  explicit BinnedEngine(const Sources& sources) : sources_(sources) {}

  /// No spacing would do for a kernel that ends in a step.
  bool applies(const Request& request) const override {
    const RadialKernel& kernel = sources_.kernel;
    return sources_.tolerance > 0 && is_even_grid(sources_, request) &&
           !(kernel.is_compact() &&
             kernel.log_at(kernel.reach() * (1 - 1e-12)) > std::log(tolerance(request)));
  }

  double cost(const Request& request) const override {
    const Mesh mesh = mesh_for(request, first_step(request));
    if (!fits(mesh)) return infinity;
    const double corners = std::exp2(real(mesh.dimension));
    const double window = Mesh::volume(mesh.window());
    const double taps =
        sources_.kernel.is_compact() ? window : std::min(window, usual_rank * taps_per_rank(mesh));
    return 12 * corners * window + 2 * corners * real(sources_.size()) +
           3 * Mesh::volume(mesh.nodes()) +
           real(request.points.rows()) * (15 + taps * (in_float(request) ? 0.03 : 0.06));
  }

  void evaluate(const Request& request, const Job& job, Sums& sums) const override {
    const double excess_share = 1 - uneven_share - tail_share - relative_share();
    double step = first_step(request);
    for (int attempt = 0; attempt < 3; ++attempt) {
      const Mesh mesh = mesh_for(request, step);
      if (!fits(mesh)) return;
      const double most_rank =
          sources_.kernel.is_compact() ? 0 : Mesh::volume(mesh.window()) / taps_per_rank(mesh);
      const KernelTable<> table(sources_, mesh, allowance(request),
                                static_cast<Index>(std::min(most_rank, 4 * usual_rank)));
      const double ratio =
          sum(table.excess) / (excess_share * tolerance(request) * sum(table.values));
      if (ratio <= 1) {
        return in_float(request) ? answer<float>(request, mesh, table, job, sums)
                                 : answer<double>(request, mesh, table, job, sums);
      }
      // The excess falls as the step's square, or faster.
      step *= std::min(0.8, 0.9 / std::sqrt(ratio));
    }
  }

 private:
  /// The tolerance is shared among the kernel's tail, an error relative to the value, and the
  /// excess. Some is kept for sources that lie unevenly, whose excess is larger than foreseen.
  static constexpr double tail_share = 0.2;
  static constexpr double uneven_share = 0.08;
  /// Most of a compact kernel's error is at its edge, where its value is 0.
  double relative_share() const { return sources_.kernel.is_compact() ? 0.1 : 0.45; }

  /// In bandwidths. It was set so that the first table of an exponential or an Epanechnikov kernel
  /// passes.
  double first_step(const Request& request) const {
    return (sources_.kernel.decay() > 0 ? 1.55 : 0.85) * std::sqrt(tolerance(request));
  }

  /// That of the exponential kernel's table. A compact kernel's is nearly full.
  static constexpr double usual_rank = 8;

  /// What each rank of a table costs at each point.
  static double taps_per_rank(const Mesh& mesh) {
    const Vector3 window = mesh.window();
    return window[0] + window[1] * window[2] * mesh.nodes()[0] / mesh.points[0];
  }

  double tolerance(const Request& request) const { return sources_.tolerance / request.shares; }
  bool in_float(const Request& request) const { return tolerance(request) >= 1e-3; }

  /// The absolute part is a share of the least peak that the grid should show.
  Allowance allowance(const Request& request) const {
    bool sees_bulk = !sources_.kernel.is_compact();  // a compact kernel has no tail to drop
    for (Index j = 0; j < sources_.dimension(); ++j) {
      const Values ends = request.points.col(j);
      sees_bulk =
          sees_bulk && ends[0] <= sources_.origin[j] && sources_.origin[j] <= ends.end()[-1];
    }
    const double peak =
        std::max(1.0, sees_bulk ? sources_under_kernel() : 0) / real(sources_.size());
    return {relative_share() * tolerance(request), tail_share * tolerance(request) * peak};
  }

  /// The mean number of sources in sight of one, times the kernel's share of that ball.
  double sources_under_kernel() const {
    const Crowding& crowding = crowding_.get([&] { return Crowding(sources_); });
    const auto d = static_cast<int>(sources_.dimension());
    const double ball = (d == 1 ? 2 : d == 2 ? pi : 4 * pi / 3) * power(crowding.sight, d);
    return crowding.neighbours * std::exp(-sources_.kernel.log_peak()) / ball;
  }

  Mesh mesh_for(const Request& request, double step) const {
    const double radius =
        sources_.kernel.reach_among(1, std::numbers::e * allowance(request).absolute);
    return {sources_, request, step, radius};
  }

  static bool fits(const Mesh& mesh) {
    return Mesh::volume(mesh.nodes()) <= BinnedMasses<double>::most_nodes &&
           Mesh::volume(mesh.window()) <= 1e6;
  }

  template <std::floating_point T>
  void answer(const Request& request, const Mesh& mesh, const KernelTable<>& table, const Job& job,
              Sums& sums) const {
    const BinnedMasses<T> masses(sources_.sample, mesh, job.part(0, 0.4));
    const Convolution<T> convolution(mesh, masses, table, sources_.isa);
    const Span<double> values = sums.log_sum;
    VectorXd excess = new_vector(values.size());
    job.part(0.4, 1).for_each_run(
        values.size() / Mesh::whole(mesh.points)[0], 8,
        [&](Index first, Index count) { convolution(first, count, values, excess); });

    const auto [relative, absolute] = allowance(request);
    // A fiftieth of the tolerance is kept for rounding, and for the peak's own error.
    const double peak = std::max(range_of(values).upper, 1 / real(sources_.size()));
    const double spare = 0.98 * tolerance(request) * peak - absolute;
    job.silent().for_each_run(
        values.size(), 1 << 13, [&, relative = relative](Index first, Index count) {
          for (Index i = first; i < first + count; ++i) {
            sums.answered[to_size(i)] = relative * values[i] + excess[i] <= spare ? 1 : 0;
            values[i] = values[i] > 0 ? std::log(values[i]) : -infinity;
          }
        });
  }

  const Sources& sources_;
  Lazy<Crowding> crowding_;
};

}  // namespace sdkde::detail
