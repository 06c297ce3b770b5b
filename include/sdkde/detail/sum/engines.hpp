// The built-in engines for each kernel. Only those that a kernel can use are compiled.
#pragma once

#include <concepts>
#include <memory>

#include "binned/engine.hpp"
#include "direct/engine.hpp"
#include "direct/symmetric.hpp"
#include "folded/engine.hpp"
#include "kernel_sum.hpp"
#include "lattice/engine.hpp"
#include "quantised/fixed_point_engine.hpp"
#include "quantised/screened_engine.hpp"
#include "running/engine.hpp"
#include "single/engine.hpp"
#include "splat/engine.hpp"

namespace sdkde::detail {

SDKDE_ON_DEMAND Engines gaussian_engines(const Sources& sources) {
  if (sources.has_images()) return {Engines::Pointer(new FoldedEngine(sources))};
  if (sources.size() == 1) return {Engines::Pointer(new SingleSourceEngine(sources))};
  Engines engines{Engines::Pointer(new DirectEngine<GaussianSummer>(sources))};
  if (sources.dimension() <= max_lattice_dimension) engines.add(new LatticeEngine<>(sources));
#ifdef SDKDE_AVX2
  if (sources.dimension() > max_lattice_dimension) engines.add(new ScreenedEngine<>(sources));
#endif
  return engines;
}

/// The same, and those that gain only where the queries are the sources.
SDKDE_ON_DEMAND Engines gaussian_self_engines(const Sources& sources) {
  Engines engines = gaussian_engines(sources);
  if (sources.has_images() || sources.size() == 1 || sources.dimension() <= max_lattice_dimension)
    return engines;
  const auto& direct = static_cast<const DirectEngine<GaussianSummer>&>(*engines.exact);
  engines.add(new SymmetricEngine<>(sources, direct));
#ifdef SDKDE_AVX2
  engines.add(new FixedPointEngine<>(sources));
#endif
  return engines;
}

SDKDE_ON_DEMAND Engines radial_engines(const Sources& sources) {
  if (sources.size() == 1) return {Engines::Pointer(new SingleSourceEngine(sources))};
  Engines engines{Engines::Pointer(new DirectEngine<RadialSummer>(sources))};
  engines.add(new BinnedEngine<>(sources));
  if (sources.kernel.decay() > 0) engines.add(new RunningSumEngine<ExponentialLine>(sources));
  if (sources.kernel.polynomial().size == 0) return engines;
  if (sources.dimension() == 1) {
    engines.add(new RunningSumEngine<PolynomialLine>(sources));
  } else {
    engines.add(new SplatEngine<>(sources));
  }
  return engines;
}

/// The kernel with those engines too, if it has them.
SDKDE_ON_DEMAND SummedKernel with_self_engines(SummedKernel kernel) {
  if (kernel.is_gaussian()) kernel.engines = &gaussian_self_engines<>;
  return kernel;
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
