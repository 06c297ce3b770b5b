// The integral of a 1-D kernel sum, where z is in bandwidths about the sum's origin.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "../../engine.hpp"
#include "../core/sort.hpp"

namespace sdkde::detail {

/// The mass below a point, and the density there, on one scale.
struct Mass {
  double below;
  double density;
};

/// The distribution function of one kernel, by cubic Hermite interpolation in a table of its tail.
class KernelIntegral {
 public:
  explicit KernelIntegral(const RadialKernel& kernel)
      : reach_(kernel.reach_among(1, 0) * (1 - 1e-14)), tail_(intervals + 1, 2) {
    const auto density = [&](double i) {
      return std::exp(kernel.log_at(reach_ * (1 - i / intervals)));
    };
    tail_(0, 0) = 0;
    tail_(0, 1) = density(0);
    for (int i = 1; i <= intervals; ++i) {  // Simpson's rule, from the outside in
      tail_(i, 1) = density(i);
      tail_(i, 0) = tail_(i - 1, 0) + (tail_(i - 1, 1) + 4 * density(i - 0.5) + tail_(i, 1)) / 6;
    }
    scale(tail_, 0.5 / tail_(intervals, 0));
  }

  double reach() const { return reach_; }

  /// For |z| within the reach.
  Mass at(double z) const {
    const double u = intervals * (1 - std::abs(z) / reach_);
    const int i = std::clamp(static_cast<int>(u), 0, intervals - 1);
    const double f = u - i;
    const double rise = tail_(i + 1, 0) - tail_(i, 0);
    const double first = tail_(i, 1);
    const double last = tail_(i + 1, 1);
    const double tail =
        tail_(i, 0) +
        f * (first + f * (3 * rise - 2 * first - last + f * (first + last - 2 * rise)));
    return {z > 0 ? 1 - tail : tail, (first + f * (last - first)) * intervals / reach_};
  }

 private:
  static constexpr int intervals = 4096;

  double reach_;
  MatrixXd tail_;  // the lower tail and its slope, from −reach to 0
};

/// For any kernel: the weight of the sources far below, plus the kernel's own integral for each
/// one nearby.
class WindowedIntegral {
 public:
  WindowedIntegral() = default;

  /// Sources that nearly coincide are merged. That moves the integral by at most the weight times
  /// the width, and by the width's square.
  explicit WindowedIntegral(const Sources& sources) {
    MatrixXd z = copy_of(sources.sample.points());
    sources.whiten(z);
    const SortedValues all(z, sources.sample.weights());
    for (Index next = 0; next < z.size();) {
      const double start = all.values[next];
      double weight = 0;
      double moment = 0;
      for (; next < z.size(); ++next) {
        const double width = all.values[next] - start;
        if (width * std::max(width, weight + all.weights[next]) > sources.tolerance) break;
        weight += all.weights[next];
        moment += all.weights[next] * width;
      }
      if (weight == 0) continue;
      places_.push_back(start + moment / weight);
      masses_.push_back(masses_.back() + weight);
    }
  }

  /// In rising order.
  Values places() const { return places_; }

  Mass at(double z, const KernelIntegral& kernel) const {
    auto i = to_size(std::lower_bound(places_.begin(), places_.end(), z - kernel.reach()) -
                     places_.begin());
    Mass sum{masses_[i], 0};
    for (; i < places_.size() && places_[i] < z + kernel.reach(); ++i) {
      const double weight = masses_[i + 1] - masses_[i];
      const Mass term = kernel.at(z - places_[i]);
      sum.below += weight * term.below;
      sum.density += weight * term.density;
    }
    return sum;
  }

 private:
  std::vector<double> places_;
  std::vector<double> masses_{0};  // below each place, and then in all
};

}  // namespace sdkde::detail
