#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "../core/rows.hpp"
#include "../core/small.hpp"

namespace sdkde::detail {

/// What a mixture is fitted to. In one or two dimensions a row may stand for a cell of nearby
/// points, by their mean and covariance, which makes EM's cost independent of n.
struct Cells {
  MatrixXd means;
  VectorXd counts;     ///< they total the effective size
  MatrixXd scatter{};  ///< each cell's covariance in d² columns; empty for plain points

  Index size() const { return means.rows(); }
  Index dimension() const { return means.cols(); }
};

/// Groups points in one or two dimensions, by halving the coarsest group at its mean.
SDKDE_ON_DEMAND class CellGrouping {
 public:
  static Cells of(const Cells& points, Index wanted) {
    const Index d = points.dimension();
    std::vector<Entry> entries(to_size(points.size()));
    for (Index i = 0; i < points.size(); ++i)
      entries[to_size(i)] = {{points.means(i, 0), d == 2 ? points.means(i, 1) : 0.0},
                             points.counts[i]};

    std::vector<Group> heap{Group(entries, d)};
    const auto push = [&](const Group& group) {
      heap.push_back(group);
      std::push_heap(heap.begin(), heap.end());
    };
    while (std::ssize(heap) < wanted && heap[0].coarseness > 0) {
      std::pop_heap(heap.begin(), heap.end());
      Group group = heap.back();
      heap.pop_back();
      const Index size = group.entries.size();
      if (const Index below = group.partition(); below == 0 || below == size) {
        group.coarseness = 0;
        push(group);
      } else {
        push({group.entries.segment(0, below), d});
        push({group.entries.segment(below, size - below), d});
      }
    }

    std::sort_heap(heap.begin(), heap.end());  // an order that does not depend on the axes' signs
    const Index size = std::ssize(heap);
    Cells cells{MatrixXd(size, d), VectorXd(size), MatrixXd(size, d * d)};
    for (Index i = 0; const Group& group : heap) {
      const auto [a, b, c, last] = group.covariance;
      cells.counts[i] = group.count;
      for (Index j = 0; j < d; ++j) cells.means(i, j) = group.mean[j];
      for (Index j = 0; j < d * d; ++j) cells.scatter(i, j) = Small<4>{a, b, c, last}[j];
      ++i;
    }
    return cells;
  }

 private:
  struct Entry {
    Vector2 point;
    double count;
  };

  struct Group {
    Span<Entry> entries;
    double count = 0;
    Vector2 mean;
    Matrix2 covariance = Matrix2::zero();
    double coarseness;

    Group(Span<Entry> members, Index d) : entries(members) {
      const Vector2 anchor = entries[0].point;
      for (const Entry& entry : entries) {
        const Vector2 offset = entry.point - anchor;
        count += entry.count;
        mean += offset * entry.count;
        covariance = covariance + Matrix2::outer(offset * entry.count, offset);
      }
      mean = mean / count;
      covariance = covariance * (1 / count) - Matrix2::outer(mean, mean);
      mean += anchor;
      // Between equal counts, which blur the tails, and equal widths, which blur the peaks.
      const double variance = std::max(0.0, covariance.trace());
      coarseness = count * (d == 1 ? std::sqrt(variance) : variance);
    }

    /// Moves the entries below the mean of the wider axis to the front, without branches.
    Index partition() const {
      const Index axis = covariance.d > covariance.a ? 1 : 0;
      Index below = 0;
      for (Entry& entry : entries) {
        const bool is_low = entry.point[axis] < mean[axis];
        std::swap(entry, entries[below]);
        below += is_low ? 1 : 0;
      }
      return below;
    }

    bool operator<(const Group& other) const { return coarseness < other.coarseness; }
  };
};

/// Whitened points with their counts, grouped where that saves work. Coordinates are held to a
/// size beyond which doubles could not resolve a cluster anyway.
SDKDE_ON_DEMAND Cells cells_of(MatrixXd points, VectorXd counts) {
  for (double& z : Span<double>(points)) z = std::clamp(z, -1e15, 1e15);
  for (double& count : Span<double>(counts)) count = std::max(count, 1e-100);
  const double n = sum(counts);
  const auto wanted = static_cast<Index>(
      std::max(64.0, points.cols() == 1 ? 8 * std::cbrt(n) : std::min(14 * std::sqrt(n), 1536.0)));
  Cells cells{std::move(points), std::move(counts)};
  return cells.dimension() > 2 || cells.size() <= wanted * 3 / 2
             ? cells
             : CellGrouping<>::of(cells, wanted);
}

}  // namespace sdkde::detail
