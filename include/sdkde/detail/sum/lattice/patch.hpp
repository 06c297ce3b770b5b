#pragma once

#include <vector>

#include "../../base/counting_sort.hpp"
#include "filter.hpp"
#include "spline.hpp"

namespace sdkde::detail {

/// The kernel sum over one region, as the coefficients of a spline on a dense lattice.
class Patch {
 public:
  /// `combine` may add other sources' nodes to these, before they are filtered.
  Patch(const Sources& sources, const Region& region, const Scheme& scheme,
        const SplineLoops& loops, const Job& job,
        const std::function<void(Eigen::Map<ArrayXd>)>& combine = {})
      : layout_(sources, region, scheme),
        loops_(loops),
        isa_(sources.isa),
        spacing_(scheme.spacing),
        nodes_(layout_.node_count()) {
    job.part(0, 0.05).for_each_run(layout_.node_count(), 1 << 16, [&](Index first, Index count) {
      std::fill_n(nodes_.data() + first, count, 0.0);
    });
    if (fits_in_cache()) {
      spread_in_copies(sources.sample, job.part(0.05, 0.6));
    } else {
      spread_in_slabs(sources.sample, job.part(0.05, 0.6));
    }
    if (combine) combine(field());
    filter_nodes(nodes_.data(), layout_, scheme.filter(), isa_, job.part(0.6, 1));
    floor_ = scheme.share == 0 ? scheme.floor
                               : std::max(scheme.floor, scheme.share * field().maxCoeff());
  }

  /// Answers the open rows that lie in the region and whose value it can vouch for.
  void answer(const Request& request, const Job& job, Sums& sums, Answered& answered) const {
    const bool sorts = !fits_in_cache() && request.points.rows() > layout_.node_count() / 256;
    const VectorXi list =
        sorts ? sort_into_bricks(request.points, layout_.queries, job.part(0, 0.1)).rows
              : VectorXi();
    const Index count = sorts ? list.size() : request.points.rows();
    job.part(0.1, 1).for_each_run(count, task_size(), [&](Index first, Index size) {
      Gathered values;
      locate(request.points, layout_.queries, list.data(), first, size, [&](const Located& points) {
        loops_.gather(isa_, stencil(points), nodes_.data(), wants_gradient(request.goal), values);
        record(points, values, sums, answered);
      });
    });
  }

  /// log S at one point, if it can vouch for that.
  std::optional<double> log_sum_at(const Points& point) const {
    Located located;
    located.fill(layout_, layout_.queries, point, nullptr, 0, 1);
    if (located.count() == 0) return std::nullopt;
    Gathered values;
    loops_.gather(isa_, stencil(located), nodes_.data(), false, values);
    return values(0, 0) >= floor_ ? std::optional(std::log(values(0, 0))) : std::nullopt;
  }

 private:
  using Visit = std::function<void(const Located&)>;

  Eigen::Map<ArrayXd> field() const { return {nodes_.data(), layout_.node_count()}; }
  bool fits_in_cache() const {
    return layout_.node_count() <= (layout_.dimension == 3 ? 1 << 15 : 1 << 19);
  }
  Index task_size() const { return Index{1} << (17 - 2 * layout_.dimension); }
  Stencil stencil(const Located& points) const {
    return {points, layout_.stride(1), layout_.stride(2)};
  }

  void locate(const Points& points, const Box& box, const int* list, Index first, Index size,
              const Visit& visit) const {
    Located located;
    for (Index i = first; i < first + size; i += Located::capacity) {
      located.fill(layout_, box, points, list, i, std::min(Located::capacity, first + size - i));
      visit(located);
    }
  }

  void spread(const Sample& sample, const int* list, Index first, Index size, double* nodes) const {
    Eigen::Array<double, Located::capacity, 1> masses;
    masses.fill(sample.weight(0));
    locate(sample.points(), layout_.sources, list, first, size, [&](const Located& points) {
      if (sample.weighted()) {
        for (Index i = 0; i < points.count(); ++i) masses[i] = sample.weight(points.row(i));
      }
      loops_.spread(isa_, stencil(points), masses.data(), nodes);
    });
  }

