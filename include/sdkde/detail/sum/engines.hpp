// The built-in engines for each kernel. Only those that a kernel can use are compiled.
#pragma once

#include <concepts>
#include <memory>

#include "direct/engine.hpp"
#include "folded/engine.hpp"
#include "kernel_sum.hpp"
#include "lattice/engine.hpp"
#include "running/engine.hpp"
#include "single/engine.hpp"
#include "splat/engine.hpp"

namespace sdkde::detail {

SDKDE_ON_DEMAND Engines gaussian_engines(const Sources& sources) {
  if (sources.has_images()) return {Engines::Pointer(new FoldedEngine(sources))};
  if (sources.size() == 1) return {Engines::Pointer(new SingleSourceEngine(sources))};
  return {Engines::Pointer(new DirectEngine<GaussianSummer>(sources)),
          Engines::Pointer(new LatticeEngine<>(sources))};
}

SDKDE_ON_DEMAND Engines radial_engines(const Sources& sources) {
  if (sources.size() == 1) return {Engines::Pointer(new SingleSourceEngine(sources))};
  Engines engines{Engines::Pointer(new DirectEngine<RadialSummer>(sources))};
  if (sources.kernel.decay() > 0)
    engines.fast = std::make_unique<RunningSumEngine<ExponentialLine>>(sources);
  if (sources.kernel.polynomial().size == 0) return engines;
  if (sources.dimension() == 1) {
    engines.fast = std::make_unique<RunningSumEngine<PolynomialLine>>(sources);
  } else {
    engines.fast = std::make_unique<SplatEngine<>>(sources);
  }
  return engines;
}

template <Kernel K>
SummedKernel summed_kernel(Index dimension) {
  if constexpr (std::same_as<K, Gaussian>) {
    return {RadialKernel::of<K>(dimension), &gaussian_engines<>, &summed_kernel<K>};
  } else {
    return {RadialKernel::of<K>(dimension), &radial_engines<>, &summed_kernel<K>};
  }
}

}  // namespace sdkde::detail
