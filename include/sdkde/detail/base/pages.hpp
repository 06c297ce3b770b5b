#pragma once

#include <concepts>
#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "basics.hpp"

namespace sdkde::detail {

/// Asks for huge pages under fresh memory. Otherwise faulting in a large array costs more than a
/// pass over it, and so do the address translations of a scattered one.
inline void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{1} << 21;
  if (bytes >= 2 * page && std::align(page, page, data, bytes))
    madvise(data, bytes / page * page, MADV_HUGEPAGE);
#endif
}

/// Uninitialised.
template <std::regular T>
Eigen::VectorX<T> large_vector(Index size) {
  Eigen::VectorX<T> vector(size);
  prefer_huge_pages(vector.data(), to_size(size) * sizeof(T));
  return vector;
}

inline MatrixXd large_matrix(Index rows, Index columns) {
  MatrixXd matrix(rows, columns);
  prefer_huge_pages(matrix.data(), to_size(matrix.size()) * sizeof(double));
  return matrix;
}

}  // namespace sdkde::detail