  /// A small lattice: each thread spreads its share of the rows to a copy.
  void spread_in_copies(const Sample& sample, const Job& job) {
    const Index worth = sample.size() / std::max(task_size(), layout_.node_count() / 16);
    const Index shares = std::clamp<Index>(worth, 1, std::min(job.threads(), 16));
    const Index step = divide_up(sample.size(), shares);
    std::vector<ArrayXd> copies(to_size(shares));
    job.for_each_run(sample.size(), step, [&](Index first, Index size) {
      ArrayXd& copy = copies[to_size(first / step)];
      if (first > 0) copy.setZero(layout_.node_count());
      spread(sample, nullptr, first, size, first > 0 ? copy.data() : nodes_.data());
    });
    for (const ArrayXd& copy : copies) {
      if (copy.size() > 0) field() += copy;
    }
  }

  /// A large one: slabs at least a window thick, so that all the even ones can be spread at once,
  /// and then the odd ones.
  void spread_in_slabs(const Sample& sample, const Job& job) {
    const SortedRows sorted = sort_into_bricks(sample.points(), layout_.sources, job.part(0, 0.2));
    const Index last = layout_.dimension - 1;
    const Index bricks = brick_counts().prod();
    const Index slab =
        bricks / brick_counts()[last] * divide_up(loops_.order, Index{1} << brick_bits()[last]);
    for (const Index parity : {0, 1}) {
      job.part(0.2, 1).step(parity, 2).for_each(
          (divide_up(bricks, slab) + 1 - parity) / 2, [&](Index i) {
            const Index first = sorted.starts[(2 * i + parity) * slab];
            const Index end = sorted.starts[std::min(bricks, (2 * i + parity + 1) * slab)];
            spread(sample, sorted.rows.data(), first, end - first, nodes_.data());
          });
    }
  }

  /// log₂ of a brick's sides: the nodes that its points touch fit in the first-level cache.
  Eigen::Array3i brick_bits() const {
    if (layout_.dimension == 1) return {11, 0, 0};
    return layout_.dimension == 2 ? Eigen::Array3i(5, 4, 0) : Eigen::Array3i(3, 2, 2);
  }

  Eigen::Array<Index, 3, 1> brick_counts() const {
    Eigen::Array<Index, 3, 1> counts;
    for (Index j = 0; j < 3; ++j)
      counts[j] = divide_up(layout_.extents[j], Index{1} << brick_bits()[j]);
    return counts;
  }

  SortedRows sort_into_bricks(const Points& points, const Box& box, const Job& job) const {
    const Eigen::Array3i bits = brick_bits();
    const Eigen::Array3i counts = brick_counts().cast<int>();
    VectorXi keys = large_vector<int>(points.rows());
    job.for_each_run(points.rows(), 1 << 15, [&](Index first, Index size) {
      keys.segment(first, size).fill(-1);
      locate(points, box, nullptr, first, size, [&](const Located& located) {
        for (Index i = 0; i < located.count(); ++i) {
          int key = 0;
          for (Index j = layout_.dimension - 1; j >= 0; --j)
            key = key * counts[j] + (static_cast<int>(located.place(i, j).cell) >> bits[j]);
          keys[located.row(i)] = key;
        }
      });
    });
    return sort_by_key(keys, counts.prod());
  }

  void record(const Located& points, Gathered& values, Sums& sums, Answered& answered) const {
    const auto value = values.col(0).head(points.count());
    const Index first = points.count() > 0 ? points.row(0) : 0;
    const bool is_whole_run = points.is_run() && value.minCoeff() >= floor_;
    const auto write = [&, floor = floor_](Index column, double* to) {
      if (is_whole_run) return void(std::copy_n(&values(0, column), value.size(), to + first));
      for (Index i = 0; i < value.size(); ++i) {
        if (value[i] >= floor) to[points.row(i)] = values(i, column);
      }
    };
    for (Index j = 0; sums.gradient.size() > 0 && j < layout_.dimension; ++j) {
      values.col(j + 1).head(value.size()) /= spacing_ * value;
      write(j + 1, sums.gradient.col(j).data());
    }
    if (sums.log_sum.size() > 0) {
      for (Index i = 0; i < value.size(); ++i)
        values(i, 1) = value[i] > 0 ? std::log(value[i]) : -infinity;
      write(1, sums.log_sum.data());
    }
    if (is_whole_run) return answered.segment(first, value.size()).fill(1);
    std::uint8_t* const marks = answered.data();
    for (Index i = 0; i < points.count(); ++i) {
      if (values(i, 0) >= floor_) marks[points.row(i)] = 1;
    }
  }

  Layout layout_;
  SplineLoops loops_;
  Isa isa_;
  double spacing_;
  AlignedArray<double> nodes_;
  double floor_ = 0;
};

}  // namespace sdkde::detail
