// The two ways to an estimate: a fit, and a saved file.
#include <initializer_list>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>

#include "estimate.hpp"
#include "gil.hpp"
#include "scores.hpp"
#include "selectors.hpp"

namespace binding {
namespace {

BuiltIn::Kernel kernel_named(std::string_view wanted) {
  const std::initializer_list<std::pair<std::string_view, BuiltIn::Kernel>> kernels{
      {"gaussian", sdkde::Gaussian{}},
      {"exponential", sdkde::Exponential{}},
      {"uniform", sdkde::Uniform{}},
      {"triangular", sdkde::Triangular{}},
      {"epanechnikov", sdkde::Epanechnikov{}},
      {"biweight", sdkde::Biweight{}},
      {"triweight", sdkde::Triweight{}},
      {"tricube", sdkde::Tricube{}},
      {"cosine", sdkde::Cosine{}}};
  std::string names;
  for (const auto& [name, kernel] : kernels) {
    if (name == wanted) return kernel;
    names.append(names.empty() ? "'" : ", '").append(name).append("'");
  }
  throw sdkde::InvalidInput("`kernel` is '" + std::string(wanted) + "'; pass one of " + names);
}

template <sdkde::Kernel K, sdkde::ScoreEstimator S>
Estimate refittable(const sdkde::SDKDE<K, S>& fitted) {
  return {static_cast<const sdkde::Density<K>&>(fitted),
          [fitted](const sdkde::Sample& sample) { return refittable(fitted.refit(sample)); }};
}

Estimate fit(const sdkde::Sample& sample, std::string_view kernel, const Selector& selector,
             const Score& score, const sdkde::Options& options) {
  const auto fit_with = [&]<class K, class B, class S>(K /*kernel*/, const B& b, const S& s) {
    return refittable(sdkde::SDKDE<K, S>(sample, b, s, options));
  };
  return std::visit(fit_with, kernel_named(kernel), selector.choice, score.choice);
}

Estimate load(const nb::bytes& file, std::string_view kernel, const sdkde::Options& options) {
  std::istringstream stream(std::string(file.c_str(), file.size()));
  const WithoutGil others_run;
  return std::visit(
      [&]<class K>(K /*kernel*/) { return Estimate{sdkde::load<K>(stream, options)}; },
      kernel_named(kernel));
}

}  // namespace

void bind_fit(nb::module_& module) {
  module.def("fit", fit, releases_gil);
  module.def("load", load);
}

}  // namespace binding
