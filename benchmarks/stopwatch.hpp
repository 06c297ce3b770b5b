#pragma once

#include <algorithm>
#include <chrono>
#include <functional>

/// The seconds of the fastest run, of at least `least`, or as many as fit in `budget` seconds.
inline double best_seconds(const std::function<void()>& run, double budget = 0.05, int least = 2) {
  double best = 1e300;
  for (int runs = 0; runs < least || budget > 0; ++runs) {
    const auto start = std::chrono::steady_clock::now();
    run();
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    best = std::min(best, spent.count());
    budget -= spent.count();
  }
  return best;
}
