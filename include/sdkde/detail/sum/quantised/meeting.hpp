// The fixed-point engine's work on one pair of blocks.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "precision.hpp"

namespace sdkde::detail {

#ifdef SDKDE_AVX2

/// A block of sources, and their sums so far.
struct FixedPointBlock {
  static constexpr Index capacity = QuantisedBlock::capacity;

  QuantisedBlock points;
  Index width;  ///< the padded dimension
  AlignedArray<IntegerPair>
      coarse;  ///< panels of axes, with points i and i + 8 of a strip in pairs
  std::array<float, capacity> limits;  ///< the exponents above which their terms are exact
  MatrixXd moments;  ///< Σ w s over the small terms, plus Σ w (s − q) over the large ones
  std::array<double, capacity> small{};
  std::array<double, capacity> large{};

  /// Exponents are in units of the terms' own step.
  FixedPointBlock(Points z, Index first, const FixedPointPrecision& precision)
      : points(z, z, precision.radius),
        width(points.exact(0).size()),
        coarse(capacity / 2 * width),
        moments(zeros(width, points.size())) {
    constexpr double levels = FixedPointPrecision::coordinate_levels;
    const double density = 1 / precision.coordinate_step();
    std::fill_n(coarse.data(), capacity / 2 * width, 0);
    limits.fill(static_cast<float>(std::log(FixedPointPrecision::term_levels)));
    for (Index i = 0; i < points.size(); ++i) {
      if (points.is_clipped(i))
        limits[to_size(i)] +=
            static_cast<float>(std::min(0.0, std::log(precision.negligible() / precision.largest)));
      IntegerPair* const row = coarse.data() + (i / 16 * 8 + i % 8) * panel_width;
      for (Index j = 0; j < z.cols(); ++j) {
        const double place = std::clamp(points.exact(i)[j] * density, -levels, levels);
        const int whole =
            static_cast<int>(place + levels + hashed_uniform((first + i) * width + j)) -
            static_cast<int>(levels);
        row[j / panel_width * panel_width * capacity / 2 + j % panel_width] |=
            i % 16 < 8 ? pair_of(whole, 0) : pair_of(0, whole);
      }
    }
  }
};

/// Adds the terms between two blocks to the sums of both, or those within one block to its own.
class Meeting {
 public:
  /// `key` differs from one meeting to the next, and seeds the rounding.
  Meeting(const FixedPointPrecision& precision, FixedPointBlock& rows, FixedPointBlock& columns,
          Index key)
      : rows_(rows),
        columns_(columns),
        key_(key),
        term_unit_(precision.largest / FixedPointPrecision::term_levels),
        moment_unit_(term_unit_ * precision.coordinate_step()),
        product_unit_(static_cast<float>(square(QuantisedBlock::step_for(precision.radius)))),
        top_exponent_(static_cast<float>(-std::log(term_unit_))),
        by_columns_(size * column_length),
        moments_(strip * rows.width) {}

  void run() {
    for (Index first = 0; first < size; first += strip) {
      rows_.points.multiply(first, columns_.points, products_);
      for (Index i = 0; i < strip; ++i) weigh(first + i);
      pair_up(first);
      add_large_terms(first);
      multiply<size / 2>(by_rows_.data(), columns_);
      add_small_terms(rows_, first, row_sums_.data());
    }
    for (Index first = 0; first < size && is_mutual(); first += strip) {
      multiply<1>(by_columns_.data() + first * column_length, rows_);
      add_small_terms(columns_, first, &column_sums_[to_size(first)]);
    }
  }

 private:
  static constexpr Index size = QuantisedBlock::capacity;
  static constexpr Index strip = QuantisedBlock::strip;

  /// In pairs. One is spare, so that the panels of columns do not evict one another.
  static constexpr Index column_length = size / 2 + 1;

  /// Rounding adds these and drops the fraction. Multiples of the golden ratio spread evenly.
  static constexpr auto dither = [] {
    std::array<float, 1024 + size> values{};
    for (std::uint32_t i = 0; float& value : values)
      value = static_cast<float>((i++ * 0x9e3779b9) >> 8) * 0x1p-24F;
    return values;
  }();

  bool is_mutual() const { return &rows_ != &columns_; }

  static Integers* vector_at(void* entry) { return static_cast<Integers*>(entry); }

  /// Turns a row's products into its small terms, rounded, and marks the large ones.
  SDKDE_AVX2 void weigh(Index row) {
    const float unit = product_unit_;
    const float least = least_;
    const float bias = top_exponent_ - rows_.points.half_squares()[row];
    const float row_limit = rows_.limits[to_size(row)];
    const float* const noise =
        dither.data() + static_cast<int>(1024 * hashed_uniform(key_ * size + row));
    const float* const half_squares = columns_.points.half_squares();
    const float* const limits = columns_.limits.data();
    Integers* const terms = vector_at(&products_[to_size(row % strip * QuantisedBlock::stride)]);
    std::uint8_t* const marks = &marks_[to_size(row % strip * size / 8)];
    Integers total = {};
    for (Index v = 0; v < size / 8; ++v) {
      Floats::Vector x;
      Floats::Vector limit;
      Floats::Vector fraction;
      Floats::load(x, half_squares + 8 * v);
      Floats::load(limit, limits + 8 * v);
      Floats::load(fraction, noise + 8 * v);
      x = unit * __builtin_convertvector(terms[v], Floats::Vector) + (bias - x);
      const Integers is_large = x > (row_limit < limit ? row_limit : limit);
      marks[v] = static_cast<std::uint8_t>(lanes_of(is_large));
      exponentiate<float, 3, 32>(x, least);
      total += terms[v] = __builtin_convertvector(x + fraction, Integers) & ~is_large;
    }
    const Floats::Vector sums = __builtin_convertvector(total, Floats::Vector);
    row_sums_[to_size(row % strip)] = static_cast<std::int32_t>(Floats::fold(sums));
  }

