// Convolution of the nodes along each axis. It is direct: an FFT's rounding error is relative to
// the peak, and would drown the tails.
#pragma once

#include <vector>

#include "../../core/simd/taps.hpp"
#include "layout.hpp"

namespace sdkde::detail {

/// Filters up to `width` neighbouring lines at a time, through a padded copy.
class LineFilter {
 public:
  LineFilter(Values taps, Index length, Index width, Isa isa)
      : taps_(to_size(taps.size())),
        length_(length),
        width_(width),
        isa_(isa),
        in_((length + taps.size()) * width + Correlation<double>::overrun),
        out_(length * width + Correlation<double>::overrun) {
    fill({in_.data(), (length + taps.size()) * width + Correlation<double>::overrun}, 0);
    for (Index t = 0; t < taps.size(); ++t) taps_[to_size(t)] = {t * width, taps[t]};
  }

  /// Node i of line k is at first[i · stride + k], for k below `lines`.
  void apply(double* first, Index stride, Index lines) {
    const Index half = std::ssize(taps_) / 2;
    double* const copy = in_.data() + half * width_;
    move(first, stride, copy, width_, length_, lines);
    // Most of a patch's corners are empty.
    const auto occupied = [](double value) { return value != 0; };
    const double* const begin = std::find_if(copy, copy + length_ * width_, occupied);
    const double* end = copy + length_ * width_;
    if (begin == end) return;
    while (!occupied(end[-1])) --end;
    const Index from = std::max<Index>(0, (begin - copy) / width_ - half);
    const Index size = std::min(length_, divide_up(end - copy, width_) + half) - from;
    dispatch<32>(
        isa_, Correlation<double>{taps_, in_.data() + from * width_, out_.data(), size * width_});
    move(out_.data(), width_, first + from * stride, stride, size, lines);
  }

 private:
  void move(const double* from, Index from_stride, double* to, Index to_stride, Index length,
            Index lines) const {
    if (width_ == 1) return void(std::copy_n(from, length, to));
    for (Index i = 0; i < length; ++i)
      std::copy_n(from + i * from_stride, lines, to + i * to_stride);
  }

  std::vector<Tap<double>> taps_;
  Index length_;
  Index width_;
  Isa isa_;
  AlignedArray<double> in_;
  AlignedArray<double> out_;
};

inline void filter_nodes(double* nodes, const Layout& layout, Values taps, Isa isa,
                         const Job& job) {
  for (Index axis = 0; axis < layout.dimension; ++axis) {
    const Index width = axis == 0 ? 1 : 32;
    const Index stride = layout.stride(axis);
    const Index length = layout.extent(axis);
    const Index across = divide_up(stride, width);
    const Index strips = across * (layout.node_count() / (stride * length));
    job.step(axis, layout.dimension)
        .for_each_run(strips, divide_up(1 << 15, length * width), [&](Index first, Index count) {
          LineFilter filter(taps, length, width, isa);
          for (Index strip = first; strip < first + count; ++strip) {
            const Index offset = strip % across * width;
            filter.apply(nodes + strip / across * stride * length + offset, stride,
                         std::min(width, stride - offset));
          }
        });
  }
}

}  // namespace sdkde::detail
