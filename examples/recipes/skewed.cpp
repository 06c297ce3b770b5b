// Skewed positive data: simulated insurance claims, whose true distribution is lognormal.
#include <cmath>
#include <cstdio>
#include <sdkde/sdkde.hpp>

#include "../support/random.hpp"

using namespace sdkde;

int main() {
  const Eigen::VectorXd claims = 1000 * support::Random(1).normals(2000, 1).array().exp();

  const SDKDE<> kde(Sample(claims).with_support({Axis::log()}));
  const double below_zero = kde.cdf(0);
  const double median = kde.quantile(0.5);
  const double large = kde.quantile(0.99);

  const double true_large = 1000 * std::exp(2.3263);
  std::printf("mass below 0     %5g  (Silverman's KDE has %.3f)\n", below_zero,
              KDE<>(claims, Silverman{}).cdf(0));
  std::printf("median           %5.0f  (truly 1000)\n", median);
  std::printf("99th percentile  %5.0f  (truly %.0f)\n", large, true_large);
  const bool is_close = std::abs(median - 1000) < 60 && std::abs(large / true_large - 1) < 0.15;
  return below_zero == 0 && is_close ? 0 : 1;
}
