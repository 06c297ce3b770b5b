#pragma once

#include <deque>

#include "cells.hpp"
#include "posterior.hpp"

namespace sdkde::detail {

struct FittedMixture {
  GaussianMixture mixture;
  double log_likelihood = -infinity;
};

/// Expectation–maximisation. Each covariance is drawn a little towards the harmonic mean of them
/// all, which stops a component from collapsing and needs no scale of its own.
class Em {
 public:
  /// A run of cells whose posterior has just been evaluated.
  struct Run {
    Posterior& posterior;
    Points points;
    Points scatter;
    Index first;
    /// Times `posterior.share(k)`, this is component k's count in each cell.
    Posterior::Column scale;
    Panel& spare;  // of d columns
  };

  Em(const Cells& cells, Index most_components, const Job& job) : cells_(cells), job_(job) {
    const Index runs = divide_up(cells.means.rows(), Panel::capacity);
    const Index shares =
        std::clamp<Index>(runs * dimension() / 4, 1, std::min<Index>(runs, job.threads()));
    for (Index i = 0; i < shares; ++i) workers_.emplace_back(dimension(), most_components);
  }

  Index dimension() const { return cells_.means.cols(); }
  Index workers() const { return std::ssize(workers_); }

  /// Multiply–adds spent so far, roughly.
  double work() const { return work_; }

  /// Calls visit(run, worker) on every run. The runs of one worker come in order.
  void sweep(const std::vector<Prepared>& components,
             const std::function<void(Run&, Index)>& visit) {
    const Index rows = cells_.means.rows();
    const Index step = round_up(divide_up(rows, workers()), Panel::capacity);
    work_ += static_cast<double>(rows * std::ssize(components) *
                                 (2 * dimension() * (dimension() + 8) + 24));
    job_.for_each_run(rows, step, [&](Index begin, Index size) {
      Worker& worker = workers_[to_size(begin / step)];
      for (Index first = begin; first < begin + size; first += Panel::capacity) {
        const Index count = std::min(Panel::capacity, begin + size - first);
        Run run{worker.posterior,
                cells_.means.middleRows(first, count),
                cells_.scatter_of(first, count),
                first,
                {worker.scale.column(0), count},
                worker.spare};
        run.posterior.evaluate(components, run.points, run.scatter);
        run.scale = cells_.counts.segment(first, count).array() / run.posterior.total();
        for (Index j = 0; j < dimension(); ++j) std::fill_n(run.spare.column(j) + count, 8, 0.0);
        visit(run, begin / step);
      }
    });
  }

  double log_likelihood(const GaussianMixture& mixture) {
    GaussianMixture unused = mixture;
    return update(mixture, unused);
  }

  /// Improves the mixture until a step gains less than `enough` nats. Nesterov's momentum cuts the
  /// long crawl of overlapping components, and is dropped whenever it overshoots.
  void improve(FittedMixture& fit, int most_steps, double enough) {
    GaussianMixture trial = fit.mixture;
    GaussianMixture next = trial;
    fit.log_likelihood = -infinity;
    for (int step = 0, streak = 0, stalls = 0; step < most_steps && stalls < 2; ++step) {
      const double value = update(trial, next);
      if (!(value >= fit.log_likelihood) && streak > 1) {
        trial = fit.mixture;
        streak = 0;
        continue;
      }
      if (!std::isfinite(value)) return;
      stalls = value - fit.log_likelihood < enough ? stalls + 1 : 0;
      fit.log_likelihood = value;
      extrapolate(fit.mixture, next, streak / (streak + 2.0), trial);
      std::swap(fit.mixture, next);
      ++streak;
    }
  }

 private:
  struct Worker {
    Posterior posterior;
    Panel scale{2};
    Panel spare;
    GaussianMixture sums;  // counts, and first and second moments about the current means
    MatrixXd products;
    double log_likelihood = 0;

    Worker(Index d, Index most_components) : posterior(d, most_components), spare(d) {}
  };

