// Run-time choice of instruction set, so that a build without -march is still vectorised.
//
// A loop is a struct with one always-inlined `run<Bytes>()`, written on the compiler's vector
// types. `dispatch` inlines it into an entry compiled for each instruction set. Vectors never
// cross a function boundary by value, because their calling convention depends on the target.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "../basics.hpp"

namespace sdkde {

/// The vector instructions that inner loops use. `portable` is scalar code without extensions.
enum class InstructionSet { portable, baseline, avx2, avx512 };

}  // namespace sdkde

namespace sdkde::detail {

using Isa = InstructionSet;

inline Isa best_isa() {
#ifdef SDKDE_AVX2
  static const Isa best = [] {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Isa::baseline;
    const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
    return wide ? Isa::avx512 : Isa::avx2;
  }();
  return best;
#elif defined(SDKDE_GNU_EXTENSIONS)
  return Isa::baseline;
#else
  return Isa::portable;
#endif
}

/// Rows handed to loops are padded to this many bytes: two of the widest vectors.
inline constexpr int padding_bytes = 128;

template <std::floating_point T>
inline constexpr Index padding = padding_bytes / sizeof(T);

/// A vector of `Bytes` bytes of T; a plain T when Bytes is 0.
template <std::floating_point T, int Bytes>
struct Simd {
  static constexpr Index lanes = Bytes == 0 ? 1 : Bytes / sizeof(T);
  using Integer = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
#ifdef SDKDE_GNU_EXTENSIONS
  // NOLINTBEGIN(modernize-use-using): gcc drops attributes from a dependent alias
  typedef T Vector __attribute__((vector_size(lanes * sizeof(T))));
  typedef Integer Bits __attribute__((vector_size(lanes * sizeof(T))));
  typedef T Unaligned __attribute__((vector_size(lanes * sizeof(T)), aligned(1), may_alias));
  // NOLINTEND(modernize-use-using)
#else
  using Vector = T;
  using Unaligned = T;
#endif

  static SDKDE_INLINE void load(Vector& v, const T* from) {
    v = *reinterpret_cast<const Unaligned*>(from);
  }
  static SDKDE_INLINE void store(const Vector& v, T* to) { *reinterpret_cast<Unaligned*>(to) = v; }

  /// The sum of the lanes, or the largest, by folding halves.
  template <bool Largest = false>
  static SDKDE_INLINE T fold(const Vector& v) {
    const T* parts = reinterpret_cast<const T*>(&v);
    if constexpr (lanes == 1) {
      return parts[0];
    } else if constexpr (lanes == 2) {
      return Largest ? std::max(T{v[0]}, T{v[1]}) : v[0] + v[1];
    } else {
      using Half = Simd<T, Bytes / 2>;
      typename Half::Vector low;
      typename Half::Vector high;
      Half::load(low, parts);
      Half::load(high, parts + lanes / 2);
      low = Largest ? (low > high ? low : high) : low + high;
      return Half::template fold<Largest>(low);
    }
  }
};

/// The vectors that need no dispatch.
#ifdef SDKDE_GNU_EXTENSIONS
using Baseline = Simd<double, 16>;
#else
using Baseline = Simd<double, 0>;
#endif

template <class L>
concept Loop = requires(const L& loop) {
  loop.template run<0>();
};

#ifdef SDKDE_AVX2
template <Loop L>
SDKDE_AVX2 void run_avx2(const L& loop) {
  loop.template run<32>();
}

template <Loop L>
__attribute__((target("avx512f,avx512dq,avx2,fma"))) void run_avx512(const L& loop) {
  loop.template run<64>();
}
#endif

/// Runs the loop on the widest vectors that `isa` has, up to `Widest` bytes.
template <int Widest = 64, Loop L>
void dispatch([[maybe_unused]] Isa isa, const L& loop) {
#ifdef SDKDE_GNU_EXTENSIONS
#ifdef __x86_64__
  if constexpr (Widest == 64) {
    if (isa == Isa::avx512) return run_avx512(loop);
  }
  if constexpr (Widest >= 32) {
    if (isa >= Isa::avx2) return run_avx2(loop);
  }
#endif
  loop.template run<16>();
#else
  loop.template run<0>();
#endif
}

}  // namespace sdkde::detail
