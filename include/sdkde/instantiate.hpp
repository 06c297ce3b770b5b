// Compiles the library's heavy functions once for a whole program. Define
// SDKDE_SEPARATE_COMPILATION in every file that uses sdkde, and include this header in one of them.
#pragma once

#include "compiled.hpp"

#define SDKDE_INSTANCE template
#include "detail/entry_points.inc"
#undef SDKDE_INSTANCE

template <int EigenAlignment>
bool sdkde::detail::compile_every_file_with_the_same_march_flag() {
  return true;
}

template bool
sdkde::detail::compile_every_file_with_the_same_march_flag<EIGEN_DEFAULT_ALIGN_BYTES>();
