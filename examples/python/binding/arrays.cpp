#include "arrays.hpp"

#include <algorithm>
#include <cstddef>
#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace binding {
namespace {

/// Faulting in small pages would add a fifth to the fit of ten million rows.
void ask_for_huge_pages([[maybe_unused]] Eigen::MatrixXd& matrix) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{1} << 21;
  void* start = matrix.data();
  std::size_t bytes = static_cast<std::size_t>(matrix.size()) * sizeof(double);
  if (std::align(page, page, start, bytes)) madvise(start, bytes / page * page, MADV_HUGEPAGE);
#endif
}

}  // namespace

Eigen::MatrixXd column_major_copy(const Array& array) {
  const nb::DMap<const Eigen::MatrixXd> strided(array.data(), static_cast<Index>(array.shape(0)),
                                                static_cast<Index>(array.shape(1)),
                                                {array.stride(1), array.stride(0)});
  Eigen::MatrixXd copy(strided.rows(), strided.cols());
  ask_for_huge_pages(copy);
  // A block of rows stays in the cache while each of its columns is read.
  constexpr Index block = 256;
  for (Index first = 0; first < copy.rows(); first += block) {
    const Index count = std::min(block, copy.rows() - first);
    copy.middleRows(first, count) = strided.middleRows(first, count);
  }
  return copy;
}

}  // namespace binding
