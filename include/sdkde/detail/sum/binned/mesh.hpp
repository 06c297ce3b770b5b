#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <vector>

#include "../../../engine.hpp"
#include "../../core/small.hpp"

namespace sdkde::detail {

/// The nodes that sources are binned to. They divide each step of a grid into equal parts, and go
/// on beyond the request's points for as far as a kernel reaches. An axis that the data lack has
/// one node. The counts are doubles, because those of a mesh that is only considered can be huge.
struct Mesh {
  Index dimension;
  Vector3 corner;                        ///< the request's first point
  Vector3 spacing;                       ///< of the nodes, in the data's units
  Vector3 points = Vector3::all(1);      ///< of the request
  Vector3 refinement = Vector3::all(1);  ///< nodes to each step of the grid
  Vector3 reach;                         ///< in nodes

  /// Nodes lie at most `step` bandwidths apart, and kernels end at `radius`.
  Mesh(const Sources& sources, const Request& request, double step, double radius)
      : dimension(sources.dimension()) {
    const VectorXd steps = request.grid->spacing();
    const VectorXd across = sources.bandwidth.conditional_widths();
    const VectorXd widths = sources.bandwidth.widths();
    for (Index j = 0; j < dimension; ++j) {
      corner[j] = request.points(0, j);
      points[j] = j + 1 < dimension ? real(request.grid->counts()[j])
                                    : real(request.points.rows()) / volume(points);
      refinement[j] = std::ceil(steps[j] / (step * across[j]));
      spacing[j] = steps[j] / refinement[j];
      reach[j] = std::ceil(radius * widths[j] / spacing[j]) + 2;
    }
  }

  /// The nodes that one point's kernel covers along each axis.
  Vector3 window() const { return reach * 2 + Vector3::all(1); }

  Vector3 nodes() const { return (points - Vector3::all(1)) * refinement + window(); }

  static double volume(const Vector3& sides) { return sides[0] * sides[1] * sides[2]; }

  static std::array<Index, 3> whole(const Vector3& sides) {
    return {static_cast<Index>(sides[0]), static_cast<Index>(sides[1]),
            static_cast<Index>(sides[2])};
  }
};

/// Shares each of a run of sources among the 2ᴰ nodes around it, by linear interpolation.
template <int D>
requires(D <= 3) void bin_linearly(const Sample& sample, const Mesh mesh, Index first, Index count,
                                   double* masses) {
  const auto [width, height, depth] = Mesh::whole(mesh.nodes());
  const std::array<Index, 3> strides{1, width, width * height};
  const Vector3 end = mesh.nodes() - Vector3::all(1);
  Small<D> density;
  for (Index j = 0; j < D; ++j) density[j] = 1 / mesh.spacing[j];
  const Points points = sample.points();
  const Values weights = sample.unequal_weights();
  const double equal = sample.weight(0);
  for (Index i = first; i < first + count; ++i) {
    Small<D> fractions;
    Index node = 0;
    bool is_inside = true;
    SDKDE_UNROLL
    for (Index j = 0; j < D; ++j) {
      const double place = (points(i, j) - mesh.corner[j]) * density[j] + mesh.reach[j];
      is_inside = is_inside && place >= 0 && place < end[j];
      const Index cell = is_inside ? static_cast<Index>(place) : 0;
      fractions[j] = place - real(cell);
      node += cell * strides[to_size(j)];
    }
    if (!is_inside) continue;
    const double weight = weights.empty() ? equal : weights[i];
    SDKDE_UNROLL
    for (Index sides = 0; sides < 1 << D; ++sides) {
      double mass = weight;
      Index at = node;
      SDKDE_UNROLL
      for (Index j = 0; j < D; ++j) {
        mass *= (sides >> j) % 2 == 1 ? fractions[j] : 1 - fractions[j];
        at += (sides >> j) % 2 * strides[to_size(j)];
      }
      masses[at] += mass;
    }
  }
}

/// The mass at each node. Each row of nodes is stored as one line for each phase, which is a node's
/// place within a step of the grid. So one offset leads to neighbouring entries from neighbouring
/// points, and they can be summed as a vector.
template <std::floating_point T>
struct BinnedMasses {
  Index line_length;
  Index row_length;
  AlignedArray<T> values;

  BinnedMasses(const Sample& sample, const Mesh& mesh, const Job& job) {
    const Index width = Mesh::whole(mesh.nodes())[0];
    const Index phases = Mesh::whole(mesh.refinement)[0];
    const auto nodes = static_cast<Index>(Mesh::volume(mesh.nodes()));
    line_length = divide_up(width, phases);
    row_length = round_up(phases * line_length, padding<T>) + padding<T> / 2;

    // Each share of the sources has its own copy of the nodes, and enough rows to repay it.
    const Index shares = std::min({job.threads(), 1 + sample.size() / 32768,
                                   1 + std::min(2 * sample.size(), most_nodes) / nodes});
    const Index step = divide_up(sample.size(), shares);
    std::vector<VectorXd> copies(to_size(divide_up(sample.size(), step)));
    job.for_each_run(sample.size(), step, [&](Index first, Index count) {
      constexpr std::array loops{&bin_linearly<1>, &bin_linearly<2>, &bin_linearly<3>};
      VectorXd& masses = copies[to_size(first / step)] = filled(nodes, 0);
      loops[to_size(mesh.dimension - 1)](sample, mesh, first, count, masses.data());
    });

    const Index rows = nodes / width;
    values = AlignedArray<T>(rows * row_length + 2 * padding<T>);
    std::fill_n(values.data() + rows * row_length, 2 * padding<T>, T{0});
    job.silent().for_each_run(rows, divide_up(1 << 16, width), [&](Index first, Index count) {
      for (Index row = first; row < first + count; ++row) {
        const Span<double> masses(&copies[0][row * width], width);
        for (std::size_t k = 1; k < copies.size(); ++k)
          add(masses, {&copies[k][row * width], width});
        std::fill_n(values.data() + row * row_length, row_length, T{0});
        for (Index phase = 0; phase < phases; ++phase) {
          T* to = values.data() + row * row_length + phase * line_length;
          for (Index i = phase; i < width; i += phases) *to++ = static_cast<T>(masses[i]);
        }
      }
    });
  }

  /// With their copies, they take about 200 MB.
  static constexpr Index most_nodes = 8'000'000;
};

}  // namespace sdkde::detail
