#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <utility>
#include <vector>

#include "../core/sort.hpp"
#include "model.hpp"

namespace sdkde::detail {

/// Draws from a model: a centre by its weight, plus a draw of its kernel, folded into the support.
SDKDE_ON_DEMAND class Sampler {
 public:
  explicit Sampler(const Model& model) : Sampler(model, model.parts) {}

  /// From some of its parts alone.
  Sampler(const Model& model, Span<const Part> parts)
      : model_(model), parts_(parts), shares_(parts.size()) {
    for (Index k = 0; const Part& part : parts) {
      shares_[k++] = part.share;
      weights_.push_back(running_sum(to_vector(part.centres.unequal_weights())));
    }
    shares_ = running_sum(shares_);
    if (!model.kernel.is_gaussian()) tabulate_radius();
  }

  /// Independent draws, whatever the number of threads.
  MatrixXd random(Index count, std::uint64_t seed) const {
    return draws(count, [seed, each = uniforms_each()](Index i, Index j) {
      return hashed_uniform(static_cast<Index>(seed + static_cast<std::uint64_t>(i * each + j))) +
             0x1p-54;
    });
  }

  /// Draws that are spread more evenly than by chance, for integrals: centres in turn, and a
  /// Kronecker sequence in the square roots of primes for the first few uniforms.
  MatrixXd even(Index count) const {
    std::array<double, 6> steps{2, 3, 5, 7, 11, 13};
    for (double& step : steps) step = std::sqrt(step);
    return draws(count, [&](Index i, Index j) {
      const double place = real(i) + 0.5;
      if (j == 0) return place / real(count);
      if (j > std::ssize(steps)) return hashed_uniform(i * uniforms_each() + j) + 0x1p-54;
      const double turns = place * steps[to_size(j - 1)];
      return turns - std::floor(turns);
    });
  }

 private:
  /// An entry of a table of running sums, and how far through that entry a number fell.
  struct Pick {
    Index index;
    double fraction;
  };

  static VectorXd running_sum(VectorXd values) {
    for (Index i = 1; i < values.size(); ++i) values[i] += values[i - 1];
    for (double& value : Span<double>(values)) value /= values[values.size() - 1];
    return values;
  }

  static Pick pick(Values sums, double u) {
    const Index index = std::lower_bound(sums.begin(), sums.end() - 1, u) - sums.begin();
    const double below = index == 0 ? 0 : sums[index - 1];
    return {index, (u - below) / (sums[index] - below)};
  }

  /// One for the centre, pairs for Box and Muller's normals, and one for the radius.
  Index uniforms_each() const { return round_up(model_.dimension(), 2) + 2; }

  /// The radius has the density rᵈ⁻¹ k(r), and a mean square of d.
  void tabulate_radius() {
    constexpr Index shells = 1 << 15;
    const double d = real(model_.dimension());
    shell_ = std::min(model_.kernel.reach(), std::sqrt(d) + 30) / shells;
    VectorXd logs(shells);
    for (Index i = 0; i < shells; ++i) {
      const double r = (real(i) + 0.5) * shell_;
      logs[i] = (d - 1) * std::log(r) + model_.kernel.log_at(r);
    }
    scale(logs, 1, -largest(logs));
    radii_ = running_sum(exponentials(std::move(logs)));
  }

  /// uniform(i, j) is the j-th number in (0, 1] for the i-th draw.
  template <std::invocable<Index, Index> Uniforms>
  MatrixXd draws(Index count, const Uniforms& uniform) const {
    MatrixXd points = new_matrix(count, model_.dimension());
    model_.options.job("draws").for_each_run(count, 4096, [&](Index first, Index size) {
      VectorXi parts(size);
      VectorXi centres(size);
      for (Index i = 0; i < size; ++i) {
        const auto [k, u] = pick(shares_, uniform(first + i, 0));
        const Index n = parts_[k].centres.size();
        const VectorXd& weights = weights_[to_size(k)];
        parts[i] = static_cast<int>(k);
        centres[i] =
            static_cast<int>(weights.size() > 0 ? pick(weights, u).index
                                                : std::min(n - 1, static_cast<Index>(u * real(n))));
      }
      const Rows run = Rows(points).middle_rows(first, size);
      const SortedRows by_part = sort_by_key(parts, shares_.size());
      for (Index k = 0; const Part& part : parts_) {
        const RowList rows = by_part.of(k++);
        MatrixXd offsets(rows.size(), run.cols());
        for (Index i = 0; i < rows.size(); ++i)
          draw_kernel(offsets, i, [&](Index j) { return uniform(first + rows[i], j); });
        part.bandwidth.colour(offsets);
        for (Index j = 0; j < run.cols(); ++j) {
          for (Index i = 0; i < rows.size(); ++i)
            run(rows[i], j) = offsets(i, j) + part.centres.points()(centres[rows[i]], j);
        }
      }
      leave(model_.transforms, run);
    });
    return points;
  }

  template <std::invocable<Index> Uniforms>
  void draw_kernel(Rows out, Index i, const Uniforms& uniform) const {
    for (Index j = 0; j < out.cols(); j += 2) {
      const double length = std::sqrt(-2 * std::log(uniform(j + 1) * (1 - 0x1p-53)));
      const double angle = 2 * pi * uniform(j + 2);
      out(i, j) = length * std::cos(angle);
      if (j + 1 < out.cols()) out(i, j + 1) = length * std::sin(angle);
    }
    if (radii_.size() == 0) return;
    const auto [shell, fraction] = pick(radii_, uniform(uniforms_each() - 1));
    const double norm = std::sqrt(sum_over(out.cols(), [&](Index j) { return square(out(i, j)); }));
    for (Index j = 0; j < out.cols(); ++j) out(i, j) *= shell_ * (real(shell) + fraction) / norm;
  }

  const Model& model_;
  Span<const Part> parts_;
  VectorXd shares_;                // running sums over the parts
  std::vector<VectorXd> weights_;  // running sums within each part, if its weights differ
  VectorXd radii_;                 // the mass up to each shell's end, unless the kernel is Gaussian
  double shell_ = 0;
};

}  // namespace sdkde::detail
