#pragma once

#include <atomic>
#include <mutex>

#include "platform.hpp"

namespace sdkde::detail {

/// A value that is made on first use, once, however many threads ask. If making it throws, the
/// next use tries again.
template <class Value>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy&) = delete;
  Lazy& operator=(const Lazy&) = delete;
  ~Lazy() { delete value_.load(); }

  template <class Make>
  const Value& get(const Make& make) const {
    if (const Value* value = value_.load(std::memory_order_acquire)) return *value;
    return make_once(make);
  }

 private:
  template <class Make>
  SDKDE_NOINLINE const Value& make_once(const Make& make) const {
    const std::scoped_lock lock(mutex_);
    if (!value_.load()) value_.store(new Value(make()));
    return *value_.load();
  }

  mutable std::atomic<const Value*> value_ = nullptr;
  mutable std::mutex mutex_;
};

}  // namespace sdkde::detail
