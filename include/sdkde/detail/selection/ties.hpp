// Ties look like spikes of infinite height, and drive any data-driven bandwidth to zero. They have
// three causes, each with its own remedy.
#pragma once

#include <bit>

#include <vector>

#include "../../context.hpp"
#include "../statistics/subsample.hpp"
#include "tie_screen.hpp"

namespace sdkde::detail {

/// The sample as a selector should see it: atoms spread wide, repeated rows merged into weights,
/// and rounded values spread over their step. Every column must take two values or more.
struct Untied {
  Sample sample;
  VectorXd steps;  ///< to which each column is rounded, or 0
  bool has_atoms = false;
  double repetition = 1;  ///< by which merging has cut the effective size

  explicit Untied(const Sample& original)
      : sample(original), steps(VectorXd::Zero(original.dimension())) {
    std::vector<Index> tied;
    for (Index j = 0; j < sample.dimension(); ++j) {
      if (looks_tied(sample.points().col(j))) tied.push_back(j);
    }
    if (tied.empty()) return;
    sample = thin(sample, sample.size());
    MatrixXd points = sample.points();
    std::vector<Tally> tallies;
    bool all_rounded = true;
    bool all_tied = std::ssize(tied) == sample.dimension();
    for (const Index j : tied) {
      tallies.emplace_back(points.col(j));
      if (spread_atoms(points, j, tallies.back())) {
        tallies.back() = Tally(without_atoms(points, j));
        all_tied = all_tied && tallies.back().company() >= least_company;
      }
      all_rounded = all_rounded && tallies.back().is_evenly_spaced();
    }
    sample = sample.moved_to(std::move(points));
    if (all_tied && !all_rounded) merge_rows();

    points = sample.points();
    for (std::size_t k = 0; k < tied.size(); ++k) {
      if (repetition > 1) tallies[k] = Tally(points.col(tied[k]));
      if (tallies[k].company() < least_company) continue;
      steps[tied[k]] = tallies[k].step();
      for (Index i = 0; i < points.rows(); ++i)
        points(i, tied[k]) += steps[tied[k]] * dither(i, tied[k]);
    }
    sample = sample.moved_to(std::move(points));
  }

  /// The bandwidth, widened where it would show the rounding as ripples. At 0.55 steps they are
  /// half a percent high.
  Bandwidth above_rounding(const Bandwidth& bandwidth, const FitContext& context) const {
    if (repetition > 1.05) {
      context.note(Diagnostic::Kind::repeated_rows, text("repeated rows cut the effective size to ",
                                                         std::round(sample.effective_size())));
    }
    if (steps.isZero(0)) return bandwidth;
    const VectorXd widths = bandwidth.widths();
    const VectorXd narrowest = bandwidth.conditional_widths();
    MatrixXd matrix =
        Bandwidth::from_factor(widths.cwiseInverse().asDiagonal() * bandwidth.factor()).matrix();
    for (Index j = 0; j < steps.size(); ++j) {
      const double lack = square(0.55 * steps[j] / widths[j]) - square(narrowest[j] / widths[j]);
      if (lack <= 0) continue;
      matrix(j, j) += lack;
      context.note(Diagnostic::Kind::rounded_values,
                   text("column ", j, " comes in steps of ", steps[j],
                        ", so its bandwidth is held above half a step"));
    }
    return Bandwidth::from_factor(widths.asDiagonal() * Bandwidth::full(matrix).factor());
  }

 private:
  /// Uniform on (−½, ½).
  static double dither(Index row, Index column) {
    return hashed_uniform(row * 1000003 + column) - 0.5;
  }

  bool spread_atoms(MatrixXd& points, Index j, const Tally& tally) {
    const std::vector<double> atoms = tally.atoms();
    for (Index i = 0; i < points.rows() && !atoms.empty(); ++i) {
      if (!std::binary_search(atoms.begin(), atoms.end(), points(i, j))) continue;
      points(i, j) +=
          tally.spread() * (dither(i, -1 - j) + dither(i, -500000 - j) + dither(i, 500000 + j));
    }
    has_atoms = has_atoms || !atoms.empty();
    return !atoms.empty();
  }

  /// The column's values that were not moved, if they still differ; otherwise all of them.
  VectorXd without_atoms(const MatrixXd& points, Index j) const {
    VectorXd kept(points.rows());
    Index count = 0;
    for (Index i = 0; i < points.rows(); ++i) {
      if (points(i, j) == sample.points()(i, j)) kept[count++] = points(i, j);
    }
    if (count == 0 || kept.head(count).minCoeff() == kept.head(count).maxCoeff())
      return points.col(j);
    return kept.head(count);
  }

  void merge_rows() {
    const MatrixXd& x = sample.points();
    VectorXd weights = VectorXd::Zero(x.rows());
    std::vector<int> firsts(to_size(2 * x.rows()), -1);  // a hash table of each row's first copy
    for (int row = 0; row < x.rows(); ++row) {
      double hash = 0;
      for (const double value : x.row(row))
        hash = hashed_uniform(std::bit_cast<std::int64_t>(value + 0.0) ^
                              std::bit_cast<std::int64_t>(hash));
      auto slot = static_cast<std::size_t>(hash * static_cast<double>(firsts.size()));
      while (firsts[slot] >= 0 && x.row(firsts[slot]) != x.row(row))
        slot = (slot + 1) % firsts.size();
      if (firsts[slot] < 0) firsts[slot] = row;
      weights[firsts[slot]] += sample.weight(row);
    }
    const Sample merged = thin({x, weights}, x.rows());
    if (merged.size() == sample.size()) return;
    repetition = sample.effective_size() / merged.effective_size();
    sample = merged;
  }
};

}  // namespace sdkde::detail
