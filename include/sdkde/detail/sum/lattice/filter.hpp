// Convolution of the nodes along each axis. It is direct: an FFT's rounding error is relative to
// the peak, and would drown the tails.
#pragma once

#include "../../simd/memory.hpp"
#include "layout.hpp"

namespace sdkde::detail {

/// out[i] = Σₜ taps[t] in[i + t · stride], running past `count` by less than `overrun`.
struct Correlation {
  static constexpr Index overrun = 32;

  const VectorXd& taps;
  const double* in;
  double* out;
  Index stride;
  Index count;

  template <int Bytes>
  SDKDE_INLINE void run() const {
    using S = Simd<double, Bytes>;
    for (Index i = 0; i < count; i += 8 * S::lanes) {
      typename S::Vector sums[8] = {};  // NOLINT(modernize-avoid-c-arrays): see products.hpp
      const double* from = in + i;
      for (Index t = 0; t < taps.size(); ++t, from += stride) {
        SDKDE_UNROLL
        for (Index v = 0; v < 8; ++v) {
          typename S::Vector value;
          S::load(value, from + v * S::lanes);
          sums[v] += taps.data()[t] * value;
        }
      }
      SDKDE_UNROLL
      for (Index v = 0; v < 8; ++v) S::store(sums[v], out + i + v * S::lanes);
    }
  }
};

/// Filters `Width` neighbouring lines at a time, through a padded copy.
template <Index Width>
requires(Width > 0) class LineFilter {
 public:
  LineFilter(const VectorXd& taps, Index length, Isa isa)
      : taps_(taps),
        length_(length),
        isa_(isa),
        in_((length + taps.size()) * Width + Correlation::overrun),
        out_(length * Width + Correlation::overrun) {
    std::fill_n(in_.data(), (length + taps.size()) * Width + Correlation::overrun, 0.0);
  }

  /// Node i of line k is at first[i · stride + k], for k below `lines`.
  void apply(double* first, Index stride, Index lines) {
    const Index half = taps_.size() / 2;
    double* const copy = in_.data() + half * Width;
    move(first, stride, copy, Width, length_, lines);
    // Most of a patch's corners are empty.
    const auto occupied = [](double value) { return value != 0; };
    const double* const begin = std::find_if(copy, copy + length_ * Width, occupied);
    const double* end = copy + length_ * Width;
    if (begin == end) return;
    while (!occupied(end[-1])) --end;
    const Index from = std::max<Index>(0, (begin - copy) / Width - half);
    const Index size = std::min(length_, divide_up(end - copy, Width) + half) - from;
    dispatch<32>(isa_,
                 Correlation{taps_, in_.data() + from * Width, out_.data(), Width, size * Width});
    move(out_.data(), Width, first + from * stride, stride, size, lines);
  }

 private:
  static void move(const double* from, Index from_stride, double* to, Index to_stride, Index length,
                   Index lines) {
    if constexpr (Width == 1) {
      std::copy_n(from, length, to);
    } else {
      for (Index i = 0; i < length; ++i)
        std::copy_n(from + i * from_stride, lines, to + i * to_stride);
    }
  }

  const VectorXd& taps_;
  Index length_;
  Isa isa_;
  AlignedArray<double> in_;
  AlignedArray<double> out_;
};

template <Index Width>
requires(Width > 0) void filter_axis(double* nodes, const Layout& layout, Index axis,
                                     const VectorXd& taps, Isa isa, const Job& job) {
  const Index stride = layout.stride(axis);
  const Index length = layout.extents[axis];
  const Index across = divide_up(stride, Width);
  const Index strips = across * (layout.node_count() / (stride * length));
  job.for_each_run(strips, divide_up(1 << 15, length * Width), [&](Index first, Index count) {
    LineFilter<Width> filter(taps, length, isa);
    for (Index strip = first; strip < first + count; ++strip) {
      const Index offset = strip % across * Width;
      filter.apply(nodes + strip / across * stride * length + offset, stride,
                   std::min(Width, stride - offset));
    }
  });
}

inline void filter_nodes(double* nodes, const Layout& layout, const VectorXd& taps, Isa isa,
                         const Job& job) {
  filter_axis<1>(nodes, layout, 0, taps, isa, job.step(0, layout.dimension));
  for (Index axis = 1; axis < layout.dimension; ++axis) {
    filter_axis<32>(nodes, layout, axis, taps, isa, job.step(axis, layout.dimension));
  }
}

}  // namespace sdkde::detail
