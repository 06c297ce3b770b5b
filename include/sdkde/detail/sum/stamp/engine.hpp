#pragma once

#include "../../../grid.hpp"
#include "../../simd/radial.hpp"
#include "../request.hpp"

namespace sdkde::detail {

/// Sums of a polynomial kernel on a grid in two or three dimensions. Each source adds its kernel to
/// the grid's points that it covers, row by row along the first axis, so nothing is searched for.
class StampEngine {
 public:
  /// Far from the origin, a grid's points are too coarsely rounded to count as evenly spaced.
  static bool applies(const Sources& sources, const Grid& grid) {
    if (sources.kernel.polynomial().size == 0 || grid.dimension() < 2 || grid.dimension() > 3)
      return false;
    const VectorXd farthest = grid.lower().cwiseAbs().cwiseMax(grid.upper().cwiseAbs());
    return sources.blur * farthest.cwiseQuotient(sources.bandwidth.widths()).maxCoeff() <
           sources.tolerance / 8;
  }

  StampEngine(const Sources& sources, const Grid& grid)
      : sources_(sources), d_(grid.dimension()), profile_(sources.kernel.polynomial()) {
    const double reach = sources.kernel.reach();
    MatrixXd steps = grid.spacing().asDiagonal();
    sources.bandwidth.whiten(steps);
    steps /= reach;
    step_ = steps.row(0).norm();
    for (Index j = 0; j < d_; ++j) {
      lower_[j] = grid.lower()[j];
      spacing_[j] = grid.spacing()[j];
      counts_[j] = grid.counts()[j];
      radii_[j] = reach * sources.bandwidth.widths()[j] / spacing_[j];
      lean_[j] = steps.row(j).dot(steps.row(0)) / square(step_);
      for (Index k = 0; k < d_; ++k) across_(k, j) = steps(j, k) - lean_[j] * steps(0, k);
    }
    half_width_ = 1 / step_;
    width_ = static_cast<Index>(std::min(2 * half_width_ + 1, static_cast<double>(counts_[0])));
  }

  /// S at each point. Each task takes a slab along the last axis.
  VectorXd sum(const Job& job) const {
    VectorXd sums = large_vector<double>(counts_.prod());
    const Index layers = counts_[d_ - 1];
    const Index rows = counts_.prod() / counts_[0] / layers;  // in a layer
    const Index thickness = std::clamp<Index>(divide_up(layers, 4 * Index{job.threads()}), 1,
                                              1 + (1 << 20) / (rows * counts_[0]));
    job.for_each_run(layers, thickness, [&](Index first, Index count) {
      Slab slab{*this, Cell::Zero(), counts_ - 1, nullptr};
      slab.first[d_ - 1] = first;
      slab.last[d_ - 1] = first + count - 1;
      MatrixXd values = MatrixXd::Zero(stride(), rows * count);
      slab.values = values.data();
      dispatch<32>(sources_.isa, slab);
      MatrixXd::Map(&sums[first * rows * counts_[0]], counts_[0], rows * count) =
          values.topRows(counts_[0]).cwiseMax(0);
    });
    return sums;
  }

 private:
  using Cell = Eigen::Array<Index, 3, 1>;

  /// The points from `first` to `last`, in padded rows.
  struct Slab {
    const StampEngine& engine;
    Cell first;
    Cell last;
    double* values;

    template <int Bytes>
    SDKDE_INLINE void run() const {
      const StampEngine grid = engine;  // a copy, which stores cannot alias
      const Sample& sample = grid.sources_.sample;
      const Eigen::Array3d scale = grid.spacing_.inverse();
      for (Index i = 0; i < sample.size(); ++i) {
        Eigen::Array3d place = Eigen::Array3d::Zero();  // in steps from the grid's corner
        Cell from = Cell::Zero();
        Cell to = Cell::Zero();
        Index j = grid.d_ - 1;
        for (; j >= 0; --j) {
          place[j] = (sample.points()(i, j) - grid.lower_[j]) * scale[j];
          const double least = std::max(place[j] - grid.radii_[j], static_cast<double>(first[j]));
          const double most = std::min(place[j] + grid.radii_[j], static_cast<double>(last[j]));
          if (least > most) break;
          from[j] = static_cast<Index>(least);
          from[j] += static_cast<Index>(static_cast<double>(from[j]) < least);
          to[j] = static_cast<Index>(most);
        }
        if (j >= 0) continue;
        const double weight = sample.weight(i);
        for (Index z = from[2]; z <= to[2]; ++z) {
          double* row =
              values + grid.stride() * (from[1] - first[1] + (z - first[2]) * grid.counts_[1]);
          for (Index y = from[1]; y <= to[1]; ++y, row += grid.stride())
            grid.add_to_row<Bytes>(row, place[0], static_cast<double>(y) - place[1],
                                   static_cast<double>(z) - place[2], weight);
        }
      }
    }
  };

  /// For a row that lies dy and dz steps from a source whose own place along the rows is x.
  template <int Bytes>
  SDKDE_INLINE void add_to_row(double* row, double x, double dy, double dz, double weight) const {
    using S = Simd<double, Bytes>;
    double gap2 = 0;
    SDKDE_UNROLL
    for (Index k = 0; k < 3; ++k) gap2 += square(dy * across_(k, 1) + dz * across_(k, 2));
    const double middle = x - dy * lean_[1] - dz * lean_[2];
    const auto begin = static_cast<Index>(std::min(std::max(middle - half_width_ + 1, 0.0),
                                                   static_cast<double>(counts_[0] - width_)));
    typename S::Vector along;
    S::load(along, lane_numbers.data());
    along = (along + (static_cast<double>(begin) - middle)) * step_;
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

  Index stride() const { return counts_[0] + 8; }

  const Sources& sources_;
  Index d_;
  EdgeProfile profile_;
  Cell counts_ = Cell::Ones();
  Eigen::Array3d lower_ = Eigen::Array3d::Zero();
  Eigen::Array3d spacing_ = Eigen::Array3d::Ones();
  Eigen::Array3d radii_ = Eigen::Array3d::Zero();  // of a kernel, in steps
  /// A step on axis j moves `lean_[j]` steps along a row and `across_.col(j)` reaches across it.
  Eigen::Array3d lean_ = Eigen::Array3d::Zero();
  Eigen::Matrix3d across_ = Eigen::Matrix3d::Zero();
  double step_;  // along a row, in reaches
  double half_width_;
  Index width_;  // the most points of a row that a kernel covers
};

}  // namespace sdkde::detail