  /// Stores a strip's terms twice, in pairs along the rows and in pairs along the columns. Each is
  /// paired with the one that is eight further on.
  SDKDE_AVX2 void pair_up(Index first) {
    constexpr Index line = QuantisedBlock::stride / 8;
    for (Index group = 0; group < size; group += panel_width) {
      const Integers* terms = vector_at(&products_[to_size(group)]);
      Integers* by_rows = vector_at(&by_rows_[to_size(group / 2)]);
      Integers* by_columns =
          vector_at(by_columns_.data() + group * column_length + first / 2 * panel_width);
      Floats::Bits left = {};
      Floats::Bits right = {};
      for (Index i = 0; i < strip / 2; ++i, terms += line, by_rows += size / 16, by_columns += 2) {
        const Integers upper_left = terms[0];
        const Integers upper_right = terms[1];
        const Integers lower_left = terms[8 * line];
        const Integers lower_right = terms[8 * line + 1];
        by_rows[0] = upper_left | upper_right << 16;
        by_rows[8 * size / 16] = lower_left | lower_right << 16;
        // Eight terms add up within 16 bits.
        left += reinterpret_cast<Floats::Bits>(by_columns[0] = upper_left | lower_left << 16);
        right += reinterpret_cast<Floats::Bits>(by_columns[1] = upper_right | lower_right << 16);
      }
      Integers* const sums = vector_at(&column_sums_[to_size(group)]);
      sums[0] += reinterpret_cast<Integers>((left & 0xffff) + (left >> 16));
      sums[1] += reinterpret_cast<Integers>((right & 0xffff) + (right >> 16));
    }
  }

  SDKDE_AVX2 void add_large_terms(Index first) {
    const auto words = std::bit_cast<std::array<std::uint64_t, strip * size / 64>>(marks_);
    for (std::size_t word = 0; word < words.size(); ++word) {
      for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1) {
        const Index place = static_cast<Index>(64 * word) + std::countr_zero(bits);
        const Index row = first + place / size;
        const Index other = place % size;
        const Values query = rows_.points.exact(row);
        const Values source = columns_.points.exact(other);
        const double term = std::exp(-exact_distance2(query, source) / 2);
        rows_.large[to_size(row)] += term;
        add_offset(column(rows_.moments, row).data(), term, query, source);
        if (!is_mutual()) continue;
        columns_.large[to_size(other)] += term;
        add_offset(column(columns_.moments, other).data(), term, source, query);
      }
    }
  }

  /// The first moments of a strip's small terms, from the other block's points.
  template <Index RowStride>
  void multiply(const IntegerPair* terms, const FixedPointBlock& from) {
    IntegerProduct<RowStride>{terms,      from.coarse.data(), size / 2,
                              from.width, moments_.data(),    from.width}
        .run();
  }

  /// For a strip of one block's points. A clipped point's small terms are negligible, and wrong.
  SDKDE_AVX2 void add_small_terms(FixedPointBlock& to, Index first, const std::int32_t* sums) {
    using S = Simd<double, 32>;
    using Quarter = std::int32_t __attribute__((vector_size(16), may_alias));
    const Index width = to.width;

    for (Index i = 0; i < std::min(strip, to.points.size() - first); ++i) {
      if (to.points.is_clipped(first + i)) continue;
      to.small[to_size(first + i)] += term_unit_ * sums[i];
      double* const moments = column(to.moments, first + i).data();
      const auto* const wholes = reinterpret_cast<const Quarter*>(moments_.data() + i * width);
      for (Index j = 0; j < width; j += 4) {
        S::Vector total;
        S::load(total, moments + j);
        total += moment_unit_ * __builtin_convertvector(wholes[j / 4], S::Vector);
        S::store(total, moments + j);
      }
    }
  }

  FixedPointBlock& rows_;
  FixedPointBlock& columns_;
  Index key_;
  double term_unit_;
  double moment_unit_;
  float product_unit_;
  float top_exponent_;  // of a term of 1
  float least_ = least_exponent<float>;
  AlignedArray<IntegerPair> by_columns_;  // a panel for each strip of columns
  AlignedArray<std::int32_t> moments_;
  alignas(cache_line) QuantisedBlock::Products products_;
  alignas(cache_line) std::array<IntegerPair, strip * size / 2> by_rows_;
  alignas(cache_line) std::array<std::int32_t, size> column_sums_{};
  std::array<std::int32_t, strip> row_sums_;
  std::array<std::uint8_t, strip * size / 8> marks_;  // a bit for each large term
};

#endif

}  // namespace sdkde::detail
