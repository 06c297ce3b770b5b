#pragma once

#include <optional>

#include "../../core/sort.hpp"

namespace sdkde::detail {

/// Σ wᵢ exp(−|x − xᵢ| / length) over sorted sources. All those on one side of x act as one source,
/// at the nearest of them.
class ExponentialLine {
 public:
  ExponentialLine(SortedValues sources, double length, const Job& job)
      : length_(length),
        from_below_(new_vector(sources.values.size())),
        from_above_(new_vector(sources.values.size())) {
    const Index n = sources.values.size();
    VectorXd& decays = from_above_;  // from each source to the next
    job.for_each_run(n - 1, 1 << 14, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i)
        decays[i] = std::exp((sources.values[i] - sources.values[i + 1]) / length);
    });
    decays[n - 1] = 0;
    double carried = 0;
    for (Index i = 0; i < n; ++i)
      carried = (from_below_[i] = carried + sources.weight(i)) * decays[i];
    for (Index i = n - 1; i >= 0; --i)
      carried = from_above_[i] = carried * decays[i] + sources.weight(i);
    places_ = std::move(sources.values);
  }

  /// None where weightless sources have let a running sum underflow.
  std::optional<double> log_sum(double x, double tolerance) const {
    const Index n = places_.size();
    const Index next = std::lower_bound(places_.data(), places_.data() + n, x) - places_.data();
    const double down = next > 0 ? (x - places_[next - 1]) / length_ : infinity;
    const double up = next < n ? (places_[next] - x) / length_ : infinity;
    const double nearest = std::min(down, up);
    const double sum = (next > 0 ? from_below_[next - 1] * std::exp(nearest - down) : 0) +
                       (next < n ? from_above_[next] * std::exp(nearest - up) : 0);
    return sum >= 1e-290 / tolerance ? std::optional(std::log(sum) - nearest) : std::nullopt;
  }

 private:
  double length_;
  VectorXd places_;
  VectorXd from_below_;  // the sum at each source, over it and those before it
  VectorXd from_above_;
};

}  // namespace sdkde::detail
