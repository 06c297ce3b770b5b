// Progress on standard error.
#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>

namespace estimate {

/// Silent on short work. A terminal gets one line that changes, and a log a line now and then.
class ProgressMeter {
 public:
  /// Names the work that follows.
  void start(std::string task) {
    clear();
    task_ = std::move(task);
    stage_.clear();
  }

  void update(std::string_view stage, double fraction) {
    const Clock::time_point now = Clock::now();
    const bool begins = stage != stage_ || fraction < fraction_;  // no pace is known yet
    if (begins) {
      stage_ = stage;
      stage_start_ = now;
    }
    fraction_ = fraction;
    if (begins || now < next_report_ || fraction <= 0 || fraction >= 1) return;
    next_report_ = now + std::chrono::milliseconds(terminal_ ? 200 : 10'000);

    const std::chrono::duration<double> spent = now - stage_start_;
    fmt::print(stderr, "{}{}, {}: {:.0f}%, about {:.0f} s left{}", terminal_ ? erase_line : "",
               task_, stage, 100 * fraction, spent.count() * (1 - fraction) / fraction,
               terminal_ ? "" : "\n");
    on_screen_ = terminal_;
  }

  /// Makes way for other output.
  void clear() {
    if (std::exchange(on_screen_, false)) std::fputs(erase_line, stderr);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr const char* erase_line = "\r\033[K";

  bool terminal_ = isatty(STDERR_FILENO) != 0;
  bool on_screen_ = false;
  std::string task_;
  std::string stage_;
  double fraction_ = 0;
  Clock::time_point stage_start_;
  Clock::time_point next_report_ = Clock::now() + std::chrono::seconds(2);
};

}  // namespace estimate
