// Storage that starts on a cache line, so that no vector straddles two.
#pragma once

#include <array>
#include <concepts>
#include <memory>
#include <memory_resource>
#include <new>
#include <span>
#include <type_traits>

#include "../base/pages.hpp"

namespace sdkde::detail {

inline constexpr std::size_t cache_line = 64;

/// An uninitialised array.
template <std::floating_point T>
class AlignedArray {
 public:
  explicit AlignedArray(Index size)
      : data_(static_cast<T*>(::operator new(to_size(size) * sizeof(T), alignment))) {
    prefer_huge_pages(data(), to_size(size) * sizeof(T));
  }

  T* data() const { return data_.get(); }

 private:
  static constexpr std::align_val_t alignment{cache_line};
  struct Free {
    void operator()(T* data) const { ::operator delete(data, alignment); }
  };
  std::unique_ptr<T, Free> data_;
};

template <class T>
concept Disposable = std::is_trivially_destructible_v<T>;

/// Scratch space that lives on the stack until it outgrows it.
class Arena {
 public:
  Arena() {}  // NOLINT(modernize-use-equals-default): `= default` could zero the buffer

  template <Disposable T>
  std::span<T> take(Index count) {
    T* first = static_cast<T*>(resource_.allocate(to_size(count) * sizeof(T), cache_line));
    std::uninitialized_default_construct_n(first, count);
    return {first, to_size(count)};
  }

 private:
  std::array<std::byte, 65536> buffer_;
  std::pmr::monotonic_buffer_resource resource_{buffer_.data(), buffer_.size()};
};

}  // namespace sdkde::detail
