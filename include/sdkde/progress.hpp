#pragma once

#include <string_view>

namespace sdkde {

/// How far a fit or a batch query has come.
struct Progress {
  std::string_view stage;  ///< such as "score" or "density"
  double fraction;         ///< of that stage, rising from 0 to 1
};

}  // namespace sdkde
