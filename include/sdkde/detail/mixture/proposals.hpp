// Ways to give a fitted mixture more components. None is random.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "../core/sort.hpp"
#include "em.hpp"

namespace sdkde::detail {

/// The unit vector v with the least vᵀ A v, for a symmetric A, by the power method on c I − A.
SDKDE_ON_DEMAND VectorXd least_direction(const MatrixXd& a) {
  const double bound = std::sqrt(dot(a, a)) + 1e-300;
  VectorXd v = diagonal_of(a);
  const double least = smallest(v);
  for (double& entry : Span<double>(v)) entry = entry == least ? 1 : 0;
  for (int step = 0; step < 40; ++step) {
    add(v, times(a, v), -1 / (1.01 * bound));
    scale(v, 1 / std::sqrt(dot(v, v)));
  }
  return v;
}

/// Two components with the mean and covariance of one, and roughly the nats that they will gain.
struct Split {
  double gain;
  Component first;
  Component second;
};

/// A component's points y, whitened, are normal if E[|y|² y] = 0 and E[|y|² y yᵀ] = (d + 2) I. The
/// largest departure says how to split: lopsidedly, side by side, or into core and halo. `sums` has
/// Σ |y|² y yᵀ, then Σ |y|² y as a column, and then the count.
SDKDE_ON_DEMAND Split split_by_moments(const Component& whole, const Factored& factored,
                                       Values sums) {
  const Index size = whole.mean.size();
  const double d = real(size);
  const double count = sums[size * (size + 1)] + 1e-9;
  MatrixXd excess = copy_of({sums.data(), size, size, size});
  VectorXd skew = to_vector(sums.segment(size * size, size));
  scale(excess, 1 / count);
  scale(skew, 1 / count);
  for (Index j = 0; j < size; ++j) excess(j, j) -= d + 2;
  const VectorXd flattest = least_direction(excess);
  const double lopsided = dot(skew, skew) / (4 * (d + 2));
  const double flat = square(std::min(0.0, dot(flattest, times(excess, flattest)))) / (8 * (d + 5));
  const double peaked = square(std::max(0.0, sum(diagonal_of(excess)))) / (16 * d * (d + 2));

  Split split{count * (lopsided + flat + peaked), whole, whole};
  auto& [gain, first, second] = split;
  if (peaked > std::max(lopsided, flat) && size <= 2) {
    scale(first.covariance, 0.5);
    scale(second.covariance, 1.5);
    first.weight = second.weight = whole.weight / 2;
    return split;
  }
  const double share = lopsided > flat ? 0.3 : 0.5;  // of the second
  VectorXd step = times(factored.factor, lopsided > flat ? skew : flattest);
  scale(step, 0.7 / (lopsided > flat ? std::sqrt(dot(skew, skew)) : 1));
  first.weight *= 1 - share;
  second.weight *= share;
  add(first.mean, step, -std::sqrt(share / (1 - share)));
  add(second.mean, step, std::sqrt((1 - share) / share));
  add_outer(first.covariance, step, -1);
  second.covariance = first.covariance;
  return split;
}

/// The mixture with its `count` most promising components split.
SDKDE_ON_DEMAND GaussianMixture with_splits(Em<>& em, GaussianMixture mixture,
                                            const FactoredMixture& factored, Index count) {
  const Index d = em.dimension();
  const Index size = std::ssize(mixture);
  const Index each = d * (d + 1) + 1;
  MatrixXd sums = zeros(each * size, em.workers());
  em.sweep(factored, [&](Posterior<>& posterior, Index first, Index worker) {
    const Index rows = posterior.count();
    Panel weighted(d);
    MatrixXd products;
    for (Index k = 0; k < size; ++k) {
      const Span<double> total = column(sums, worker).segment(k * each, each);
      const Panel& y = posterior.mapped(factored[to_size(k)], factored[to_size(k)].whitener);
      VectorXd weights = to_vector(posterior.share(k));
      multiply(weights, {&em.cells().counts[first], rows});
      total[each - 1] += sum(weights);
      for (double& weight : Span<double>(weights)) weight = weight > 1e-30 ? weight : 0;
      multiply(weights, squared_norms(y.rows(rows)));
      copy(y.rows(rows), weighted.rows(rows));
      for (Index j = 0; j < d; ++j) {
        multiply({weighted.column(j), rows}, weights);
        total[d * d + j] += sum({weighted.column(j), rows});
      }
      weighted.cross(y, rows, products);
      add(total.segment(0, d * d), products);
    }
  });
  for (Index worker = 1; worker < sums.cols(); ++worker) add(column(sums, 0), column(sums, worker));

  std::vector<Split> splits;
  VectorXd gains(size);
  for (Index k = 0; k < size; ++k) {
    splits.push_back(split_by_moments(mixture[to_size(k)], factored[to_size(k)],
                                      column(sums, 0).segment(k * each, each)));
    gains[k] = splits.back().gain;
  }
  const VectorXi order = falling_order(gains);
  for (const int k : RowList(order.data(), count)) {
    mixture[to_size(k)] = std::move(splits[to_size(k)].first);
    mixture.push_back(std::move(splits[to_size(k)].second));
  }
  return mixture;
}

/// A thin copy of a component, on the few cells that lie furthest along one axis. Real columns pile
/// up at a floor or a ceiling.
SDKDE_ON_DEMAND Component slab_at_end(const Cells& cells, const GaussianMixture& mixture,
                                      RowList owner, Index axis, double side) {
  VectorXd keys = to_vector(column(cells.means, axis));
  scale(keys, -side);
  VectorXd sorted = keys;
  const double last = order_statistic(sorted, std::min<Index>(5, keys.size() - 1));
  Component slab{0, filled(cells.dimension(), 0), {}};
  for (Index i = 0; i < keys.size(); ++i) {
    if (keys[i] > last) continue;
    add(slab.mean, row_of(cells.means, i));
    ++slab.weight;
    if (keys[i] == last) slab.covariance = mixture[to_size(owner[i])].covariance;
  }
  scale(slab.mean, 1 / std::exchange(slab.weight, 1));
  const VectorXd along = to_vector(column(slab.covariance, axis));
  const double kept = std::clamp(square(last - smallest(keys)) / along[axis], 1e-4, 1.0);
  add_outer(slab.covariance, along, (kept - 1) / along[axis]);
  return slab;
}

/// Adds a narrow component where the data most exceed the mixture, which finds the spikes that
/// moments cannot see. Candidates are shrunken copies of the component at a cell, and slabs.
SDKDE_ON_DEMAND GaussianMixture with_bump(Em<>& em, GaussianMixture mixture,
                                          const FactoredMixture& factored,
                                          double least_gain = -infinity) {
  const Cells& cells = em.cells();
  VectorXd log_density(cells.size());
  VectorXi owner(cells.size());
  em.sweep(factored, [&](Posterior<>& posterior, Index first, Index /*worker*/) {
    for (Index i = 0; i < posterior.count(); ++i) {
      log_density[first + i] = posterior.log_density(i);
      int& best = owner[first + i] = 0;
      for (int k = 1; k < std::ssize(factored); ++k)
        best = posterior.share(k)[i] > posterior.share(best)[i] ? k : best;
    }
  });

  const VectorXi seats = some_rows(cells.size(), 32);
  GaussianMixture candidates;
  FactoredMixture bumps;
  const auto propose = [&](Component candidate) {
    bumps.emplace_back().set(candidate) ? candidates.push_back(std::move(candidate))
                                        : bumps.pop_back();
  };
  for (Index i = 0; i < seats.size() && em.dimension() <= 2; ++i) {
    Component candidate{1, row_of(cells.means, seats[i]),
                        mixture[to_size(owner[seats[i]])].covariance};
    scale(candidate.covariance, i % 2 == 0 ? 0.15 : 0.02 * real(em.dimension()));
    propose(std::move(candidate));
  }
  for (Index j = 0; j < em.dimension() && em.dimension() > 1; ++j) {
    for (const double side : {-1.0, 1.0}) propose(slab_at_end(cells, mixture, owner, j, side));
  }

  // One Newton step in each candidate's weight, from its density over the mixture's, less 1.
  VectorXd slopes = filled(std::ssize(bumps), 0);
  VectorXd curvatures = slopes;
  Posterior<> posterior(em.dimension(), std::ssize(bumps));
  for (Index first = 0; first < cells.size(); first += Panel::capacity) {
    const Index count = std::min(Panel::capacity, cells.size() - first);
    posterior.evaluate(bumps, Points(cells.means).middle_rows(first, count),
                       Points(cells.scatter).middle_rows(first, count));
    for (Index i = 0; i < count; ++i) {
      const double ratio =
          std::exp(std::min(30.0, posterior.log_density(i) - log_density[first + i]));
      for (Index k = 0; k < slopes.size(); ++k) {
        const double excess = ratio * posterior.share(k)[i] - 1;
        slopes[k] += cells.counts[first + i] * excess;
        curvatures[k] += cells.counts[first + i] * excess * excess;
      }
    }
  }
  if (bumps.empty()) return mixture;
  VectorXd gains = slopes;
  for (Index k = 0; k < gains.size(); ++k) gains[k] *= std::abs(slopes[k]) / curvatures[k];
  const Index best = arg_max(gains);
  if (gains[best] < least_gain) return mixture;
  const double weight =
      std::min(0.3, std::max(slopes[best] / curvatures[best], 2 / sum(cells.counts)));
  for (Component& component : mixture) component.weight *= 1 - weight;
  mixture.push_back(std::move(candidates[to_size(best)]));
  mixture.back().weight = weight;
  return mixture;
}

}  // namespace sdkde::detail
