#pragma once

#include <optional>
#include <string>
#include <utility>

#include "diagnostics.hpp"
#include "options.hpp"

namespace sdkde {

/// The settings of the fit at hand, and the place to report what was decided. It lasts only as
/// long as the diagnostics that it writes to, so a model copies `options()` and not the context.
class FitContext {
 public:
  /// Notes are dropped if `diagnostics` is null.
  FitContext(const RadialKernel& kernel, Options options, Diagnostics* diagnostics)
      : kernel_(kernel), options_(std::move(options)), diagnostics_(diagnostics) {}

  /// The kernel of the estimate.
  const RadialKernel& kernel() const { return kernel_; }
  /// The options of the fit. Their tolerance is always set.
  const Options& options() const { return options_; }

  /// Adds to the estimate's `diagnostics()`, unless the same message is there.
  void note(Diagnostic::Kind kind, std::string message, std::optional<Index> column = {}) const {
    if (!diagnostics_) return;
    for (const Diagnostic& earlier : *diagnostics_) {
      if (earlier.message == message) return;
    }
    diagnostics_->push_back({kind, std::move(message), column});
  }

  /// For work that is thrown away: its notes are dropped, and its tolerance is no finer than
  /// comparing bandwidths needs.
  FitContext for_trials() const {
    FitContext trial(kernel_, options_, nullptr);
    trial.options_.tolerance = 1e-5;
    if (options_.progress) {
      trial.options_.progress = [report = options_.progress](const Progress& progress) {
        return report({"bandwidth trial", progress.fraction});
      };
    }
    return trial;
  }

 private:
  RadialKernel kernel_;
  Options options_;
  Diagnostics* diagnostics_;
};

}  // namespace sdkde
