// The bandwidth selectors as two types, because a fit is compiled for each type and kernel.
#pragma once

#include <functional>
#include <variant>

#include "binding.hpp"

namespace binding {

/// Any selector that gives one H.
struct SingleBandwidth {
  std::function<sdkde::Bandwidth(const sdkde::Sample&, const sdkde::SelectionContext&)> select;
};

struct Selector {
  std::variant<sdkde::AutoBandwidth, SingleBandwidth> choice;
};

}  // namespace binding
