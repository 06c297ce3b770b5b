// Threads, progress and cancellation.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <string_view>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "../../errors.hpp"
#include "../../options.hpp"
#include "basics.hpp"

namespace sdkde::detail {

/// A stage of work, or a part of one. It refers to the options that it was made from.
class Job {
 public:
  /// On the calling thread, in silence.
  Job() = default;

  Job(const Options& options, std::string_view stage)
      : progress_(options.progress ? &options.progress : nullptr), stage_(stage) {
#ifdef _OPENMP
    threads_ = options.threads > 0 ? options.threads : omp_get_max_threads();
#endif
  }

  int threads() const { return threads_; }

  /// The part that spans [from, to] of this job's progress.
  Job part(double from, double to) const {
    Job job = *this;
    job.from_ = std::lerp(from_, to_, from);
    job.to_ = std::lerp(from_, to_, to);
    return job;
  }

  /// The same threads, for steps too small to report.
  Job silent() const {
    Job job = *this;
    job.progress_ = nullptr;
    return job;
  }

  /// The i-th of `count` equal parts.
  Job step(Index i, Index count) const {
    const auto whole = static_cast<double>(count);
    return part(static_cast<double>(i) / whole, static_cast<double>(i + 1) / whole);
  }

  void report(double fraction) const {
    if (progress_ && !(*progress_)({stage_, std::lerp(from_, to_, fraction)})) throw Cancelled();
  }

  /// Runs task(0) ... task(count − 1) in any order, and rethrows the first exception.
  void for_each(Index count, const std::function<void(Index)>& task) const {
    std::atomic<Index> next = 0;
    std::atomic<bool> failed = false;
    std::exception_ptr failure;
    const auto work = [&](bool reports) {
      try {
        for (Index i = next++; i < count && !failed; i = next++) {
          if (reports) report(static_cast<double>(i) / static_cast<double>(count));
          task(i);
        }
      } catch (...) {
        if (!failed.exchange(true)) failure = std::current_exception();
      }
    };
    if (threads_ == 1 || count < 2) {
      work(true);
    } else {
#ifdef _OPENMP
#pragma omp parallel num_threads(threads_)
      work(omp_get_thread_num() == 0);
#endif
    }
    if (failure) std::rethrow_exception(failure);
  }

  /// Runs task(begin, size) on consecutive runs of at most `step` of the `count` items.
  void for_each_run(Index count, Index step, const std::function<void(Index, Index)>& task) const {
    for_each(divide_up(count, step),
             [&](Index i) { task(i * step, std::min(step, count - i * step)); });
  }

 private:
  int threads_ = 1;
  const std::function<bool(const Progress&)>* progress_ = nullptr;
  std::string_view stage_;
  double from_ = 0;
  double to_ = 1;
};

}  // namespace sdkde::detail
