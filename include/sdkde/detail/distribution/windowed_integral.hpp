// The integral of a 1-D kernel sum, where z is in bandwidths about the sum's origin.
#pragma once

#include <vector>

#include "../base/value_sort.hpp"
#include "../sum/kernel_sum.hpp"

namespace sdkde::detail {

/// The mass below a point, and the density there, on one scale.
struct Mass {
  double below;
  double density;
};

/// Sources in rising order, each of which may stand for a few that nearly coincide.
struct SortedSources {
  std::vector<double> places;
  std::vector<double> masses{0};  ///< below each, and then in all

  /// Merging moves the integral by at most the weight times the width, and by the width's square.
  explicit SortedSources(const Sources& sources) {
    const MatrixXd z = sources.whitened(sources.sample.points(), all_rows(sources.size()));
    const SortedValues all(z.col(0), sources.sample.weights());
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
      places.push_back(start + moment / weight);
      masses.push_back(masses.back() + weight);
    }
  }
};

/// For any kernel: the weight of the sources far below, plus the kernel's own integral for each
/// one nearby.
class WindowedIntegral {
 public:
  explicit WindowedIntegral(const Sources& sources) : sorted_(sources), tail_(intervals + 1, 2) {
    const RadialKernel& kernel = sources.kernel;
    reach_ = kernel.reach_among(1, 0) * (1 - 1e-14);
    const auto density = [&](double i) {
      return std::exp(kernel.log_peak() + kernel.log_at(reach_ * (1 - i / intervals))) * reach_ /
             intervals;
    };
    tail_.row(0) << 0, density(0);
    for (int i = 1; i <= intervals; ++i) {  // Simpson's rule, from the outside in
      tail_(i, 1) = density(i);
      tail_(i, 0) = tail_(i - 1, 0) + (tail_(i - 1, 1) + 4 * density(i - 0.5) + tail_(i, 1)) / 6;
    }
    tail_ /= 2 * tail_(intervals, 0);
  }

  double lower() const { return sorted_.places.front() - reach_; }
  double upper() const { return sorted_.places.back() + reach_; }

  /// Ends between which the integral passes this mass.
  std::pair<double, double> bracket(double mass) const {
    const auto& masses = sorted_.masses;
    const double place = sorted_.places[to_size(
        std::lower_bound(masses.begin() + 1, masses.end() - 1, mass) - masses.begin() - 1)];
    return {place - reach_, place + reach_};
  }

  Mass at(double z) const {
    const auto& places = sorted_.places;
    auto i = to_size(std::lower_bound(places.begin(), places.end(), z - reach_) - places.begin());
    Mass sum{sorted_.masses[i], 0};
    const double scale = intervals / reach_;
    for (; i < places.size() && places[i] < z + reach_; ++i) {
      const double weight = sorted_.masses[i + 1] - sorted_.masses[i];
      const Mass term = tail(intervals - scale * std::abs(z - places[i]));
      sum.below += weight * (z > places[i] ? 1 - term.below : term.below);
      sum.density += weight * scale * term.density;
    }
    return sum;
  }

 private:
  static constexpr int intervals = 4096;

  /// Cubic Hermite interpolation.
  Mass tail(double u) const {
    const int i = std::clamp(static_cast<int>(u), 0, intervals - 1);
    const double f = u - i;
    const double rise = tail_(i + 1, 0) - tail_(i, 0);
    const double first = tail_(i, 1);
    const double last = tail_(i + 1, 1);
    return {tail_(i, 0) +
                f * (first + f * (3 * rise - 2 * first - last + f * (first + last - 2 * rise))),
            first + f * (last - first)};
  }

  SortedSources sorted_;
  double reach_;
  Eigen::ArrayX2d tail_;  // the kernel's lower tail and its slope, from −reach to 0
};

}  // namespace sdkde::detail
