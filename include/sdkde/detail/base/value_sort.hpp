// A stable sort of finite numbers by repeated bucketing, in a fraction of std::sort's time.
#pragma once

#include <span>
#include <vector>

#include "job.hpp"
#include "pages.hpp"
#include "range.hpp"

namespace sdkde::detail {

/// Values in rising order, with the weights that came with them.
class SortedValues {
 public:
  using Column = Eigen::Ref<const VectorXd>;

  VectorXd values;
  VectorXd weights;  ///< empty if none were given

  explicit SortedValues(const Column& unsorted, const VectorXd& their_weights = {},
                        const Job& job = {})
      : values(large_vector<double>(unsorted.size())),
        weights(large_vector<double>(their_weights.size())) {
    if (unsorted.size() == 0) return;
    const std::vector<Index> starts =
        distribute(unsorted.data(), their_weights.data(), 0, unsorted.size());
    const Index buckets = std::ssize(starts) - 1;
    job.silent().for_each_run(buckets, values.size() < 20000 ? buckets : 8,
                              [&](Index first, Index count) {
                                finish({starts.data() + first, to_size(count + 1)});
                              });
  }

  double weight(Index i) const { return weights.size() > 0 ? weights[i] : 1; }

 private:
  /// Fills the places from `first` with values in equally wide buckets, and returns their starts.
  std::vector<Index> distribute(const double* from, const double* from_weights, Index first,
                                Index size) {
    const Range range = range_of(from, size);
    const double span = range.upper - range.lower;
    const double unit = std::isinf(span) ? 0.5 : span > 0 && span < 1e-290 ? 0x1p300 : 1;
    const double lower = unit * range.lower;
    const Index buckets = std::min<Index>(size, size > 1 << 15 ? 1024 : 4096);
    const double scale =
        span > 0 ? static_cast<double>(buckets - 1) / (unit * range.upper - lower) : 0;
    const auto bucket = [=](double value) {
      return to_size(static_cast<Index>((unit * value - lower) * scale));
    };
    std::vector<Index> starts(to_size(buckets + 2));
    for (Index i = 0; i < size; ++i) ++starts[bucket(from[i]) + 2];
    starts[0] = starts[1] = first;
    for (std::size_t k = 2; k < starts.size(); ++k) starts[k] += starts[k - 1];
    const bool weighted = weights.size() > 0;
    for (Index i = 0; i < size; ++i) {
      const Index place = starts[bucket(from[i]) + 1]++;
      values[place] = from[i];
      if (weighted) weights[place] = from_weights[i];
    }
    starts.pop_back();
    return starts;
  }

  /// Large buckets are distributed again, and small ones sorted by insertion.
  void finish(std::span<const Index> starts) {
    const bool weighted = weights.size() > 0;
    for (std::size_t k = 0; k + 1 < starts.size(); ++k) {
      const Index first = starts[k];
      const Index size = starts[k + 1] - first;
      if (size <= 24 || std::is_sorted(&values[first], &values[first] + size)) continue;
      const VectorXd copy = values.segment(first, size);
      const VectorXd weights_copy = weighted ? VectorXd(weights.segment(first, size)) : VectorXd();
      finish(distribute(copy.data(), weights_copy.data(), first, size));
    }
    for (Index i = starts.front() + 1; i < starts.back(); ++i) {
      for (Index k = i; k > starts.front() && values[k] < values[k - 1]; --k) {
        std::swap(values[k], values[k - 1]);
        if (weighted) std::swap(weights[k], weights[k - 1]);
      }
    }
  }
};

/// The positions of the merits from the greatest down. Equal ones keep their order.
inline VectorXi ranking(VectorXd merits) {
  for (double& merit : merits) merit = merit > -1e300 ? -std::min(merit, 1e300) : 1e300;
  return SortedValues(merits, all_rows(merits.size()).cast<double>()).weights.cast<int>();
}

}  // namespace sdkde::detail
