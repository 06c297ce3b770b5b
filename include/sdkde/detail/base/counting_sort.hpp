#pragma once

#include "pages.hpp"

namespace sdkde::detail {

struct SortedRows {
  VectorXi rows;
  VectorXi starts;  ///< key k's rows are [starts[k], starts[k + 1])
};

/// The positions of the keys, stably sorted by key. Keys are below `key_count`, and the positions
/// of negative ones are dropped.
inline SortedRows sort_by_key(const VectorXi& keys, Index key_count) {
  VectorXi starts = VectorXi::Zero(key_count + 2);
  for (const int key : keys) {
    if (key >= 0) ++starts[key + 2];
  }
  for (Index k = 2; k < starts.size(); ++k) starts[k] += starts[k - 1];
  VectorXi sorted = large_vector<int>(starts[key_count + 1]);
  for (int i = 0; i < keys.size(); ++i) {
    if (keys[i] >= 0) sorted[starts[keys[i] + 1]++] = i;
  }
  return {std::move(sorted), std::move(starts)};
}

}  // namespace sdkde::detail
