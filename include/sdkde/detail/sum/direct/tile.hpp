#pragma once

#include "../../base/lazy.hpp"
#include "../../simd/memory.hpp"
#include "../request.hpp"

namespace sdkde::detail {

/// Points that meet tiles are padded with zeros to a whole number of these.
using Quad = Eigen::Array4d;

/// Σ f(j)² over j = 0, 4, 8, ... below `size`.
template <std::invocable<Index> F>
SDKDE_INLINE double sum_of_squares(Index size, const F& f) {
  Quad sum = f(0).square();
  for (Index j = 4; j < size; j += 4) sum += f(j).square();
  return sum.sum();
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
  Tile(const Sources& sources, const Eigen::Ref<const VectorXi>& rows, bool coincident)
      : rows_(rows.head(coincident ? 1 : rows.size())),
        weights_(ArrayXd::Zero(size())),
        dimension_(sources.dimension()),
        origin_(VectorXd::Zero(round_up(dimension_, 4))),
        doubles_(stride() * (dimension_ + 1)),
        coincident_(coincident) {
    const Sample& sample = sources.sample;
    for (Index i = 0; i < rows.size(); ++i) {
      weights_[coincident ? 0 : i] += relative_weight(sample, rows[i]);
    }
    log_weights_ = weights_;
    for (double& value : log_weights_) {
      value = value == 1 ? 0 : std::log(value);
      if (value > -infinity) log_weight_size_ = std::max(log_weight_size_, std::abs(value));
    }

    const MatrixXd z = sources.whitened(sample.points(), rows_);
    Eigen::Map<Eigen::ArrayXXd> terms(doubles_.data(), stride(), z.cols() + 1);
    terms.setZero();
    ArrayXd norms = ArrayXd::Zero(size());
    for (Index j = 0; j < z.cols(); ++j) {
      origin_[j] = z.col(j).mean();
      terms.col(j).head(size()) = z.col(j).array() - origin_[j];
      norms += offsets(j).square();
    }
    if (sources.kernel.is_compact()) {
      terms.col(z.cols()).head(size()) = weights_;
    } else {
      const double share = sources.kernel.is_gaussian() ? 0.5 : 0;
      terms.col(z.cols()).setConstant(absent);
      terms.col(z.cols()).head(size()) = (log_weights_ - share * norms).max(absent);
    }
    radius_ = std::sqrt(norms.maxCoeff());
    blur_ = sources.blur * (origin_.norm() + radius_);
  }

  /// The direct engine scales weights to a mean of 1.
  static double relative_weight(const Sample& sample, Index row) {
    return sample.weighted() ? sample.weight(row) * static_cast<double>(sample.size()) : 1;
  }

  Index size() const { return rows_.size(); }
  Index stride() const { return stride_for(size()); }
  bool coincident() const { return coincident_; }
  const VectorXi& rows() const { return rows_; }
  const ArrayXd& weights() const { return weights_; }
  const ArrayXd& log_weights() const { return log_weights_; }
  const VectorXd& origin() const { return origin_; }
  double radius() const { return radius_; }

  /// The squared distance from a padded point to the origin.
  double distance2(const double* z) const {
    return sum_of_squares(origin_.size(), [&](Index j) -> Quad {
      return Quad::Map(z + j) - Quad::Map(origin_.data() + j);
    });
  }

  /// The largest finite |log weight|.
  double log_weight_size() const { return log_weight_size_; }

  /// How far rounding may have moved these sources in whitening them.
  double blur() const { return blur_; }

  Eigen::Map<const ArrayXd> offsets(Index axis) const {
    return {doubles_.data() + axis * stride(), size()};
  }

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

  VectorXi rows_;
  ArrayXd weights_;
  ArrayXd log_weights_;
  Index dimension_;
  VectorXd origin_;
  AlignedArray<double> doubles_;
  Lazy<AlignedArray<float>> floats_;
  bool coincident_;
  double radius_ = 0;
  double log_weight_size_ = 0;
  double blur_ = 0;
};

}  // namespace sdkde::detail
