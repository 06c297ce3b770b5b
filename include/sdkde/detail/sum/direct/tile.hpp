#pragma once

#include "../../../engine.hpp"
#include "../../core/lazy.hpp"

namespace sdkde::detail {

/// Points that meet tiles and boxes are padded with zeros to a multiple of four coordinates.
constexpr Index padded_dimension(Index dimension) { return round_up(dimension, 4); }

/// From a padded point to the nearest point of a box.
SDKDE_INLINE double squared_distance(const double* z, const double* lower, const double* upper,
                                     Index size) {
  Baseline::Vector sums[2] = {};  // NOLINT(modernize-avoid-c-arrays): see simd/products.hpp
  for (Index first = 0; first < size; first += 2 * Baseline::lanes) {
    SDKDE_UNROLL
    for (Index v = 0; v < 2; ++v) {
      const Index j = first + v * Baseline::lanes;
      Baseline::Vector point;
      Baseline::Vector nearest;
      Baseline::load(point, z + j);
      Baseline::load(nearest, lower + j);
      if (lower != upper) {
        Baseline::Vector most;
        Baseline::load(most, upper + j);
        nearest = nearest > point ? nearest : point;
        nearest = nearest < most ? nearest : most;
      }
      sums[v] += (nearest - point) * (nearest - point);
    }
  }
  sums[0] += sums[1];
  return Baseline::fold(sums[0]);
}

/// A few hundred nearby sources, laid out for vector loops. Coordinates are relative to the
/// tile's own origin, so they stay small and keep their digits in float.
class Tile {
 public:
  /// The exponent of a term that is not there.
  static constexpr double absent = -1e30;

  /// The most sources in a tile. Small tiles prune better, and large ones have less overhead.
  static constexpr Index capacity(Index dimension) {
    return dimension <= 3 ? 256 : dimension <= 8 ? 512 : 1024;
  }

  /// An odd number of cache lines, so that rows do not evict one another.
  static constexpr Index stride_for(Index size) { return round_up(size, padding<float>) + 16; }

  /// Sources that all coincide become one, of their total weight.
  Tile(const Sources& sources, RowList rows, bool coincident)
      : rows_(rows.segment(0, coincident ? 1 : rows.size())),
        weights_(filled(size(), 0)),
        log_weights_(size()),
        dimension_(sources.dimension()),
        origin_(filled(padded_dimension(dimension_), 0)),
        doubles_(stride() * (dimension_ + 1)),
        coincident_(coincident) {
    for (Index i = 0; i < rows.size(); ++i)
      weights_[coincident ? 0 : i] += relative_weight(sources.sample, rows[i]);
    for (Index i = 0; i < size(); ++i) {
      log_weights_[i] = weights_[i] == 1 ? 0 : std::log(weights_[i]);
      if (weights_[i] > 0) log_weight_size_ = std::max(log_weight_size_, std::abs(log_weights_[i]));
    }

    fill({doubles_.data(), stride() * (dimension_ + 1)}, 0);
    const Rows z(doubles_.data(), size(), dimension_, stride());
    copy(sources.whitened(sources.sample.points(), rows_), z);
    for (Index j = 0; j < dimension_; ++j) origin_[j] = sum(z.col(j)) / real(size());
    translate(z, origin_, -1);
    const VectorXd norms = squared_norms(z);

    const Span<double> last(doubles_.data() + dimension_ * stride(), stride());
    const bool is_compact = sources.kernel.is_compact();
    const double share = sources.kernel.is_gaussian() ? 0.5 : 0;
    fill(last, is_compact ? 0 : absent);
    for (Index i = 0; i < size(); ++i)
      last[i] = is_compact ? weights_[i] : std::max(log_weights_[i] - share * norms[i], absent);
    radius_ = std::sqrt(largest(norms));
    rounding_ = sources.rounding * (std::sqrt(dot(origin_, origin_)) + radius_);
  }

  /// The direct engine scales weights to a mean of 1.
  static double relative_weight(const Sample& sample, Index row) {
    return sample.weighted() ? sample.weight(row) * static_cast<double>(sample.size()) : 1;
  }

  Index size() const { return rows_.size(); }
  Index stride() const { return stride_for(size()); }
  bool coincident() const { return coincident_; }
  RowList rows() const { return rows_; }
  Values weights() const { return weights_; }
  Values log_weights() const { return log_weights_; }
  Values origin() const { return origin_; }
  double radius() const { return radius_; }

  /// The squared distance from a padded point to the origin.
  double distance2(const double* z) const {
    return squared_distance(z, origin_.data(), origin_.data(), origin_.size());
  }

  /// The largest finite |log weight|.
  double log_weight_size() const { return log_weight_size_; }

  /// How far rounding may have moved these sources in whitening them.
  double rounding() const { return rounding_; }

  /// The sources, from the origin.
  Points offsets() const { return {doubles_.data(), size(), dimension_, stride()}; }

  /// d + 1 padded rows: the offsets s along each axis, then the weight w for a compact kernel,
  /// log w − |s|² / 2 for the Gaussian, and log w for any other.
  template <std::floating_point T>
  const T* terms() const {
    if constexpr (std::same_as<T, double>) {
      return doubles_.data();
    } else {
      return floats_.get([this] { return rounded(); }).data();
    }
  }

 private:
  AlignedArray<float> rounded() const {
    const Index count = stride() * (dimension_ + 1);
    AlignedArray<float> floats(count);
    std::transform(doubles_.data(), doubles_.data() + count, floats.data(),
                   [](double value) { return static_cast<float>(value); });
    return floats;
  }

  RowList rows_;
  VectorXd weights_;
  VectorXd log_weights_;
  Index dimension_;
  VectorXd origin_;
  AlignedArray<double> doubles_;
  Lazy<AlignedArray<float>> floats_;
  bool coincident_;
  double radius_ = 0;
  double log_weight_size_ = 0;
  double rounding_ = 0;
};

}  // namespace sdkde::detail
