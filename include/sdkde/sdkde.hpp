// Score-debiased kernel density estimation. This header includes the whole library but for MPI.
#pragma once

#include "bandwidth/cross_validation.hpp"
#include "bandwidth/fixed.hpp"
#include "bandwidth/rules.hpp"
#include "bandwidth/sheather_jones.hpp"
#include "estimator.hpp"
#include "score/denoiser.hpp"
#include "score/empirical.hpp"
#include "score/function.hpp"
#include "score/iterated.hpp"
#include "score/losses.hpp"
#include "score/matching.hpp"
#include "score/mixture.hpp"
#include "score_field.hpp"

#ifdef SDKDE_SEPARATE_COMPILATION
#include "compiled.hpp"
#endif
