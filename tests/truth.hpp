// Brute-force answers, straight from the definitions.
#pragma once

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <functional>
#include <sdkde/sdkde.hpp>
#include <stdexcept>
#include <string>

#include "support/awkward.hpp"

namespace truth {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using support::awkward;
using support::awkward_weights;
using support::data_kinds;
using support::Random;
using Empirical = sdkde::SDKDE<sdkde::Gaussian, sdkde::EmpiricalScore>;

inline constexpr double pi = std::numbers::pi;

inline VectorXd column(std::initializer_list<double> values) {
  return Eigen::Map<const VectorXd>(values.begin(), std::ssize(values));
}

inline auto near(double value, double margin) { return Catch::Matchers::WithinAbs(value, margin); }

/// The largest difference; infinite if the shapes differ or a value is not finite.
inline double gap(const MatrixXd& a, const MatrixXd& b) {
  if (a.rows() != b.rows() || a.cols() != b.cols() || !(a - b).allFinite()) return INFINITY;
  return (a - b).cwiseAbs().maxCoeff();
}

/// Whether the call throws InvalidInput with these words in its message.
inline bool refuses(const std::function<void()>& call, const std::string& words) {
  try {
    call();
  } catch (const sdkde::InvalidInput& error) {
    UNSCOPED_INFO(error.what());
    return std::string(error.what()).find(words) != std::string::npos;
  }
  return false;
}

/// The error that the call throws. The test stops if there is none.
inline sdkde::InvalidInput refusal(const std::function<void()>& call) {
  try {
    call();
  } catch (const sdkde::InvalidInput& error) {
    return error;
  }
  throw std::logic_error("the input was not refused");
}

inline bool noted(const sdkde::Diagnostics& notes, sdkde::Diagnostic::Kind kind) {
  return std::any_of(notes.begin(), notes.end(),
                     [&](const auto& note) { return note.kind == kind; });
}

/// Whether there is such a note about this column.
inline bool noted(const sdkde::Diagnostics& notes, sdkde::Diagnostic::Kind kind, Index column) {
  return std::any_of(notes.begin(), notes.end(),
                     [&](const auto& note) { return note.kind == kind && note.column == column; });
}

inline double normal_cdf(double z) { return std::erfc(-z / std::sqrt(2)) / 2; }

/// The standard normal's log-density at each row.
inline VectorXd normal_log_pdf(const MatrixXd& z) {
  return -(z.rowwise().squaredNorm().array() + static_cast<double>(z.cols()) * std::log(2 * pi)) /
         2;
}

inline VectorXd uniforms(Index n, Random& random) {
  return VectorXd::NullaryExpr(n, [&] { return random.uniform(); });
}

/// The local maxima of a sequence that stand above a share of the highest.
inline int count_peaks(const VectorXd& values, double least_share = 0) {
  const double least = least_share * values.maxCoeff();
  int count = 0;
  for (Index i = 1; i + 1 < values.size(); ++i)
    count += values[i] > std::max(least, values[i - 1]) && values[i] >= values[i + 1] ? 1 : 0;
  return count;
}

struct Sum {
  double log_sum;
  VectorXd mean_offset;  ///< of the sources from the query, in bandwidths
};

/// Σ wᵢ exp(log_k(|L⁻¹ (xᵢ − q)|)) in long double, leaving out one row if asked.
inline Sum brute_force(const sdkde::Sample& sample, const MatrixXd& factor, const VectorXd& query,
                       Index left_out = -1, const std::function<double(double)>& log_k = nullptr) {
  const Index d = sample.dimension();
  MatrixXd offsets(d, sample.size());
  VectorXd logs(sample.size());
  for (Index i = 0; i < sample.size(); ++i) {
    double r2 = 0;
    for (Index j = 0; j < d; ++j) {
      double rest = sample.points()(i, j) - query[j];
      for (Index k = 0; k < j; ++k) rest -= factor(j, k) * offsets(k, i);
      offsets(j, i) = rest / factor(j, j);
      r2 += offsets(j, i) * offsets(j, i);
    }
    logs[i] =
        std::log(i == left_out ? 0 : sample.weight(i)) + (log_k ? log_k(std::sqrt(r2)) : -r2 / 2);
  }
  const double top = logs.maxCoeff();
  if (std::isinf(top)) return {top, VectorXd::Zero(d)};
  long double sum = 0;
  VectorXd moment = VectorXd::Zero(d);
  for (Index i = 0; i < sample.size(); ++i) {
    const double term = std::exp(logs[i] - top);
    sum += term;
    for (Index j = 0; j < d; ++j) moment[j] += term * offsets(j, i);
  }
  return {top + static_cast<double>(std::log(sum)), moment / static_cast<double>(sum)};
}

inline double log_gaussian_peak(const MatrixXd& factor) {
  return -factor.diagonal().array().log().sum() -
         static_cast<double>(factor.rows()) * std::log(2 * pi) / 2;
}

inline sdkde::Bandwidth random_bandwidth(double h, Index d, Random& random) {
  MatrixXd factor = 0.5 * h * random.normals(d, d) / std::sqrt(d);
  for (Index j = 0; j < d; ++j) factor(j, j) = h * (0.7 + 0.6 * random.uniform());
  return sdkde::Bandwidth::from_factor(factor);
}

}  // namespace truth
