// Compiles the library's heavy functions once for a whole program. Define
// SDKDE_SEPARATE_COMPILATION in every file that uses sdkde, and include this header in one of them.
#pragma once

#include "bandwidth/auto.impl.hpp"
#include "bandwidth/cross_validation.impl.hpp"
#include "bandwidth/rules.impl.hpp"
#include "bandwidth/sheather_jones.impl.hpp"
#include "detail/distribution/file.impl.hpp"
#include "detail/distribution/kernel_mixture.impl.hpp"
#include "detail/distribution/modes.impl.hpp"
#include "detail/distribution/slices.impl.hpp"
#include "detail/linear/triangular.impl.hpp"
#include "detail/sum/kernel_sum.impl.hpp"
#include "detail/support/domain.impl.hpp"
#include "score/auto.impl.hpp"
#include "score/losses.impl.hpp"
#include "score/matching.impl.hpp"
#include "score/mixture.impl.hpp"
