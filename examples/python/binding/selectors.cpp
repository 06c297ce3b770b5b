#include "selectors.hpp"

#include <optional>

#include "arrays.hpp"

namespace binding {
namespace {

template <sdkde::BandwidthSelector B>
Selector single(const B& selector) {
  return {SingleBandwidth{[selector](const auto& sample, const auto& context) {
    return selector.select(sample, context);
  }}};
}

template <class X>
Selector fixed(const X& bandwidth) {
  return single(sdkde::FixedBandwidth(bandwidth));
}

Selector cross_validation(bool by_likelihood) {
  using Criterion = sdkde::CrossValidation::Criterion;
  return single(
      sdkde::CrossValidation{by_likelihood ? Criterion::likelihood : Criterion::least_squares});
}

}  // namespace

void bind_selectors(nb::module_& module) {
  nb::class_<Selector>(module, "Selector")
      .def_static("automatic", [] { return Selector{sdkde::AutoBandwidth{}}; })
      .def_static("given", fixed<sdkde::Bandwidth>)
      .def_static("fixed",
                  [](const Spread& spread) {
                    return std::visit([](const auto& h) { return fixed(h); }, spread);
                  })
      .def_static("silverman", [](double adjust) { return single(sdkde::Silverman{adjust}); })
      .def_static(
          "scott",
          [](double adjust, std::optional<double> factor) {
            return single(sdkde::Scott{adjust, factor});
          },
          "adjust"_a, "factor"_a.none())
      .def_static("rate_optimal", [](double c) { return single(sdkde::RateOptimal{c}); })
      .def_static("sheather_jones", [] { return single(sdkde::SheatherJones{}); })
      .def_static("cross_validation", cross_validation, "by_likelihood"_a);
}

}  // namespace binding
