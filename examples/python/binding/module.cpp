#include "binding.hpp"

NB_MODULE(_core, module) {
  module.doc() = "The compiled part of sdkde. Import its public names from the package.";
  // A daemon thread may rightly hold an estimate at shutdown.
  nanobind::set_leak_warnings(false);
  binding::bind_interpreter(module);
  binding::bind_axis(module);
  binding::bind_grid(module);
  binding::bind_description(module);
  binding::bind_sample(module);
  binding::bind_selectors(module);
  binding::bind_scores(module);
  binding::bind_queries(module);
  binding::bind_fit(module);
}
