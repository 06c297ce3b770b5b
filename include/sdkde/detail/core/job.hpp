// Threads, progress and cancellation.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <exception>
#include <functional>
#include <string_view>

#include "../../errors.hpp"
#include "../../progress.hpp"
#include "basics.hpp"
#include "function_ref.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace sdkde {

/// A stage of work, or a part of one. It refers to the callback that it was made from.
class Job {
 public:
  /// On the calling thread, in silence.
  Job() = default;

  /// 0 threads takes OpenMP's default.
  Job([[maybe_unused]] int threads, const std::function<bool(const Progress&)>& progress,
      std::string_view stage)
      : progress_(progress ? &progress : nullptr), stage_(stage) {
#ifdef _OPENMP
    threads_ = threads > 0 ? threads : omp_get_max_threads();
#endif
  }

  /// How many threads `for_each` uses.
  Index threads() const { return threads_; }

  /// The part that spans [from, to] of this job's progress.
  SDKDE_NOINLINE Job part(double from, double to) const {
    Job job = *this;
    job.from_ = at(from);
    job.to_ = at(to);
    return job;
  }

  /// The i-th of `count` equal parts.
  Job step(Index i, Index count) const {
    return part(detail::real(i) / detail::real(count), detail::real(i + 1) / detail::real(count));
  }

  /// The same threads, for steps too small to report.
  Job silent() const {
    Job job = *this;
    job.progress_ = nullptr;
    return job;
  }

  /// Throws `Cancelled` if the callback asks to stop.
  SDKDE_NOINLINE void report(double fraction) const {
    if (progress_ && !(*progress_)({stage_, at(fraction)})) throw Cancelled();
  }

  /// Runs task(0) ... task(count − 1) in any order, and rethrows the first exception. The linker
  /// may pair this body with a job from a file that differs in OpenMP, so both bodies run all
  /// tasks.
  SDKDE_NOINLINE void for_each(Index count, detail::FunctionRef<void(Index)> task) const {
    std::atomic<Index> next = 0;
    std::atomic<bool> failed = false;
    std::exception_ptr failure;
    const auto work = [&](bool reports) {
      try {
        for (Index i = next++; i < count && !failed; i = next++) {
          if (reports) report(detail::real(i) / detail::real(count));
          task(i);
        }
      } catch (...) {
        if (!failed.exchange(true)) failure = std::current_exception();
      }
    };
#ifdef _OPENMP
    if (threads_ > 1 && count > 1) {
#pragma omp parallel num_threads(threads_)
      work(omp_get_thread_num() == 0);
    }
#endif
    work(true);
    if (failure) std::rethrow_exception(failure);
  }

  /// Runs task(begin, size) on consecutive runs of at most `step` of the `count` items.
  SDKDE_NOINLINE void for_each_run(Index count, Index step,
                                   detail::FunctionRef<void(Index, Index)> task) const {
    for_each(detail::divide_up(count, step),
             [&](Index i) { task(i * step, std::min(step, count - i * step)); });
  }

 private:
  double at(double fraction) const { return std::lerp(from_, to_, fraction); }

  int threads_ = 1;
  const std::function<bool(const Progress&)>* progress_ = nullptr;
  std::string_view stage_;
  double from_ = 0;
  double to_ = 1;
};

}  // namespace sdkde
