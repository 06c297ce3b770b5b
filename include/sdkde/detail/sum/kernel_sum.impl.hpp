#pragma once

#include "engines.hpp"
#include "kernel_sum.hpp"
#include "stamp/engine.hpp"

namespace sdkde::detail {

/// Subtraction magnifies the error, so a row whose own term is much of its sum is opened again.
inline void take_own_terms_out(const Sources& sources, const Points& points, const Job& job,
                               Sums& sums, Answered& answered) {
  job.for_each_run(points.rows(), 4096, [&](Index first, Index count) {
    MatrixXd offsets =
        points.middleRows(first, count) - sources.sample.points().middleRows(first, count);
    sources.bandwidth.whiten(offsets);
    ArrayXd terms = offsets.rowwise().norm();
    sources.kernel.evaluate({terms.data(), count});
    for (Index i = first; i < first + count; ++i) {
      if (answered[i] == 0) continue;
      const double term = terms[i - first];
      const double share = sources.sample.weight(i) * (sources.kernel.is_compact()
                                                           ? term * std::exp(-sums.log_sum[i])
                                                           : std::exp(term - sums.log_sum[i]));
      answered[i] = share < 0.2 ? 1 : 0;
      sums.log_sum[i] += share < 0.2 ? std::log1p(-share) : 0;
    }
  });
}

inline VectorXi open_rows(const Answered& answered) {
  std::vector<int> open;
  const std::uint8_t* const begin = answered.data();
  const std::uint8_t* const end = begin + answered.size();
  for (const auto* at = begin; (at = std::find(at, end, 0)) != end; ++at)
    open.push_back(static_cast<int>(at - begin));
  return as_rows(open);
}

SDKDE_COMPILED KernelSum::KernelSum(Sources sources, Engine engine)
    : sources_(std::move(sources)), engines_(std::make_unique<Engines>(sources_, engine)) {}

SDKDE_COMPILED KernelSum::~KernelSum() = default;

SDKDE_COMPILED Sums KernelSum::operator()(Request request, const Job& job) const {
  Sums sums = request.blank_answer();
  if (request.points.rows() == 0) return sums;
  if (!sources_.folds.empty()) {
    engines_->folded().sum(request, job, sums);
    job.report(1);
    return sums;
  }

  Answered answered = Answered::Zero(request.points.rows());
  const bool has_begun = engines_->sum_quickly(request, job.part(0, 0.8), sums, answered);
  if (has_begun && request.own == Own::left_out)
    take_own_terms_out(sources_, request.points, job.silent(), sums, answered);
  if (const VectorXi open = open_rows(answered); open.size() > 0) {
    if (request.goal == Goal::sum) {
      // The peak is at least 1 / n, and at least any value found so far.
      for (const int row : open)
        sums.log_sum[row] = -std::log(static_cast<double>(sources_.size()));
      request.log_floor = sums.log_sum.maxCoeff() + std::log(sources_.tolerance / 8);
    }
    const Job rest = job.part(has_begun ? 0.8 : 0, 1);
    engines_->direct(rest.part(0, 0.02)).sum(request, open, rest.part(0.02, 1), sums);
  }
  job.report(1);
  return sums;
}

SDKDE_COMPILED std::optional<VectorXd> KernelSum::on_grid(const Grid& grid, const Job& job) const {
  if (!StampEngine::applies(sources_, grid)) return std::nullopt;
  VectorXd sums = StampEngine(sources_, grid).sum(job);
  job.report(1);
  return sums;
}

SDKDE_COMPILED double KernelSum::log_sum_at(const Points& point, const Job& job) const {
  if (!sources_.folds.empty()) return engines_->folded().log_sum_at(point);
  const auto& [line, lattice, direct] = engines_->for_points(job);
  const std::optional<double> quick = line      ? line->log_sum_at(point(0, 0))
                                      : lattice ? lattice->log_sum_at(point)
                                                : std::nullopt;
  return quick ? *quick : direct->log_sum_at(point);
}

SDKDE_COMPILED void KernelSum::prepare_for_points() const {
  if (sources_.folds.empty()) {
    engines_->for_points(Job());
  } else {
    engines_->folded();
  }
}

}  // namespace sdkde::detail
