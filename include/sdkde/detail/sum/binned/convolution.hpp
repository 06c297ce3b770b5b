#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <vector>

#include "../../core/simd/taps.hpp"
#include "table.hpp"

namespace sdkde::detail {

/// Sums a kernel's table, and its excess, over the nodes around each point of a row of the grid. A
/// table of low rank takes two passes: across the rows of nodes, and then along the results.
template <std::floating_point T>
class Convolution {
 public:
  Convolution(const Mesh& mesh, const BinnedMasses<T>& masses, const KernelTable<>& table, Isa isa)
      : masses_(masses),
        table_(table),
        isa_(isa),
        points_(Mesh::whole(mesh.points)),
        refinement_(Mesh::whole(mesh.refinement)),
        height_(Mesh::whole(mesh.nodes())[1]),
        window_height_(Mesh::whole(mesh.window())[1]) {
    const auto row_offset = [&](Index row) {
      return (row / window_height_ * height_ + row % window_height_) * masses.row_length;
    };
    excess_ = taps_of(table.excess, row_offset);
    values_ = rank() == 0 ? taps_of(table.values, row_offset)
                          : taps_of(table.along, [&](Index k) { return k * masses.row_length; });
    const MatrixXd across = transposed(table.across);
    for (Index row = 0; row < across.cols(); ++row) {
      for (const double weight : column(across, row)) across_.push_back(static_cast<T>(weight));
    }
  }

  /// Writes a run of the grid's rows to the same places of two vectors.
  void operator()(Index first, Index count, Span<double> values, Span<double> excess) const {
    std::vector<T> lines(to_size(rank() * masses_.row_length + 2 * Correlation<T>::overrun));
    std::vector<T> sums(to_size(points_[0] + Correlation<T>::overrun));
    for (Index row = first; row < first + count; ++row) {
      const Index node_row =
          row / points_[1] * refinement_[2] * height_ + row % points_[1] * refinement_[1];
      const T* const corner = masses_.values.data() + node_row * masses_.row_length;
      const auto correlate = [&](const std::vector<Tap<T>>& taps, const T* in, Span<double> out) {
        dispatch<32>(isa_, Correlation<T>{taps, in, sums.data(), points_[0]});
        std::copy_n(sums.data(), points_[0], &out[row * points_[0]]);
      };
      for (Index z = 0; z * window_height_ < table_.across.rows(); ++z) {
        dispatch(isa_, Product<T>{&across_[to_size(z * window_height_ * rank())], 1, rank(),
                                  corner + z * height_ * masses_.row_length, lines.data(),
                                  masses_.row_length, rank(), window_height_,
                                  refinement_[0] * masses_.line_length, z > 0});
      }
      correlate(values_, rank() == 0 ? corner : lines.data(), values);
      correlate(excess_, corner, excess);
    }
  }

 private:
  Index rank() const { return table_.along.cols(); }

  /// Taps that read the same line follow one another, while it is in the cache.
  std::vector<Tap<T>> taps_of(Points table, FunctionRef<Index(Index)> column_offset) const {
    std::vector<Tap<T>> taps;
    for (Index j = 0; j < table.cols(); ++j) {
      for (Index phase = 0; phase < std::min(refinement_[0], table.rows()); ++phase) {
        Index offset = column_offset(j) + phase * masses_.line_length;
        for (Index i = phase; i < table.rows(); i += refinement_[0], ++offset) {
          if (std::abs(table(i, j)) > 1e-20) taps.push_back({offset, static_cast<T>(table(i, j))});
        }
      }
    }
    return taps;
  }

  const BinnedMasses<T>& masses_;
  const KernelTable<>& table_;
  Isa isa_;
  std::array<Index, 3> points_;
  std::array<Index, 3> refinement_;
  Index height_;         // of the mesh, in nodes
  Index window_height_;  // likewise
  std::vector<Tap<T>> values_;
  std::vector<Tap<T>> excess_;
  std::vector<T> across_;  // row by row
};

}  // namespace sdkde::detail
