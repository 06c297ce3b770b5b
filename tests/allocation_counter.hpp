// What allocations_test.cpp sees of the heap. It stays at 0 where the linker cannot intercept it.
#pragma once

#include <atomic>

namespace truth {

inline std::atomic<long> allocations = 0;

}  // namespace truth
