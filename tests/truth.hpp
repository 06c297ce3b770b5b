// Brute-force answers, straight from the definitions.
#pragma once

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <functional>
#include <sdkde/sdkde.hpp>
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

inline bool noted(const sdkde::Diagnostics& notes, sdkde::Diagnostic::Kind kind) {
  return std::any_of(notes.begin(), notes.end(),
                     [&](const auto& note) { return note.kind == kind; });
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
