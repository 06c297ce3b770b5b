// An estimate's density by brute force, from nothing but its parts() and transform().
#pragma once

#include <vector>

#include "truth.hpp"

namespace truth {

inline double log_add(double a, double b) {
  if (a < b) std::swap(a, b);
  return std::isinf(b) ? a : a + std::log1p(std::exp(b - a));
}

/// y, and its mirror images or periodic copies to well beyond a kernel of this width.
inline std::vector<double> images_of(double y, const sdkde::Axis& axis, double width) {
  if (axis.is_real()) return {y};
  const double end = std::isinf(axis.lower()) ? axis.upper() : axis.lower();
  if (std::isinf(axis.length())) return {y, end - (y - end)};
  const double period = axis.is_periodic() ? axis.length() : 2 * axis.length();
  const int turns = 1 + static_cast<int>(std::lround(9 * width / period));
  std::vector<double> images;
  for (int turn = -turns; turn <= turns; ++turn) {
    images.push_back(y + turn * period);
    if (!axis.is_periodic()) images.push_back(end - (y - end) + turn * period);
  }
  return images;
}

struct Exact {
  double log_pdf;
  double depth;  ///< how far the density lies below the sum of all the kernels' peaks
};

/// At the point x. A row's kernels may be left out, and the rest are then scaled to sum to 1.
template <sdkde::Kernel K, std::floating_point T>
Exact from_parts(const sdkde::Density<K, T>& kde, const VectorXd& x, Index left_out = -2) {
  const Index d = kde.dimension();
  const sdkde::RadialKernel kernel = sdkde::RadialKernel::of<K>(d);
  double log_slope = 0;
  for (Index j = 0; j < d; ++j) {
    if (!kde.support(j).contains(x[j])) return {-HUGE_VAL, HUGE_VAL};
    log_slope += std::log(kde.transform(j).at(x[j]).slope);
  }
  double total = -HUGE_VAL;
  double peak = -HUGE_VAL;
  double mass = 0;
  for (const sdkde::Part& part : kde.parts()) {
    const MatrixXd factor = part.bandwidth.factor();
    double log_peak = std::log(part.share) + kernel.log_peak();
    std::vector<std::vector<double>> images;
    std::size_t count = 1;
    // Under a correlated H, a distance on one axis moves the nearest image along another.
    const VectorXd widths = part.bandwidth.widths();
    double distance = 0;
    for (Index j = 0; j < d && !part.bandwidth.is_diagonal(); ++j) {
      const double y = kde.transform(j)(x[j]);
      distance = std::max({distance, (part.centres.lower()[j] - y) / widths[j],
                           (y - part.centres.upper()[j]) / widths[j]});
    }
    const double reach = 1 + std::min(distance, 500.0) / 9;
    for (Index j = 0; j < d; ++j) {
      const sdkde::Transform& transform = kde.transform(j);
      images.push_back(images_of(transform(x[j]), transform.range(), reach * widths[j]));
      count *= images.back().size();
      log_peak -= std::log(factor(j, j));
    }
    Index own = -1;
    for (Index i = 0; i < part.centres.size(); ++i) {
      if (part.row_of(i) == left_out) own = i;
      if (own != i) mass += part.share * part.centres.weight(i);
    }
    peak = log_add(peak, log_peak);
    VectorXd y(d);
    for (std::size_t choice = 0; choice < count; ++choice) {
      std::size_t rest = choice;
      for (Index j = 0; const std::vector<double>& places : images) {
        y[j++] = places[rest % places.size()];
        rest /= places.size();
      }
      const Sum sum =
          brute_force(part.centres, factor, y, own, [&](double r) { return kernel.log_at(r); });
      total = log_add(total, log_peak + sum.log_sum);
    }
  }
  return {total + log_slope - std::log(mass), std::max(0.0, peak - total)};
}

/// The worst error of these values of log_pdf at the points, in units of 1 + depth.
template <sdkde::Kernel K, std::floating_point T>
double error_of(const sdkde::Density<K, T>& kde, const MatrixXd& points, const VectorXd& logs) {
  double worst = 0;
  for (Index i = 0; i < points.rows(); ++i) {
    const Exact right = from_parts(kde, points.row(i));
    if (logs[i] == right.log_pdf) continue;
    const double error = std::abs(logs[i] - right.log_pdf) / (1 + right.depth);
    worst = std::max(worst, std::isnan(error) ? HUGE_VAL : error);
  }
  return worst;
}

}  // namespace truth
