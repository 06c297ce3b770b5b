// Ways to give a fitted mixture more components. None is random.
#pragma once

#include "../base/value_sort.hpp"
#include "../linear/eigenpairs.hpp"
#include "em.hpp"

namespace sdkde::detail {

/// Two components with the mean and covariance of one, and roughly the nats that they will gain.
struct Split {
  double gain;
  std::size_t index;
  std::array<Component, 2> halves;
};

/// A component's points y, whitened, are normal if E[|y|² y] = 0 and E[|y|² y yᵀ] = (d + 2) I.
/// The largest departure says how to split: lopsidedly, side by side, or into core and halo.
inline Split split_by_moments(std::size_t index, const Component& whole, const Prepared& prepared,
                              const Component& sums) {
  const auto d = static_cast<double>(whole.mean.size());
  const double count = sums.weight + 1e-9;
  const VectorXd skew = sums.mean / count;
  MatrixXd excess = sums.covariance / count;
  excess.diagonal().array() -= d + 2;
  const Eigenpairs axes(excess);
  const double lopsided = skew.squaredNorm() / (4 * (d + 2));
  const double flat = square(std::min(0.0, axes.values[0])) / (8 * (d + 5));
  const double peaked = square(std::max(0.0, excess.trace())) / (16 * d * (d + 2));

  Split split{count * (lopsided + flat + peaked), index, {whole, whole}};
  auto& [first, second] = split.halves;
  if (peaked > std::max(lopsided, flat) && d <= 2) {
    first.covariance *= 0.5;
    second.covariance *= 1.5;
    first.weight = second.weight = whole.weight / 2;
    return split;
  }
  const double share = lopsided > flat ? 0.3 : 0.5;  // of the second
  const VectorXd step =
      0.7 * prepared.factor.lazyProduct(lopsided > flat ? VectorXd(skew.normalized())
                                                        : VectorXd(axes.vectors.col(0)));
  first.weight *= 1 - share;
  second.weight *= share;
  first.mean -= std::sqrt(share / (1 - share)) * step;
  second.mean += std::sqrt((1 - share) / share) * step;
  first.covariance = second.covariance = whole.covariance - step.lazyProduct(step.transpose());
  return split;
}

/// A split of each component, the most promising first.
inline std::vector<Split> rank_splits(Em& em, const GaussianMixture& mixture,
                                      const std::vector<Prepared>& prepared) {
  const Index d = em.dimension();
  const GaussianMixture zeros(mixture.size(), {0, VectorXd::Zero(d), MatrixXd::Zero(d, d)});
  std::vector<GaussianMixture> sums(to_size(em.workers()), zeros);
  em.sweep(prepared, [&](Em::Run& run, Index worker) {
    Posterior& posterior = run.posterior;
    MatrixXd products;
    for (std::size_t k = 0; k < mixture.size(); ++k) {
      Component& sum = sums[to_size(worker)][k];
      const Panel& y = posterior.mapped(prepared[k], run.points, prepared[k].whitener);
      ArrayXd weight = ArrayXd::Zero(run.points.rows());
      for (Index j = 0; j < d; ++j) weight += posterior.column(y, j).square();
      const auto count = posterior.share(static_cast<Index>(k)) * run.scale;
      sum.weight += count.sum();
      weight *= count;
      for (Index j = 0; j < d; ++j) {
        posterior.column(run.spare, j) = weight * posterior.column(y, j);
        sum.mean[j] += posterior.column(run.spare, j).sum();
      }
      run.spare.cross(y, weight.size(), products);
      sum.covariance += products;
    }
  });
  std::vector<Split> splits;
  for (std::size_t k = 0; k < mixture.size(); ++k) {
    for (std::size_t worker = 1; worker < sums.size(); ++worker) sums[0][k] += sums[worker][k];
    splits.push_back(split_by_moments(k, mixture[k], prepared[k], sums[0][k]));
  }
  VectorXd gains(std::ssize(splits));
  for (Index k = 0; k < gains.size(); ++k) gains[k] = splits[to_size(k)].gain;
  std::vector<Split> ranked;
  for (const int k : ranking(gains)) ranked.push_back(std::move(splits[to_size(k)]));
  return ranked;
}

inline GaussianMixture with_splits(GaussianMixture mixture, std::span<const Split> splits) {
  for (const Split& split : splits) {
    mixture[split.index] = split.halves[0];
    mixture.push_back(split.halves[1]);
  }
  return mixture;
}

/// Adds a narrow component where the data most exceed the mixture, which finds the spikes that
/// moments cannot see. Candidates sit on cells, and are shrunken copies of the component there.
inline GaussianMixture with_bump(Em& em, const Cells& cells, GaussianMixture mixture,
                                 const std::vector<Prepared>& prepared) {
  const Index rows = cells.means.rows();
  ArrayXd log_density(rows);
  VectorXi owner(rows);
  em.sweep(prepared, [&](Em::Run& run, Index /*worker*/) {
    log_density.segment(run.first, run.points.rows()) =
        run.posterior.log_unit() + run.posterior.total().log();
    for (Index i = 0; i < run.points.rows(); ++i) {
      int& best = owner[run.first + i] = 0;
      for (int k = 1; k < std::ssize(prepared); ++k)
        best = run.posterior.share(k)[i] > run.posterior.share(best)[i] ? k : best;
    }
  });

  const double total = cells.counts.sum();
  Posterior posterior(em.dimension(), 1);
  std::vector<Prepared> bump(1);
  Component best;
  double best_gain = -infinity;
  ArrayXd excess(rows);  // the candidate's density over the mixture's, less 1
  const VectorXi seats = some_rows(rows, 32);
  for (Index i = 0; i < seats.size(); ++i) {
    const Component& host = mixture[to_size(owner[seats[i]])];
    Component candidate{
        1, cells.means.row(seats[i]),
        host.covariance * (i % 2 == 0 ? 0.15 : 0.02 * static_cast<double>(em.dimension()))};
    if (!bump[0].prepare(candidate)) continue;
    for (Index first = 0; first < rows; first += Panel::capacity) {
      const Index count = std::min(Panel::capacity, rows - first);
      posterior.evaluate(bump, cells.means.middleRows(first, count),
                         cells.scatter_of(first, count));
      excess.segment(first, count) =
          (posterior.log_unit() - log_density.segment(first, count)).min(30.0).max(-30.0).exp() - 1;
    }
    // One Newton step in the candidate's weight.
    const double slope = (cells.counts.array() * excess).sum();
    const double curvature = (cells.counts.array() * excess.square()).sum();
    if (const double gain = slope * std::abs(slope) / curvature; gain > best_gain) {
      best_gain = gain;
      best = std::move(candidate);
      best.weight = std::min(0.3, std::max(slope / curvature, 2 / total));
    }
  }
  if (best.weight == 0) return mixture;
  for (Component& component : mixture) component.weight *= 1 - best.weight;
  mixture.push_back(std::move(best));
  return mixture;
}

}  // namespace sdkde::detail
