// The library's heavy entry points. With SDKDE_SEPARATE_COMPILATION they are only declared here,
// and instantiate.hpp compiles them once.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "bandwidth/cross_validation.hpp"
#include "bandwidth/sheather_jones.hpp"
#include "estimator.hpp"
#include "score/losses.hpp"
#include "score/matching.hpp"
#include "score/mixture.hpp"

namespace sdkde::detail {

/// Eigen aligns its arrays by the instruction set, and one file cannot free what a file with
/// another alignment has allocated. Each file refers to this function, and only one alignment's is
/// defined.
template <int EigenAlignment>
bool compile_every_file_with_the_same_march_flag();

[[maybe_unused]] static const bool is_aligned_alike =
    compile_every_file_with_the_same_march_flag<EIGEN_DEFAULT_ALIGN_BYTES>();

}  // namespace sdkde::detail

#define SDKDE_INSTANCE extern template
#include "detail/entry_points.inc"
#undef SDKDE_INSTANCE
