#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "../../core/sort.hpp"
#include "filter.hpp"
#include "spline.hpp"

namespace sdkde::detail {

/// The kernel sum over one region, as the coefficients of a spline on a dense lattice. It is made
/// in two steps, between which other sources' nodes may be added to its own.
class Patch {
 public:
  /// Spreads the sources to the nodes.
  Patch(const Sources& sources, const Region& region, const Scheme& scheme,
        const SplineLoops& loops, const Job& job)
      : layout_(sources, region, scheme),
        scheme_(scheme),
        loops_(loops),
        isa_(sources.isa),
        tolerance_(sources.tolerance),
        nodes_(layout_.node_count()) {
    job.part(0, 0.1).for_each_run(layout_.node_count(), 1 << 16, [&](Index first, Index count) {
      fill(nodes().segment(first, count), 0);
    });
    fits_in_cache() ? spread_in_copies(sources.sample, job.part(0.1, 1))
                    : spread_in_slabs(sources.sample, job.part(0.1, 1));
  }

  Span<double> nodes() const { return {nodes_.data(), layout_.node_count()}; }

  void filter(const Job& job) {
    filter_nodes(nodes_.data(), layout_, scheme_.filter(), isa_, job);
    floor_ = scheme_.share == 0 ? scheme_.floor
                                : std::max(scheme_.floor, scheme_.share * range_of(nodes()).upper);
    // The error at the floor is ε (1 + depth) times the floor, and lower values have no more.
    if (floor_ > 0) log_error_ = std::log(tolerance_ * floor_ * (1 - std::log(floor_)));
  }

  /// Bounds the absolute error of a value that is too low to be right to the tolerance.
  double log_error() const { return log_error_; }

  /// Answers the rows that lie in the region and whose value it can vouch for.
  void answer(const Request& request, const Job& job, Sums& sums) const {
    const bool sorts = !fits_in_cache() && request.points.rows() > layout_.node_count() / 256;
    const VectorXi list =
        sorts ? sort_into_bricks(request.points, layout_.queries, job.part(0, 0.1)).rows
              : VectorXi();
    const Index count = sorts ? list.size() : request.points.rows();
    job.part(0.1, 1).for_each_run(count, task_size(), [&](Index first, Index size) {
      Gathered values;
      locate(request.points, layout_.queries, list.data(), first, size, [&](const Located& points) {
        if (points.count() == 0) return;
        loops_.gather(isa_, stencil(points), nodes_.data(), wants_gradient(request.goal), values);
        record(request, points, values, sums);
      });
    });
  }

  /// log S at one point, if it can vouch for that.
  std::optional<double> log_sum_at(Points point) const {
    Located located;
    located.fill(layout_, layout_.queries, point, nullptr, 0, 1);
    if (located.count() == 0) return std::nullopt;
    Gathered values;
    loops_.gather(isa_, stencil(located), nodes_.data(), false, values);
    return values(0, 0) >= floor_ ? std::optional(std::log(values(0, 0))) : std::nullopt;
  }

 private:
  bool fits_in_cache() const {
    return layout_.node_count() <= (layout_.dimension == 3 ? 1 << 15 : 1 << 19);
  }
  Index task_size() const { return Index{1} << (17 - 2 * layout_.dimension); }
  Stencil stencil(const Located& points) const {
    return {points, layout_.stride(1), layout_.stride(2)};
  }

  void locate(Points points, const Box& box, const int* list, Index first, Index size,
              FunctionRef<void(const Located&)> visit) const {
    Located located;
    for (Index i = first; i < first + size; i += Located::capacity) {
      located.fill(layout_, box, points, list, i, std::min(Located::capacity, first + size - i));
      visit(located);
    }
  }

  void spread(const Sample& sample, const int* list, Index first, Index size, double* nodes) const {
    std::array<double, Located::capacity> masses;
    masses.fill(sample.weight(0));
    locate(sample.points(), layout_.sources, list, first, size, [&](const Located& points) {
      for (Index i = 0; sample.weighted() && i < points.count(); ++i)
        masses[to_size(i)] = sample.weight(points.row(i));
      loops_.spread(isa_, stencil(points), masses.data(), nodes);
    });
  }

  /// A small lattice: each thread spreads its share of the rows to a copy.
  void spread_in_copies(const Sample& sample, const Job& job) {
    const Index worth = sample.size() / std::max(task_size(), layout_.node_count() / 16);
    const Index shares = std::clamp<Index>(worth, 1, std::min<Index>(job.threads(), 16));
    const Index step = divide_up(sample.size(), shares);
    MatrixXd copies = zeros(layout_.node_count(), shares - 1);
    job.for_each_run(sample.size(), step, [&](Index first, Index size) {
      spread(sample, nullptr, first, size,
             first > 0 ? &copies(0, first / step - 1) : nodes_.data());
    });
    for (Index k = 0; k < copies.cols(); ++k) add(nodes(), column(copies, k));
  }

