#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include "../../options.hpp"
#include "../core/lazy.hpp"

namespace sdkde::detail {

/// The engines over one set of sources.
struct Engines {
  using Pointer = std::unique_ptr<const Engine>;

  Pointer exact;  ///< answers every row that is still open, and leaves self terms out itself
  /// Those that compete with it. Any may be null. The first is kept for `Options::engine`.
  std::array<Pointer, 4> others{};

  /// Takes the first free place.
  void add(const Engine* engine) {
    std::find(others.begin() + 1, others.end(), nullptr)->reset(engine);
  }
};

using EngineMaker = Engines (*)(const Sources&);

/// A kernel, and the maker of its engines.
struct SummedKernel : RadialKernel {
  EngineMaker engines;
  SummedKernel (*in_dimension)(Index);  ///< the same kernel, for another number of axes
};

/// The kernel sum over some sources, and the one place where an engine is chosen. It is safe to use
/// from many threads, and which engine runs depends only on the request.
class KernelSum {
 public:
  KernelSum(Sources sources, EngineMaker engines, const EngineFactory& outside = {})
      : sources_(std::move(sources)), engines_(engines(sources_)) {
    if (outside) engines_.others[0] = outside(sources_);
  }
  KernelSum(const KernelSum&) = delete;

  const Sources& sources() const { return sources_; }

  Sums operator()(const Request& request, const Job& job) const {
    Sums sums(request, sources_.log_mass);
    const Engine* first = cheapest(request);
    if (first) {
      first->evaluate(request, job.part(0, 0.8), sums);
      if (request.self == SelfTerm::left_out && !first->leaves_out_self_terms())
        subtract_self_terms(request, job.silent(), sums);
    }
    if (std::find(sums.answered.begin(), sums.answered.end(), 0) != sums.answered.end()) {
      Request rest = request;
      const VectorXd floors =
          request.goal == Goal::sum ? floors_from_peak(request, sums) : VectorXd();
      if (request.goal == Goal::sum) rest.log_floors = floors;
      engines_.exact->evaluate(rest, job.part(first ? 0.8 : 0, 1), sums);
    }
    job.report(1);
    return sums;
  }

  /// Builds all that one-point queries use, so that they do not allocate.
  void prepare_for_points(const Job& job) const { for_points(job); }

  /// log S at the one row of `point`. The job is for what the first call builds.
  double log_sum_at(Points point, double log_floor, const Job& job) const {
    for (const Engine* engine : for_points(job)) {
      if (!engine) continue;
      if (const std::optional<double> value = engine->log_sum_at(point, log_floor)) return *value;
    }
    return -infinity;
  }

 private:
  using Lineup = std::array<const Engine*, 5>;

  Lineup lineup() const {
    const auto& [first, second, third, fourth] = engines_.others;
    return {first.get(), second.get(), third.get(), fourth.get(), engines_.exact.get()};
  }

  /// Null if that is the exact engine. A cost is asked for only where there is a choice.
  const Engine* cheapest(const Request& request) const {
    const Engine* best = nullptr;
    double least = infinity;
    for (const Engine* engine : lineup()) {
      const bool is_exact = engine == engines_.exact.get();
      if (!engine || (is_exact && !best) || least == 0 || !engine->applies(request)) continue;
      if (const double cost = engine->cost(request); cost < least) {
        least = cost;
        best = is_exact ? nullptr : engine;
      }
    }
    return best;
  }

  const Lineup& for_points(const Job& job) const {
    return for_points_.get([&] {
      Lineup ready = lineup();
      for (const Engine*& engine : ready)
        engine = engine && engine->prepare_for_points(job) ? engine : nullptr;
      return ready;
    });
  }

  /// The peak is at least 1 / n, and at least any value found so far.
  VectorXd floors_from_peak(const Request& request, const Sums& sums) const {
    double peak = -std::log(real(sources_.size()));
    for (Index i = 0; i < sums.log_sum.size(); ++i) {
      if (sums.answered[to_size(i)] == 1) peak = std::max(peak, sums.log_sum[i]);
    }
    return filled(sums.log_sum.size(), peak + std::log(sources_.tolerance / (8 * request.shares)));
  }

  /// Subtraction magnifies the error, so a row whose self term is much of its sum is opened again.
  void subtract_self_terms(const Request& request, const Job& job, Sums& sums) const {
    constexpr double most_share = 0.2;
    job.for_each_run(request.points.rows(), 4096, [&](Index first, Index count) {
      VectorXi own(count);
      for (Index i = 0; i < count; ++i)
        own[i] = static_cast<int>(std::max<Index>(0, request.own_source(first + i)));
      MatrixXd offsets = take_rows(sources_.sample.points(), own);
      for (Index j = 0; j < offsets.cols(); ++j)
        add(column(offsets, j), request.points.col(j).segment(first, count), -1);
      sources_.bandwidth.whiten(offsets);
      const VectorXd squares = squared_norms(offsets);
      for (Index i = 0, row = first; i < count; ++i, ++row) {
        if (sums.answered[to_size(row)] == 0 || request.own_source(row) < 0) continue;
        if (sums.log_sum[row] == -infinity) continue;
        const double share =
            sources_.sample.weight(own[i]) *
            std::exp(sources_.kernel.log_at_square(squares[i]) - sums.log_sum[row]);
        const bool is_safe = share < most_share && !sources_.has_images();
        sums.answered[to_size(row)] = is_safe ? 1 : 0;
        sums.log_sum[row] += is_safe ? std::log1p(-share) : 0;
      }
    });
  }

  Sources sources_;
  Engines engines_;
  Lazy<Lineup> for_points_;
};

}  // namespace sdkde::detail
