#pragma once

#include <atomic>
#include <concepts>
#include <mutex>
#include <optional>

namespace sdkde::detail {

/// A value that is made on first use, once, however many threads ask. If making it throws, the
/// next use tries again.
template <std::move_constructible Value>
class Lazy {
 public:
  template <std::invocable Make>
  const Value& get(const Make& make) const {
    if (!ready_.load(std::memory_order_acquire)) {
      const std::scoped_lock lock(mutex_);
      if (!value_) value_.emplace(make());
      ready_.store(true, std::memory_order_release);
    }
    return *value_;
  }

 private:
  mutable std::atomic<bool> ready_ = false;
  mutable std::mutex mutex_;
  mutable std::optional<Value> value_;
};

}  // namespace sdkde::detail
