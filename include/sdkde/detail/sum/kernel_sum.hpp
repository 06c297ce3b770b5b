#pragma once

#include <memory>

#include "../../grid.hpp"
#include "request.hpp"

namespace sdkde::detail {

/// Tests and benchmarks force an engine; everything else leaves the choice to the cost model.
enum class Engine { automatic, direct, lattice };

/// S(z) = Σ wᵢ k(|z − zᵢ|) and ∇ log S: the one operation behind all heavy work. It is safe to
/// use from many threads. Engines are built on first use and kept, but which one runs depends only
/// on the request.
class KernelSum {
 public:
  SDKDE_COMPILED explicit KernelSum(Sources sources, Engine engine = Engine::automatic);
  SDKDE_COMPILED ~KernelSum();

  const Sources& sources() const { return sources_; }

  SDKDE_COMPILED Sums operator()(Request request, const Job& job) const;

  /// S itself, as for `Goal::sum`, where an engine can use the grid's form.
  SDKDE_COMPILED std::optional<VectorXd> on_grid(const Grid& grid, const Job& job) const;

  /// log S at the one row of `point`. The job is for what the first call builds.
  SDKDE_COMPILED double log_sum_at(const Points& point, const Job& job = {}) const;

  /// Builds all that one-point queries use, so that they do not allocate.
  SDKDE_COMPILED void prepare_for_points() const;

 private:
  class Engines;

  Sources sources_;
  std::unique_ptr<const Engines> engines_;
};

}  // namespace sdkde::detail

#ifndef SDKDE_SEPARATE_COMPILATION
#include "kernel_sum.impl.hpp"
#endif
