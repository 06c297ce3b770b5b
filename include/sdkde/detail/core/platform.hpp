// What the library needs of the compiler and of Eigen, and the macros that speak to the compiler.
#pragma once

#include <Eigen/Core>

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || \
    defined(__ASSOCIATIVE_MATH__)
#error "sdkde relies on infinities and exact rounding: compile this file with -fno-fast-math"
#endif

// Clang has no macro for the parts of -ffast-math, but it refuses this pragma under them.
#if defined(__clang__) && __clang_major__ >= 14 && defined(__x86_64__)
#pragma float_control(push)
#pragma float_control(except, on)  // sdkde needs exact rounding: compile with -fno-fast-math
#pragma float_control(pop)
#endif

#ifdef EIGEN_DEFAULT_TO_ROW_MAJOR
#error "sdkde needs Eigen's column-major default: undefine EIGEN_DEFAULT_TO_ROW_MAJOR"
#endif

static_assert(sizeof(Eigen::Index) == 8,
              "sdkde needs a 64-bit Eigen::Index: build for a 64-bit target, and leave "
              "EIGEN_DEFAULT_DENSE_INDEX_TYPE undefined");

// An inline function instantiates all that it mentions in every file that includes it. A template
// does so only where it is used, and `extern template` can compile it once; see instantiate.hpp.
#define SDKDE_ON_DEMAND template <class = void>

// SDKDE_PORTABLE builds what a compiler without the GNU extensions would get.
#if defined(__GNUC__) && !defined(SDKDE_PORTABLE)
#define SDKDE_GNU_EXTENSIONS
#define SDKDE_INLINE __attribute__((always_inline)) inline
#define SDKDE_UNROLL _Pragma("GCC unroll 16")
// For a function that has many callers, and does enough work to dwarf a call. Compiling a copy for
// each caller would only cost time.
#define SDKDE_NOINLINE __attribute__((noinline))
#else
#define SDKDE_INLINE inline
#define SDKDE_NOINLINE
#define SDKDE_UNROLL
#endif

// For a long function that runs once in a fit, and leaves the loops over rows to others. gcc takes
// less time to optimise it for size. `cold` would slow down its callers too.
#if defined(SDKDE_GNU_EXTENSIONS) && defined(__OPTIMIZE__) && !defined(__clang__)
#define SDKDE_SETUP __attribute__((optimize("Os")))
#else
#define SDKDE_SETUP
#endif

// Compiles a function for AVX2, whatever the build's own target. Callers must check `best_isa`.
#if defined(SDKDE_GNU_EXTENSIONS) && defined(__x86_64__)
#define SDKDE_AVX2 __attribute__((target("avx2,fma")))
#endif

// Marks a hot loop whose iterations are independent, which gcc does not vectorise at -O2 unasked.
#if defined(_OPENMP) && defined(SDKDE_GNU_EXTENSIONS) && !defined(__clang__)
#define SDKDE_VECTORISE _Pragma("omp simd")
#else
#define SDKDE_VECTORISE
#endif
