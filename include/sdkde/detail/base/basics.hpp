// Names that the whole library shares.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <vector>

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || \
    defined(__ASSOCIATIVE_MATH__)
#error "sdkde relies on infinities and exact rounding: compile this file with -fno-fast-math"
#endif

// Marks the functions whose bodies stand in *.impl.hpp; see instantiate.hpp.
#ifdef SDKDE_SEPARATE_COMPILATION
#define SDKDE_COMPILED
#else
#define SDKDE_COMPILED inline
#endif

namespace sdkde::detail {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Eigen::VectorXi;

/// A view of points, one in each row.
using Points = Eigen::Ref<const MatrixXd>;
using Rows = Eigen::Ref<MatrixXd>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double pi = std::numbers::pi;
inline constexpr double log_two_pi = 1.8378770664093454836;

constexpr double square(double x) { return x * x; }
constexpr Index divide_up(Index count, Index step) { return (count + step - 1) / step; }
constexpr Index round_up(Index count, Index step) { return divide_up(count, step) * step; }
constexpr std::size_t to_size(Index count) { return static_cast<std::size_t>(count); }

/// 0, 1, ..., count − 1.
inline VectorXi all_rows(Index count) {
  VectorXi rows(count);
  for (int i = 0; i < count; ++i) rows[i] = i;
  return rows;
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
  const auto width =
      static_cast<double>((i + 1) * count / picks - begin);  // NOLINT(bugprone-integer-division)
  return begin + static_cast<Index>(hashed_uniform(i) * width);
}

/// At most `most` of the rows below `count`, in rising order.
inline VectorXi some_rows(Index count, Index most) {
  VectorXi rows(std::min(count, most));
  for (Index i = 0; i < rows.size(); ++i) {
    rows[i] = static_cast<int>(stratified(i, rows.size(), count));
  }
  return rows;
}

inline VectorXi as_rows(const std::vector<int>& rows) {
  return Eigen::Map<const VectorXi>(rows.data(), std::ssize(rows));
}

inline MatrixXd take_rows(const Points& points, const Eigen::Ref<const VectorXi>& rows) {
  MatrixXd taken(rows.size(), points.cols());
  for (Index j = 0; j < points.cols(); ++j) {
    for (Index i = 0; i < rows.size(); ++i) taken(i, j) = points(rows[i], j);
  }
  return taken;
}

}  // namespace sdkde::detail
