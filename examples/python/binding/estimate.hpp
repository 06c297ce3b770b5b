#pragma once

#include <functional>
#include <variant>

#include "binding.hpp"

namespace binding {

template <sdkde::Kernel... K>
struct KernelList {
  using Kernel = std::variant<K...>;
  using Density = std::variant<sdkde::Density<K>...>;
};

using BuiltIn = KernelList<sdkde::Gaussian, sdkde::Exponential, sdkde::Uniform, sdkde::Triangular,
                           sdkde::Epanechnikov, sdkde::Biweight, sdkde::Triweight, sdkde::Tricube,
                           sdkde::Cosine>;

/// A density whose kernel was chosen at run time.
struct Estimate {
  BuiltIn::Density density;
  /// `SDKDE::refit`, which starts from the fit's choices. It is empty unless a fit made this.
  std::function<Estimate(const sdkde::Sample&)> warm_refit{};
};

}  // namespace binding
