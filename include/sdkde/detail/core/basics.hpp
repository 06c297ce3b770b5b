// Names that the whole library shares.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "platform.hpp"

namespace sdkde::detail {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Eigen::VectorXi;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double pi = std::numbers::pi;
inline constexpr double log_two_pi = 1.8378770664093454836;

constexpr double square(double x) { return x * x; }
constexpr double real(Index count) { return static_cast<double>(count); }
constexpr std::size_t to_size(Index count) { return static_cast<std::size_t>(count); }
constexpr Index divide_up(Index count, Index step) { return (count + step - 1) / step; }
constexpr Index round_up(Index count, Index step) { return divide_up(count, step) * step; }

constexpr double power(double x, int exponent) {
  double product = 1;
  for (int i = 0; i < exponent; ++i) product *= x;
  return product;
}

/// log(eᵃ + eᵇ).
inline double log_add(double a, double b) {
  const double top = std::max(a, b);
  const double gap = std::min(a, b) - top;
  return gap > -40 ? top + std::log1p(std::exp(gap)) : top;
}

/// The library's only randomness: a number in [0, 1) that depends on the key alone (SplitMix64).
constexpr double hashed_uniform(std::int64_t key) {
  std::uint64_t hash = (static_cast<std::uint64_t>(key) + 1) * 0x9e3779b97f4a7c15;
  hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9;
  hash = (hash ^ (hash >> 27)) * 0x94d049bb133111eb;
  return static_cast<double>(static_cast<std::int64_t>(hash >> 11)) * 0x1p-53;
}

/// The i-th of `picks` positions below `count`, one from each of as many equal strata. The place
/// in the stratum is hashed, so that sorted and periodic rows are both sampled fairly.
constexpr Index stratified(Index i, Index picks, Index count) {
  const Index begin = i * count / picks;
  const Index end = (i + 1) * count / picks;
  return begin + static_cast<Index>(hashed_uniform(i) * real(end - begin));
}

}  // namespace sdkde::detail
