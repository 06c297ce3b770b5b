#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "../../core/simd/radial.hpp"
#include "../../core/small.hpp"
#include "../even_grid.hpp"

namespace sdkde::detail {

/// A polynomial kernel as a grid in two or three dimensions sees it.
class Footprint {
 public:
  using Cell = std::array<Index, 3>;

  Footprint(const Sources& sources, const Grid& grid)
      : d_(grid.dimension()), profile_(sources.kernel.polynomial()) {
    const double reach = sources.kernel.reach();
    const VectorXd spacing = grid.spacing();
    MatrixXd whitened = diagonal_matrix(spacing);
    sources.bandwidth.whiten(whitened);
    std::array<Vector3, 3> steps{};  // along each axis, in reaches
    for (Index j = 0; j < d_; ++j) {
      for (Index k = 0; k < d_; ++k) steps[to_size(j)][k] = whitened(j, k) / reach;
    }
    step_ = steps[0].norm();
    for (Index j = 0; j < d_; ++j) {
      lower_[j] = grid.lower()[j];
      density_[j] = 1 / spacing[j];
      counts_[to_size(j)] = grid.counts()[j];
      radii_[j] = reach * sources.bandwidth.widths()[j] / spacing[j];
      lean_[j] = steps[to_size(j)].dot(steps[0]) / square(step_);
      across_[to_size(j)] = steps[to_size(j)] - steps[0] * lean_[j];
    }
    half_width_ = 1 / step_;
    width_ = static_cast<Index>(std::min(2 * half_width_ + 1, real(counts_[0])));
  }

  const Cell& counts() const { return counts_; }
  /// Of the padded rows that `add` writes to.
  Index stride() const { return counts_[0] + 8; }

  /// How many rows of the grid one kernel covers, and how many points of each.
  double rows() const {
    return std::min(2 * radii_[1] + 1, real(counts_[1])) *
           std::min(2 * radii_[2] + 1, real(counts_[2]));
  }
  Index width() const { return width_; }

  /// Adds source i's kernel to the grid's points from `first` to `last`, row by row.
  template <int Bytes>
  SDKDE_INLINE void add(const Sample& sample, Index i, const Cell& first, const Cell& last,
                        double* values) const {
    Vector3 place;  // in steps from the grid's corner
    Cell from{};
    Cell to{};
    for (Index axis = d_ - 1; axis >= 0; --axis) {
      const std::size_t j = to_size(axis);
      place[axis] = (sample.points()(i, axis) - lower_[axis]) * density_[axis];
      const double least = std::max(place[axis] - radii_[axis], real(first[j]));
      const double most = std::min(place[axis] + radii_[axis], real(last[j]));
      if (least > most) return;
      from[j] = static_cast<Index>(least);
      from[j] += static_cast<Index>(real(from[j]) < least);
      to[j] = static_cast<Index>(most);
    }
    const double weight = sample.weight(i);
    for (Index z = from[2]; z <= to[2]; ++z) {
      double* row = values + stride() * (from[1] - first[1] + (z - first[2]) * counts_[1]);
      for (Index y = from[1]; y <= to[1]; ++y, row += stride())
        add_to_row<Bytes>(row, place[0], real(y) - place[1], real(z) - place[2], weight);
    }
  }

