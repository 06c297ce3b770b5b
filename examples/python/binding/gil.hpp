// Scopes with and without the GIL.
//
// Every call that can wait for one of an estimate's locks lets go of the GIL first, however short
// it is. The thread that holds the lock may need the GIL for a callback.
#pragma once

#include <chrono>
#include <memory>
#include <thread>
#include <utility>

#include "binding.hpp"

namespace binding {

/// Before 3.14, Python ends a daemon thread that asks for the GIL at shutdown by unwinding its
/// stack. That would abort the process at the first destructor, so the thread waits here instead.
template <class Acquire>
auto acquire_or_wait_for_exit(const Acquire& acquire) {
  try {
    return acquire();
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

/// Lets other Python threads run.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    acquire_or_wait_for_exit([&] { PyEval_RestoreThread(thread_); });
  }

 private:
  PyThreadState* thread_ = PyEval_SaveThread();
};

/// Lets any thread call Python, OpenMP's workers included.
class WithGil {
 public:
  WithGil() = default;
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_ = acquire_or_wait_for_exit([] { return PyGILState_Ensure(); });
};

/// For `def`: the arguments and the result are converted with the GIL, and the call runs without.
inline constexpr nb::call_guard<WithoutGil> releases_gil;

/// A Python function that any thread may copy or drop.
inline std::shared_ptr<const nb::callable> shared(nb::callable function) {
  return {new nb::callable(std::move(function)), [](const nb::callable* held) {
            const WithGil gil;
            delete held;
          }};
}

}  // namespace binding
