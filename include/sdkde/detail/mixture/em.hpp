#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "../tuning.hpp"
#include "cells.hpp"
#include "posterior.hpp"

namespace sdkde::detail {

struct FittedMixture {
  GaussianMixture mixture;
  double log_likelihood = -infinity;
};

/// Expectation–maximisation, with priors that need no scale of their own; see `maximise`.
SDKDE_ON_DEMAND class Em {
 public:
  /// A component with far more than `prior_reach` rows for each axis may be as thin as they are.
  Em(const Cells& cells, Index most_components, const Job& job, double prior_reach = infinity)
      : cells_(cells), job_(job), prior_reach_(prior_reach) {
    const Index runs = divide_up(cells.size(), Panel::capacity);
    const Index shares =
        std::clamp<Index>(runs * dimension() / 4, 1, std::min(runs, job.threads()));
    workers_.reserve(to_size(shares));
    for (Index i = 0; i < shares; ++i) workers_.emplace_back(dimension(), most_components);
  }

  const Cells& cells() const { return cells_; }
  Index dimension() const { return cells_.dimension(); }
  Index workers() const { return std::ssize(workers_); }

  /// Multiply–adds spent so far, roughly.
  double work() const { return work_; }

  /// Calls visit(posterior, first, worker) on every run of cells. One worker's runs come in order.
  void sweep(const FactoredMixture& components,
             FunctionRef<void(Posterior<>&, Index, Index)> visit) {
    const Index step = round_up(divide_up(cells_.size(), workers()), Panel::capacity);
    work_ +=
        real(cells_.size() * std::ssize(components) * (2 * dimension() * (dimension() + 8) + 24));
    job_.for_each_run(cells_.size(), step, [&](Index begin, Index size) {
      Posterior<>& posterior = workers_[to_size(begin / step)].posterior;
      for (Index first = begin; first < begin + size; first += Panel::capacity) {
        const Index count = std::min(Panel::capacity, begin + size - first);
        posterior.evaluate(components, Points(cells_.means).middle_rows(first, count),
                           Points(cells_.scatter).middle_rows(first, count), background_);
        visit(posterior, first, begin / step);
      }
    });
  }

  /// From now on, cells that are wildly improbable under this mixture move no component.
  void ignore_outliers_of(const GaussianMixture& mixture) {
    background_ = log_density_at_reach(factored(mixture), tuning::outlier_rarity);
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
    Posterior<> posterior;
    Panel counts{1};
    Panel offsets;
    Panel weighted;
    MatrixXd products;
    MatrixXd sums;  // a column for each component: Σ count (x − mean, 1) (x − mean, 1)ᵀ
    double log_likelihood = 0;

    Worker(Index d, Index most_components)
        : posterior(d, most_components), offsets(d + 1), weighted(d + 1) {
      fill({offsets.column(d), Panel::stride}, 1);
    }
  };

  static void extrapolate(const GaussianMixture& from, const GaussianMixture& to, double momentum,
                          GaussianMixture& out) {
    const auto step = [momentum](Values old, Values now, Span<double> next) {
      for (Index i = 0; i < next.size(); ++i) next[i] = now[i] + momentum * (now[i] - old[i]);
    };
    for (std::size_t k = 0; k < to.size(); ++k) {
      step({&from[k].weight, 1}, {&to[k].weight, 1}, {&out[k].weight, 1});
      step(from[k].mean, to[k].mean, out[k].mean);
      step(from[k].covariance, to[k].covariance, out[k].covariance);
    }
  }

  /// One step. Returns the log-likelihood of `current`, or −∞ if that is no mixture.
  double update(const GaussianMixture& current, GaussianMixture& next) {
    if (!factor_all(current, factored_)) return -infinity;
    for (Worker& worker : workers_) {
      worker.log_likelihood = 0;
      worker.sums = zeros((dimension() + 1) * (dimension() + 1), std::ssize(current));
    }
    sweep(factored_, [this](Posterior<>&, Index first, Index worker) {
      accumulate(first, workers_[to_size(worker)]);
    });
    Worker& all = workers_[0];
    for (std::size_t i = 1; i < workers_.size(); ++i) {
      all.log_likelihood += workers_[i].log_likelihood;
      add(all.sums, workers_[i].sums);
    }
    maximise(current, all.sums, next);
    return all.log_likelihood;
  }

  void accumulate(Index first, Worker& worker) const {
    const Posterior<>& posterior = worker.posterior;
    const Index d = dimension();
    const Values counts(&cells_.counts[first], posterior.count());
    worker.log_likelihood +=
        sum_over(counts.size(), [&](Index i) { return counts[i] * posterior.log_density(i); });
    std::copy(counts.begin(), counts.end(), worker.counts.column(0));
    worker.counts.end_at(counts.size());
    for (Index k = 0; k < std::ssize(factored_); ++k) {
      const Index rows = weigh(worker, factored_[to_size(k)].mean, posterior.share(k), counts);
      if (rows == 0) continue;
      worker.weighted.cross(worker.offsets, rows, worker.products);
      for (Index j = 0; j < cells_.scatter.cols(); ++j)
        worker.products(j % d, j / d) +=
            dot({worker.weighted.column(d), rows}, {posterior.scatter().column(j), rows});
      add(column(worker.sums, k), worker.products);
    }
  }

  /// Fills the worker's offsets and weighted offsets, and returns their number. In many dimensions
  /// most shares are next to nothing, and it pays to gather the rest.
  Index weigh(Worker& worker, Values mean, Values shares, Values counts) const {
    const Index d = dimension();
    const Panel& points = worker.posterior.points();
    std::array<int, Panel::capacity> kept;
    Index rows = d > 6 ? 0 : shares.size();
    for (int i = 0; d > 6 && i < shares.size(); ++i) {
      kept[to_size(rows)] = i;
      rows += shares[i] > 1e-5 ? 1 : 0;
    }
    if (2 * rows >= shares.size()) {
      dispatch(best_isa(), WeightedOffsets{mean, points.column(0), shares.data(),
                                           worker.counts.column(0), worker.offsets.column(0),
                                           worker.weighted.column(0), round_up(shares.size(), 8)});
      return shares.size();
    }
    double* const weights = worker.weighted.column(d);
    for (Index i = 0; i < rows; ++i)
      weights[i] = shares[kept[to_size(i)]] * counts[kept[to_size(i)]];
    for (Index j = 0; j < d; ++j) {
      for (Index i = 0; i < rows; ++i) {
        const double offset = worker.offsets.column(j)[i] =
            points.column(j)[kept[to_size(i)]] - mean[j];
        worker.weighted.column(j)[i] = offset * weights[i];
      }
    }
    worker.weighted.end_at(rows);
    return rows;
  }

  /// Each covariance is its rows' scatter, with two priors that are each worth a few rows. One is
  /// the harmonic mean of all the covariances, which stops a component from collapsing. The other
  /// is their common shape at the component's own size, which steadies it in many dimensions.
  void maximise(const GaussianMixture& current, const MatrixXd& sums, GaussianMixture& next) const {
    const Index d = dimension();
    const bool is_alone = current.size() == 1;
    const MatrixXd harmonic = harmonic_covariance(current, factored_);
    const double most_floor_rows = is_alone ? 0 : tuning::floor_rows(real(d));
    const double shape_rows = is_alone ? 0 : tuning::shape_rows(real(d));
    const double extra_count = tuning::weight_rows(real(d));
    const double total = sum(cells_.counts) + extra_count * real(std::ssize(current));
    // With too few rows for a covariance, its correlations fade.
    const double fade = std::clamp(square(2 * real(d) / total) - 0.04, 0.0, 1.0);

    const MatrixXd shape = shape_rows > 0 ? common_shape(current, harmonic) : MatrixXd();
    Factored common;
    const bool has_shape = shape_rows > 0 && common.set(1, current[0].mean, shape);

    for (std::size_t k = 0; k < current.size(); ++k) {
      const Points moments(&sums(0, static_cast<Index>(k)), d + 1, d + 1, d + 1);
      const double count = moments(d, d) + 1e-9;
      Component& component = next[k];
      component.weight = (count + extra_count) / total;
      for (Index j = 0; j < d; ++j) component.mean[j] = moments(j, d) / count;
      for (Index j = 0; j < d; ++j) {
        for (Index i = 0; i < d; ++i) {
          const double scatter = moments(i, j) - count * component.mean[i] * component.mean[j];
          // The last term covers what cancelled.
          component.covariance(i, j) =
              i == j ? scatter + 1e-13 * moments(j, j) : scatter * (1 - fade);
        }
      }
      if (has_shape)
        add(component.covariance, shape,
            shape_rows * dot(common.precision, component.covariance) / (real(d) * count));
      const double floor_rows =
          most_floor_rows / (1 + square(count / (prior_reach_ * real(d + 1))));
      add(component.covariance, harmonic, floor_rows);
      scale(component.covariance, 1 / (count + floor_rows + shape_rows));
      add(component.mean, current[k].mean);
    }
  }

  const Cells& cells_;
  Job job_;
  double prior_reach_;
  std::vector<Worker> workers_;
  FactoredMixture factored_;
  double work_ = 0;
  double background_ = -infinity;  // see Posterior::evaluate
};

}  // namespace sdkde::detail