  /// A large one: slabs at least a window thick, so that all the even ones can be spread at once,
  /// and then the odd ones.
  void spread_in_slabs(const Sample& sample, const Job& job) {
    const SortedRows sorted = sort_into_bricks(sample.points(), layout_.sources, job.part(0, 0.2));
    const Index last = layout_.dimension - 1;
    const Index slab =
        brick_count() / bricks_along(last) * divide_up(loops_.order, Index{1} << brick_bits(last));
    for (const Index parity : {0, 1}) {
      job.part(0.2, 1).step(parity, 2).for_each(
          (divide_up(brick_count(), slab) + 1 - parity) / 2, [&](Index i) {
            const Index first = sorted.starts[(2 * i + parity) * slab];
            const Index end = sorted.starts[std::min(brick_count(), (2 * i + parity + 1) * slab)];
            spread(sample, sorted.rows.data(), first, end - first, nodes_.data());
          });
    }
  }

  /// log₂ of a brick's sides: the nodes that its points touch fit in the first-level cache.
  int brick_bits(Index axis) const {
    constexpr std::array<std::array<int, 3>, 3> bits{{{11, 0, 0}, {5, 4, 0}, {3, 2, 2}}};
    return bits[to_size(layout_.dimension - 1)][to_size(axis)];
  }
  Index bricks_along(Index axis) const {
    return divide_up(layout_.extent(axis), Index{1} << brick_bits(axis));
  }
  Index brick_count() const { return bricks_along(0) * bricks_along(1) * bricks_along(2); }

  SortedRows sort_into_bricks(Points points, const Box& box, const Job& job) const {
    auto keys = new_vector<VectorXi>(points.rows());
    job.for_each_run(points.rows(), 1 << 15, [&](Index first, Index size) {
      std::fill_n(&keys[first], size, -1);
      locate(points, box, nullptr, first, size, [&](const Located& located) {
        std::array<Index, Located::capacity> bricks{};
        for (Index j = layout_.dimension - 1; j >= 0; --j) {
          const Index count = bricks_along(j);
          const int bits = brick_bits(j);
          for (Index i = 0; i < located.count(); ++i)
            bricks[to_size(i)] = bricks[to_size(i)] * count + (located.place(i, j).cell >> bits);
        }
        for (Index i = 0; i < located.count(); ++i)
          keys[located.row(i)] = static_cast<int>(bricks[to_size(i)]);
      });
    });
    return sort_by_key(keys, brick_count());
  }

  void record(const Request& request, const Located& points, Gathered& values, Sums& sums) const {
    const Index count = points.count();
    const Values value(&values(0, 0), count);
    const double least = range_of(value).lower;
    const bool is_whole_run = points.is_run() && least >= floor_;
    const auto write = [&]<class T>(T* to, const auto& entry) {
      if (is_whole_run) {
        to += points.row(0);
        SDKDE_VECTORISE
        for (Index i = 0; i < count; ++i) to[i] = entry(i);
        return;
      }
      for (Index i = 0; i < count; ++i) {
        if (value[i] >= floor_ || request.log_floor(points.row(i)) >= log_error_)
          to[points.row(i)] = entry(i);
      }
    };
    for (Index i = 0; least <= 0 && i < count; ++i) {
      for (Index j = 1; value[i] <= 0 && j <= layout_.dimension; ++j) values(i, j) = 0;
    }
    for (Index j = 0; sums.gradient.size() > 0 && j < layout_.dimension; ++j) {
      write(&sums.gradient(0, j),
            [slopes = &values(0, j + 1), value, spacing = scheme_.spacing](Index i) {
              return slopes[i] / (spacing * value[i] - 1e-300);  // the tiny term keeps 0 / 0 away
            });
    }
    if (sums.log_sum.size() > 0)
      write(sums.log_sum.data(),
            [value](Index i) { return value[i] > 0 ? std::log(value[i]) : -infinity; });
    write(sums.answered.data(), [](Index) -> unsigned char { return 1; });
  }

  Layout layout_;
  Scheme scheme_;
  SplineLoops loops_;
  Isa isa_;
  double tolerance_;
  AlignedArray<double> nodes_;
  double floor_ = 0;  // the least value that is right to the tolerance
  double log_error_ = infinity;
};

}  // namespace sdkde::detail
