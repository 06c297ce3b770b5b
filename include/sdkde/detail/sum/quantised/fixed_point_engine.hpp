#pragma once

#include <memory>
#include <vector>

#include "../../core/lazy.hpp"
#include "../../core/round_robin.hpp"
#include "meeting.hpp"

namespace sdkde::detail {

#ifdef SDKDE_AVX2

/// The mean shift at the sources themselves, in many dimensions, where kernels overlap widely and
/// the tolerance is loose. The few large terms are summed exactly, and the many small ones by
/// products of 16-bit integers. Each pair is met once and serves both of its points.
SDKDE_ON_DEMAND class FixedPointEngine final : public Engine {
 public:
  explicit FixedPointEngine(const Sources& sources) : sources_(sources) {}

  /// At a finer tolerance its exponential, which is right to 10⁻⁴, would not do.
  bool applies(const Request& request) const override {
    return request.goal == Goal::mean_shift && request.self == SelfTerm::included &&
           request.shares == 1 && sources_.isa >= Isa::avx2 && sources_.dimension() >= 10 &&
           sources_.size() >= 2048 && sources_.tolerance >= 5e-5 && !sources_.sample.weighted();
  }

  double cost(const Request& /*request*/) const override { return precision().cost; }

  void evaluate(const Request& /*request*/, const Job& job, Sums& sums) const override {
    constexpr Index run = FixedPointBlock::capacity;
    const Index count = divide_up(sources_.size(), run);
    std::vector<std::unique_ptr<FixedPointBlock>> blocks(to_size(count));
    job.part(0, 0.02).for_each_run(sources_.size(), run, [&](Index first, Index size) {
      blocks[to_size(first / run)] = std::make_unique<FixedPointBlock>(
          sources_.whitened(sources_.sample.points(), all_rows(size, first)), first, precision());
    });
    RoundRobin(count, job).run(job.part(0.02, 1), [&](Index i, Index j) {
      Meeting(precision(), *blocks[to_size(i)], *blocks[to_size(j)], i * count + j).run();
    });
    job.silent().for_each(count, [&](Index k) { write(*blocks[to_size(k)], k * run, sums); });
  }

 private:
  const FixedPointPrecision& precision() const {
    return precision_.get([&] { return FixedPointPrecision(sources_); });
  }

  void write(const FixedPointBlock& block, Index first, Sums& sums) const {
    for (Index i = 0; i < block.points.size(); ++i) {
      const Values z = block.points.exact(i);
      const double small = block.small[to_size(i)];
      const double total = small + block.large[to_size(i)];
      if (!keeps_digits(sources_, z) || !precision().vouches_for(small, total, dot(z, z))) continue;
      sums.answered[to_size(first + i)] = 1;
      for (Index j = 0; j < sources_.dimension(); ++j)
        sums.gradient(first + i, j) = (block.moments(j, i) - small * z[j]) / total;
    }
  }

  const Sources& sources_;
  Lazy<FixedPointPrecision> precision_;
};

#endif

}  // namespace sdkde::detail
