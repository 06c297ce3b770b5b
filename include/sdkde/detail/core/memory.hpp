// Storage for large arrays, for vector loops and for scratch work.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

#include "views.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace sdkde::detail {

/// Asks for huge pages under fresh memory. Otherwise faulting in a large array costs more than a
/// pass over it, and so do the address translations of a scattered one.
SDKDE_NOINLINE inline void prefer_huge_pages([[maybe_unused]] void* data,
                                             [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{1} << 21;
  if (bytes >= 2 * page && std::align(page, page, data, bytes))
    madvise(data, bytes / page * page, MADV_HUGEPAGE);
#endif
}

/// Uninitialised.
template <class Vector = VectorXd>
SDKDE_NOINLINE Vector new_vector(Index size) {
  Vector vector(size);
  prefer_huge_pages(vector.data(), to_size(size) * sizeof(*vector.data()));
  return vector;
}

/// Uninitialised.
SDKDE_NOINLINE inline MatrixXd new_matrix(Index rows, Index columns) {
  MatrixXd matrix(rows, columns);
  prefer_huge_pages(matrix.data(), to_size(matrix.size()) * sizeof(double));
  return matrix;
}

inline constexpr std::size_t cache_line = 64;

/// An uninitialised array that starts on a cache line, so that no vector straddles two.
template <class T>
class AlignedArray {
 public:
  AlignedArray() = default;
  explicit AlignedArray(Index size)
      : data_(static_cast<T*>(::operator new(to_size(size) * sizeof(T), alignment))) {
    prefer_huge_pages(data_, to_size(size) * sizeof(T));
  }
  AlignedArray(AlignedArray&& other) noexcept : data_(std::exchange(other.data_, nullptr)) {}
  AlignedArray& operator=(AlignedArray&& other) noexcept {
    std::swap(data_, other.data_);
    return *this;
  }
  ~AlignedArray() { ::operator delete(data_, alignment); }

  T* data() const { return data_; }

 private:
  static constexpr std::align_val_t alignment{cache_line};
  T* data_ = nullptr;
};

/// Room for one point, which is on the stack in up to 256 dimensions.
class PointBuffer {
 public:
  explicit PointBuffer(Index dimension)
      : large_(dimension > std::ssize(small_) ? dimension : 0),
        values_(large_.size() > 0 ? large_.data() : small_.data(), dimension) {}
  PointBuffer(const PointBuffer&) = delete;

  Span<double> values() const { return values_; }
  Rows row() const { return {values_.data(), 1, values_.size(), 1}; }

 private:
  std::array<double, 256> small_;
  VectorXd large_;
  Span<double> values_;
};

/// Scratch space that lives on the stack until it outgrows it. It is small enough for a thread with
/// a stack of 128 KiB, and large enough for a one-point query in 256 dimensions.
class Arena {
 public:
  Arena() {}  // NOLINT(modernize-use-equals-default): `= default` could zero the buffer
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  /// Uninitialised.
  template <class T>
  requires std::is_trivially_destructible_v<T> Span<T> take(Index count) {
    T* first = static_cast<T*>(take_bytes(count * Index{sizeof(T)}));
    for (Index i = 0; i < count; ++i) new (first + i) T;
    return {first, count};
  }

 private:
  static constexpr Index block_size = 48 << 10;

  SDKDE_NOINLINE void* take_bytes(Index bytes) {
    bytes = round_up(bytes, cache_line);
    if (bytes > left_) {
      left_ = std::max(bytes, block_size);
      next_ = blocks_.emplace_back(left_).data();
    }
    left_ -= bytes;
    return std::exchange(next_, next_ + bytes);
  }

  alignas(cache_line) std::array<std::byte, block_size> buffer_;
  std::byte* next_ = buffer_.data();
  Index left_ = block_size;
  std::vector<AlignedArray<std::byte>> blocks_;
};

}  // namespace sdkde::detail
