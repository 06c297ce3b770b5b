// What the two engines on 16-bit integers share.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "../../core/simd/integers.hpp"
#include "../direct/query.hpp"

namespace sdkde::detail {

#ifdef SDKDE_AVX2

/// A run of whitened points, held exactly and as 16-bit integers. A point beyond the radius is
/// first clipped to it. Clipping brings no two points farther apart, so the integers still bound
/// every distance from below.
class QuantisedBlock {
 public:
  static constexpr Index capacity = 256;
  static constexpr Index stride = capacity + 16;  // so that rows do not evict one another
  static constexpr Index strip = panel_width;
  static constexpr int most_coordinate = 32767;
  /// The products of a strip of points with a whole block.
  using Products = std::array<std::int32_t, strip * stride>;

  /// The integers' unit. A norm of 46,000 keeps every dot product within 32 bits.
  static double step_for(double radius) { return radius / 46000; }

  /// A radius that clips a thousandth of these points, and any few that lie far beyond the rest.
  static double radius_for(Points z) {
    VectorXd squares = squared_norms(z);
    const double bulk = order_statistic(squares, squares.size() * 98 / 100);
    return 1e-3 +
           std::sqrt(std::min(order_statistic(squares, squares.size() * 999 / 1000), 2 * bulk));
  }

  /// The integers are those of `coordinates`, which is z or a projection of it.
  QuantisedBlock(Points z, Points coordinates, double radius)
      : exact_(zeros(round_up(z.cols(), 16), z.rows())),
        pair_count_(divide_up(coordinates.cols(), 2)),
        pairs_(pair_count_ * capacity) {
    copy(transposed(z), exact_);
    std::fill_n(pairs_.data(), pair_count_ * capacity, 0);
    half_squares_.fill(static_cast<float>(-Tile::absent));
    MatrixXd points = transposed(coordinates);
    for (Index i = 0; i < size(); ++i) quantise(i, column(points, i), radius);
  }

  Index size() const { return exact_.cols(); }
  /// Padded with zeros to a multiple of 16.
  Values exact(Index i) const { return column(exact_, i); }
  bool is_clipped(Index i) const { return is_clipped_[to_size(i)]; }
  /// Half of each rounded point's squared norm. It is huge beyond the last point.
  const float* half_squares() const { return half_squares_.data(); }

  /// The dot products of a strip of these points with all of the others, in squared steps.
  void multiply(Index first, const QuantisedBlock& others, Products& products) const {
    IntegerProduct<1>{pairs_.data() + first * pair_count_,
                      others.pairs_.data(),
                      pair_count_,
                      capacity,
                      products.data(),
                      stride}
        .run();
  }

 private:
  void quantise(Index i, Span<double> z, double radius) {
    const double step = step_for(radius);
    const double norm = std::sqrt(dot(z, z));
    bool is_clipped = !(norm <= radius);
    const double factor = (is_clipped ? radius / norm : 1) / step;
    IntegerPair* const pairs = pairs_.data() + i / strip * strip * pair_count_ + i % strip;
    double squares = 0;
    for (Index j = 0; j < z.size() && norm < infinity; ++j) {
      const double inside = std::clamp<double>(z[j] * factor, -most_coordinate, most_coordinate);
      const int whole = static_cast<int>(inside + (most_coordinate + 0.5)) - most_coordinate;
      is_clipped = is_clipped || std::abs(whole) == most_coordinate;
      squares += square(whole);
      pairs[j / 2 * strip] |= j % 2 == 0 ? pair_of(whole, 0) : pair_of(0, whole);
    }
    half_squares_[to_size(i)] = static_cast<float>(squares * step * step / 2);
    is_clipped_[to_size(i)] = is_clipped;
  }

  MatrixXd exact_;  // a column for each point
  Index pair_count_;
  AlignedArray<IntegerPair> pairs_;  // a panel for each strip
  std::array<float, capacity> half_squares_;
  std::array<bool, capacity> is_clipped_{};
};

/// |a − b|², for two of a block's exact points.
SDKDE_AVX2 SDKDE_INLINE double exact_distance2(Values a, Values b) {
  using S = Simd<double, 32>;
  S::Vector sums[4] = {};  // NOLINT(modernize-avoid-c-arrays): see simd/products.hpp
  for (Index j = 0; j < a.size(); j += 16) {
    SDKDE_UNROLL
    for (Index v = 0; v < 4; ++v) {
      S::Vector from;
      S::Vector to;
      S::load(from, &a[j + 4 * v]);
      S::load(to, &b[j + 4 * v]);
      sums[v] += (to - from) * (to - from);
    }
  }
  sums[0] += sums[1] + sums[2] + sums[3];
  return S::fold(sums[0]);
}

/// sum ← sum + weight (to − from), on as many entries as the points have.
SDKDE_AVX2 SDKDE_INLINE void add_offset(double* sum, double weight, Values from, Values to) {
  using S = Simd<double, 32>;
  for (Index j = 0; j < from.size(); j += 4) {
    S::Vector start;
    S::Vector end;
    S::Vector total;
    S::load(start, &from[j]);
    S::load(end, &to[j]);
    S::load(total, sum + j);
    total += weight * (end - start);
    S::store(total, sum + j);
  }
}

/// Whether whitening has left a point this far from the origin enough digits for the tolerance.
inline bool keeps_digits(const Sources& sources, Values z) {
  return 32 * sources.rounding * std::sqrt(dot(z, z)) <= sources.tolerance;
}

#endif

}  // namespace sdkde::detail
