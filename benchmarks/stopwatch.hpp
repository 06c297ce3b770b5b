#pragma once

#include <algorithm>
#include <chrono>
#include <functional>

/// Starts when it is made.
class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// The seconds of the fastest run, of at least `least`, or as many as fit in `budget` seconds.
inline double best_seconds(const std::function<void()>& run, double budget = 0.05, int least = 2) {
  double best = 1e300;
  for (int runs = 0; runs < least || budget > 0; ++runs) {
    const Stopwatch watch;
    run();
    const double spent = watch.seconds();
    best = std::min(best, spent);
    budget -= spent;
  }
  return best;
}