  static void extrapolate(const GaussianMixture& from, const GaussianMixture& to, double momentum,
                          GaussianMixture& out) {
    for (std::size_t k = 0; k < to.size(); ++k) {
      out[k].weight = to[k].weight + momentum * (to[k].weight - from[k].weight);
      out[k].mean = to[k].mean + momentum * (to[k].mean - from[k].mean);
      out[k].covariance = to[k].covariance + momentum * (to[k].covariance - from[k].covariance);
    }
  }

  /// One step. Returns the log-likelihood of `current`, or −∞ if that is no mixture.
  double update(const GaussianMixture& current, GaussianMixture& next) {
    if (!prepare(current, prepared_)) return -infinity;
    for (Worker& worker : workers_) {
      worker.log_likelihood = 0;
      worker.sums.resize(current.size());
      for (Component& sum : worker.sums) {
        sum.weight = 0;
        sum.mean.setZero(dimension());
        sum.covariance.setZero(dimension(), dimension());
      }
    }
    sweep(prepared_,
          [this](Run& run, Index worker) { accumulate(run, workers_[to_size(worker)]); });
    Worker& all = workers_[0];
    for (std::size_t i = 1; i < workers_.size(); ++i) {
      all.log_likelihood += workers_[i].log_likelihood;
      for (std::size_t k = 0; k < current.size(); ++k) all.sums[k] += workers_[i].sums[k];
    }
    maximise(current, all.sums, next);
    return all.log_likelihood;
  }

  void accumulate(Run& run, Worker& worker) const {
    Posterior& posterior = run.posterior;
    const auto counts = cells_.counts.segment(run.first, run.points.rows()).array();
    worker.log_likelihood += (counts * (posterior.log_unit() + posterior.total().log())).sum();
    Posterior::Column count = posterior.column(worker.scale, 1);
    for (std::size_t k = 0; k < prepared_.size(); ++k) {
      Component& sum = worker.sums[k];
      count = posterior.share(static_cast<Index>(k)) * run.scale;
      sum.weight += count.sum();
      const Panel& offsets = posterior.offsets(prepared_[k], run.points);
      for (Index j = 0; j < dimension(); ++j) {
        Posterior::Column weighted = posterior.column(run.spare, j);
        weighted = count * posterior.column(offsets, j);
        sum.mean[j] += weighted.sum();
      }
      run.spare.cross(offsets, count.size(), worker.products);
      sum.covariance += worker.products;
      for (Index j = 0; j < run.scatter.cols(); ++j)
        sum.covariance(j) += (count * run.scatter.col(j).array()).sum();
    }
  }

  void maximise(const GaussianMixture& current, const GaussianMixture& sums,
                GaussianMixture& next) const {
    const MatrixXd typical = harmonic_covariance(current, prepared_);
    const auto d = static_cast<double>(dimension());
    // The priors, in samples. In many dimensions a small component's covariance comes out too
    // tight, so there the prior counts for less in the divisor.
    const double strength = current.size() == 1 ? 0 : d + 0.5;
    const double divisor = d <= 2 ? strength : 0.4 * strength;
    const double extra_count = d <= 2 ? 4 : 1;
    const double total = cells_.counts.sum() + extra_count * static_cast<double>(current.size());
    // Too few rows for a covariance: fade its correlations.
    const double fade = std::clamp(square(2 * d / total) - 0.04, 0.0, 1.0);
    for (std::size_t k = 0; k < current.size(); ++k) {
      const double count = sums[k].weight + 1e-9;
      Component& component = next[k];
      component.weight = (count + extra_count) / total;
      component.mean = sums[k].mean / count;
      component.covariance =
          sums[k].covariance - count * component.mean.lazyProduct(component.mean.transpose());
      for (Index j = 0; j < dimension(); ++j) {
        const double variance = component.covariance(j, j);
        component.covariance.col(j) *= 1 - fade;
        component.covariance(j, j) =
            variance + 1e-13 * sums[k].covariance(j, j);  // covers what cancelled
      }
      component.covariance = (component.covariance + strength * typical) / (count + divisor);
      component.mean += current[k].mean;
    }
  }

  const Cells& cells_;
  Job job_;
  std::deque<Worker> workers_;
  std::vector<Prepared> prepared_;
  double work_ = 0;
};

}  // namespace sdkde::detail