 private:
  /// For a row that lies dy and dz steps from a source whose own place along the rows is x.
  template <int Bytes>
  SDKDE_INLINE void add_to_row(double* row, double x, double dy, double dz, double weight) const {
    using S = Simd<double, Bytes>;
    double gap2 = 0;
    SDKDE_UNROLL
    for (Index k = 0; k < 3; ++k) gap2 += square(dy * across_[1][k] + dz * across_[2][k]);
    const double middle = x - dy * lean_[1] - dz * lean_[2];
    const auto begin = static_cast<Index>(
        std::min(std::max(middle - half_width_ + 1, 0.0), real(counts_[0] - width_)));
    typename S::Vector along;
    S::load(along, lane_numbers.data());
    along = (along + (real(begin) - middle)) * step_;
    for (double* at = row + begin; at < row + begin + width_; at += 2 * S::lanes) {
      typename S::Vector terms[2];  // NOLINT(modernize-avoid-c-arrays): see simd/products.hpp
      SDKDE_UNROLL
      for (Index v = 0; v < 2; ++v, along += step_ * S::lanes) terms[v] = along * along + gap2;
      profile_.evaluate<Bytes, 2>(terms);
      SDKDE_UNROLL
      for (Index v = 0; v < 2; ++v) {
        typename S::Vector sum;
        S::load(sum, at + v * S::lanes);
        sum += weight * terms[v];
        S::store(sum, at + v * S::lanes);
      }
    }
  }

  static constexpr std::array<double, 4> lane_numbers{0, 1, 2, 3};

  Index d_;
  EdgeProfile profile_;
  Cell counts_{1, 1, 1};
  Vector3 lower_;
  Vector3 density_;  // of the grid's points along each axis
  Vector3 radii_;    // of a kernel, in steps
  /// A step on axis j moves `lean_[j]` steps along a row and `across_[j]` reaches across it.
  Vector3 lean_;
  std::array<Vector3, 3> across_{};
  double step_;  // along a row, in reaches
  double half_width_;
  Index width_;  // the most points of a row that a kernel covers
};

/// Sums of a polynomial kernel on a grid in two or three dimensions, by splatting: each source adds
/// its kernel to the grid's points that it covers, so nothing is searched for.
SDKDE_ON_DEMAND class SplatEngine final : public Engine {
 public:
  explicit SplatEngine(const Sources& sources) : sources_(sources) {}

  bool applies(const Request& request) const override {
    return is_even_grid(sources_, request) && sources_.dimension() >= 2;
  }

  double cost(const Request& request) const override {
    const Footprint footprint(sources_, *request.grid);
    return 20 * real(request.points.rows()) +
           real(sources_.size()) * (20 + footprint.rows() * (6 + 0.3 * real(footprint.width())));
  }

  /// Each task takes a slab of layers along the last axis.
  void evaluate(const Request& request, const Job& job, Sums& sums) const override {
    const Footprint footprint(sources_, *request.grid);
    const Footprint::Cell& counts = footprint.counts();
    const std::size_t last_axis = to_size(sources_.dimension() - 1);
    const Index layer = request.grid->size() / counts[last_axis];
    const Index layers = request.points.rows() / layer;
    const Index thickness =
        std::clamp<Index>(divide_up(layers, 4 * job.threads()), 1, 1 + (1 << 20) / layer);
    job.for_each_run(layers, thickness, [&](Index first, Index count) {
      MatrixXd values = zeros(footprint.stride(), count * layer / counts[0]);
      Slab slab{footprint,
                sources_.sample,
                {},
                {counts[0] - 1, counts[1] - 1, counts[2] - 1},
                values.data()};
      slab.first[last_axis] = request.grid_offset / layer + first;
      slab.last[last_axis] = slab.first[last_axis] + count - 1;
      dispatch<32>(sources_.isa, slab);
      for (Index row = 0, at = first * layer; row < values.cols(); ++row) {
        for (const double value : column(values, row).segment(0, counts[0]))
          sums.log_sum[at++] = value > 0 ? std::log(value) : -infinity;
      }
    });
    std::fill(sums.answered.begin(), sums.answered.end(), 1);
  }

 private:
  struct Slab {
    const Footprint& footprint;
    const Sample& sample;
    Footprint::Cell first;
    Footprint::Cell last;
    double* values;

    template <int Bytes>
    SDKDE_INLINE void run() const {
      const Footprint own = footprint;  // a copy, which stores cannot alias
      for (Index i = 0; i < sample.size(); ++i) own.add<Bytes>(sample, i, first, last, values);
    }
  };

  const Sources& sources_;
};

}  // namespace sdkde::detail
