#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "engine.hpp"

namespace sdkde {

/// How a fit and its queries are carried out.
struct Options {
  /// The accuracy of every stage: 1e-6 for double and 1e-4 for float unless set. 0 sums in full.
  std::optional<double> tolerance{};
  /// 0 takes OpenMP's default. Without OpenMP there is one thread.
  int threads = 0;
  /// Called during fits and batch queries, on the thread that asked for them. Returning false
  /// throws `Cancelled` from that call. The estimate keeps a copy.
  std::function<bool(const Progress&)> progress{};
  /// One more engine for the kernel sums, which competes with the built-in ones by its cost.
  EngineFactory engine{};

  /// A stage of work on these threads, which reports to this callback. It refers to the options.
  Job job(std::string_view stage) const { return {threads, progress, stage}; }
};

namespace detail {

/// For work that is one step of a larger stage. All its reports become that stage's, at one
/// fraction, so that it can still be cancelled.
inline Options within(Options options, std::string_view stage, double fraction) {
  if (!options.progress) return options;
  options.progress = [report = options.progress, stage, fraction](const Progress& /*inner*/) {
    return report({stage, fraction});
  };
  return options;
}

/// The options with their tolerance filled in, once they are checked.
inline Options resolve(Options options, bool in_float) {
  const double finest = in_float ? 1e-6 : 1e-12;
  const double tolerance = options.tolerance.value_or(in_float ? 1e-4 : 1e-6);
  if (tolerance != 0 && !(tolerance >= finest * 0.999 && tolerance < 1)) {
    refuse({"`tolerance` is ", tolerance, "; in ", in_float ? "float" : "double",
            " it must be at least ", finest, " and below 1, or 0 for the full sum"});
  }
  if (options.threads < 0 || options.threads > 4096)
    refuse({"`threads` is ", options.threads, "; pass 1 to 4096, or 0 for OpenMP's default"});
  options.tolerance = tolerance;
  return options;
}

}  // namespace detail

}  // namespace sdkde
