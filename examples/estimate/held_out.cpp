#include "held_out.hpp"

#include <algorithm>
#include <iterator>
#include <random>
#include <span>
#include <vector>

#include "error.hpp"

namespace estimate {
namespace {

using Eigen::Index;

constexpr Index folds = 5;
constexpr Index most_held_out = 10'000;

/// The rows that have any weight, less those in `except`.
std::vector<Index> rows_of(const Table& sample, std::span<const Index> except = {}) {
  std::vector<bool> excepted(static_cast<std::size_t>(sample.values.rows()));
  for (const Index row : except) excepted.begin()[row] = true;
  std::vector<Index> rows;
  rows.reserve(excepted.size());
  for (Index i = 0; i < sample.values.rows(); ++i) {
    const bool has_weight = sample.weights.size() == 0 || sample.weights[i] > 0;
    if (has_weight && !excepted.begin()[i]) rows.push_back(i);
  }
  return rows;
}

/// Some of the rows, in an order that is the same on every run.
std::vector<Index> pick(const std::vector<Index>& rows) {
  std::vector<Index> picked;
  std::sample(rows.begin(), rows.end(), std::back_inserter(picked), most_held_out,
              std::mt19937_64());
  std::ranges::shuffle(picked, std::mt19937_64());
  return picked;
}

Table select(const Table& sample, std::span<const Index> rows) {
  Table part;
  part.names = sample.names;
  part.extents = sample.extents;
  part.values = sample.values(rows, Eigen::indexing::all);
  if (sample.weights.size() > 0) part.weights = sample.weights(rows);
  return part;
}

}  // namespace

HeldOut held_out_log_likelihood(const Table& sample, const Fitter& fit) {
  std::vector<Index> rows = rows_of(sample);
  const Index n = std::ssize(rows);
  if (n < folds) throw Error(fmt::format("it takes at least {} rows", folds));
  rows = pick(rows);
  const Index held_out = std::ssize(rows);
  const Index fold_size = (n + folds - 1) / folds;

  Eigen::ArrayXd debiased(held_out);
  const bool compares = !any_discrete(sample.extents);
  Eigen::ArrayXd baseline = Eigen::ArrayXd::Zero(held_out);
  Eigen::ArrayXd weights = Eigen::ArrayXd::Ones(held_out);
  for (Index start = 0; start < held_out; start += fold_size) {
    const Index size = std::min(fold_size, held_out - start);
    const std::span<const Index> fold(rows.begin() + start, rows.begin() + start + size);
    const Table train = select(sample, rows_of(sample, fold));
    const Table test = select(sample, fold);

    fit.meter.start(fmt::format("held-out fold {} of {}", start / fold_size + 1,
                                (held_out + fold_size - 1) / fold_size));
    if (compares) baseline.segment(start, size) = fit.baseline(train)->log_pdf(test.values);
    debiased.segment(start, size) = fit.debiased(train)->log_pdf(test.values);
    if (test.weights.size() > 0) weights.segment(start, size) = test.weights;
  }

  // The variance of a weighted mean: Σ w² (g − ḡ)², for weights that sum to 1.
  weights /= weights.maxCoeff();
  weights /= weights.sum();
  const Eigen::ArrayXd gain = debiased - baseline;
  return {.debiased = (weights * debiased).sum(),
          .baseline = compares ? std::optional((weights * baseline).sum()) : std::nullopt,
          .standard_error = (weights * (gain - (weights * gain).sum())).matrix().norm(),
          .rows = held_out};
}

}  // namespace estimate
