// The mass of a box under Gaussian kernels, by separation of variables (Genz, 1992).
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "../core/normal.hpp"
#include "../model/slices.hpp"

namespace sdkde::detail {

/// With x = centre + L z, the box holds each z_j in an interval that depends on the earlier ones.
/// Each is drawn within its interval, and the product of the intervals' masses has the box's mass
/// as its mean. That is smooth, so a Kronecker sequence averages it far better than it would count
/// draws. The box is in y, on these axes alone. Each unit of the part's weight gets `draws` draws.
SDKDE_ON_DEMAND double mass_in_box(const Part& part, const Axes& axes, Values lower, Values upper,
                                   double draws, const Job& job) {
  constexpr std::array<double, 8> primes{2, 3, 5, 7, 11, 13, 17, 19};
  constexpr Index run = 64;
  const MatrixXd factor = transposed(take_axes(part.bandwidth, axes).factor());
  const Index d = factor.cols();
  VectorXd masses = filled(divide_up(part.centres.size(), run), 0);
  job.for_each_run(part.centres.size(), run, [&](Index first, Index size) {
    VectorXd z(d);
    for (Index i = first; i < first + size; ++i) {
      const double count = std::ceil(draws * part.centres.weight(i));
      for (double draw = 0; draw < count; ++draw) {
        double mass = part.centres.weight(i) / count;
        for (Index j = 0; j < d && mass > 0; ++j) {
          const double mean =
              part.centres.points()(i, axes[to_size(j)]) + dot(column(factor, j).segment(0, j), z);
          const double below = normal_cdf((lower[j] - mean) / factor(j, j));
          const double inside = normal_cdf((upper[j] - mean) / factor(j, j)) - below;
          mass *= inside;
          if (j + 1 == d || inside == 0) break;
          const double shift = hashed_uniform(i * d + j);
          const double turns = j == 0 ? (draw + shift) / count
                               : j <= std::ssize(primes)
                                   ? shift + draw * std::sqrt(primes[to_size(j - 1)])
                                   : hashed_uniform(static_cast<Index>(0x1p52 * shift + draw));
          z[j] = normal_quantile(
              std::clamp(below + inside * (turns - std::floor(turns)), 1e-100, 1 - 1e-16));
        }
        masses[first / run] += mass;
      }
    }
  });
  return sum(masses);
}

/// None unless the kernels are Gaussian, and no mass is folded back along the box's finite axes.
SDKDE_ON_DEMAND std::optional<double> mass_in_box(const Model& model, const Axes& axes,
                                                  Values lower, Values upper, double draws) {
  if (model.strata || !model.kernel.is_gaussian()) return std::nullopt;
  VectorXd from(std::ssize(axes));
  VectorXd to(from.size());
  for (Index k = 0; const Index j : axes) {
    const Transform& transform = model.transforms[to_size(j)];
    if (!transform.range().is_real()) return std::nullopt;
    const auto in_y = [&](double x) {
      return x <= transform.domain().lower()   ? -infinity
             : x >= transform.domain().upper() ? infinity
                                               : transform(x);
    };
    from[k] = in_y(lower[j]);
    to[k++] = in_y(upper[j]);
  }
  const Job job = model.options.job("probability");
  double total = 0;
  for (Index k = 0; const Part& part : model.parts)
    total += part.share * mass_in_box(part, axes, from, to, draws * part.share + 16,
                                      job.step(k++, std::ssize(model.parts)));
  return std::min(total, 1.0);
}

}  // namespace sdkde::detail
