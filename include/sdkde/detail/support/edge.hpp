#pragma once

#include <Eigen/LU>
#include <optional>
#include <utility>
#include <vector>

#include "../../sample.hpp"
#include "../base/value_sort.hpp"

namespace sdkde::detail {

/// What the density does at a bound, by local likelihood on the rows' distances t from it.
class Edge {
 public:
  explicit Edge(const Sample& distances) {
    const SortedValues sorted(distances.points().col(0), distances.weights());
    for (Index i = 0; i < distances.size(); ++i)
      rows_.emplace_back(sorted.values[i], sorted.weights[i]);
  }

  /// Whether the density stays above 0 there, so that a is near 0 or less in p ∝ tᵃ exp(b t). A
  /// peak further in can hide a low floor, so narrower windows are heard too, where they are clear.
  bool is_hard() const {
    if (rows_.size() < least_rows) return false;
    const auto wanted = static_cast<std::size_t>(2.5 * std::pow(rows_.size(), 0.7));
    const std::size_t widest = std::clamp(wanted, least_rows / 2, rows_.size() / 2);
    if (rows_[widest / 20].first == 0) return true;
    for (std::size_t size = widest; size == widest || size >= 60; size /= 2) {
      const auto power =
          fit(size, [](double u) { return Eigen::Vector2d(std::log(std::max(u, 1e-3)), u); });
      if (!power) return rows_[size / 2].first < rows_[size - 1].first / 2;
      if (power->value <
          (size == widest ? std::clamp(1.8 * power->error, 0.3, 1.0) : 0.5 - power->error))
        return true;
    }
    return false;
  }

  /// The steepest bend that the nearest rows can bear: where they are rounded, one that changes by
  /// a hundredth from step to step, so that the steps stay even.
  double steepest() const {
    const std::size_t size =
        std::max<std::size_t>(rows_.size() / 10, std::min(least_rows, rows_.size()));
    double steps = 0;
    std::size_t last = 0;
    for (; last + 1 < rows_.size() && (last + 1 < size || steps == 0); ++last)
      steps += rows_[last + 1].first > rows_[last].first ? 1 : 0;
    return steps > 0.9 * static_cast<double>(last) && rows_[0].first > 0
               ? infinity
               : steps / (100 * rows_[last].first);
  }

  /// The slope of log p, where it is clearly not 0. It is that of a parabola, on the widest window
  /// that agrees with all the narrower ones (Lepski's rule).
  std::optional<double> slope() const {
    std::vector<Estimate> agreed;
    for (int halvings = 20; halvings >= 0; --halvings) {
      const std::size_t size = rows_.size() >> halvings;
      if (size < 2 * least_rows && halvings > 0) continue;
      const std::optional<Estimate> found =
          fit(size, [](double u) { return Eigen::Vector2d(u, u * u); });
      if (!found && agreed.empty()) continue;
      if (!found) break;
      const Estimate slope{found->value / rows_[size - 1].first,
                           found->error / rows_[size - 1].first};
      const auto agrees = [&](const Estimate& narrower) {
        return std::abs(slope.value - narrower.value) < 3.5 * narrower.error;
      };
      if (!std::all_of(agreed.begin(), agreed.end(), agrees)) {
        if (agreed.size() > 1) agreed.pop_back();  // the last to agree is already biased
        break;
      }
      agreed.push_back(slope);
    }
    if (agreed.empty() || std::abs(agreed.back().value) < 2.2 * agreed.back().error)
      return std::nullopt;
    return agreed.back().value;
  }

 private:
  static constexpr std::size_t least_rows = 16;

  struct Estimate {
    double value;
    double error;
  };

  /// θ₀ in log p = θ · basis(u), where u spans the nearest rows from 0 to 1. Newton's method
  /// matches the basis' means.
  std::optional<Estimate> fit(std::size_t size, Eigen::Vector2d (*basis)(double)) const {
    const double width = rows_[size - 1].first;
    if (width == 0) return std::nullopt;
    Eigen::Vector2d observed = Eigen::Vector2d::Zero();
    double total = 0;
    double squares = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const auto [t, weight] = rows_[i];
      observed += weight * basis(t / width);
      total += weight;
      squares += weight * weight;
    }
    Eigen::Vector2d theta = Eigen::Vector2d::Zero();
    for (int step = 0; step < 30 && theta.norm() < 200; ++step) {
      constexpr int nodes = 128;
      double mass = 0;
      Eigen::Vector2d mean = Eigen::Vector2d::Zero();
      Eigen::Matrix2d second = Eigen::Matrix2d::Zero();
      for (int i = 0; i < nodes; ++i) {
        const Eigen::Vector2d value = basis((i + 0.5) / nodes);
        const double density = std::exp(theta.dot(value));
        mass += density;
        mean += density * value;
        second += density * value * value.transpose();
      }
      mean /= mass;
      const Eigen::Matrix2d inverse = (second / mass - mean * mean.transpose()).inverse();
      const Eigen::Vector2d move = inverse * (observed / total - mean);
      theta += move;
      if (move.norm() < 1e-6) return Estimate{theta[0], std::sqrt(inverse(0, 0) * squares) / total};
    }
    return std::nullopt;
  }

  std::vector<std::pair<double, double>> rows_;  // distances and weights
};

}  // namespace sdkde::detail
