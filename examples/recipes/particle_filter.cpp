// A particle filter that resamples from a smooth estimate. It tracks a random walk through noisy
// readings, so the exact answer is known: it is the Kalman filter's.
#include <cmath>
#include <cstdio>
#include <optional>
#include <random>
#include <sdkde/sdkde.hpp>

#include "../support/random.hpp"

using namespace sdkde;

int main() {
  constexpr Index count = 1000;
  constexpr int steps = 50;
  constexpr double drift = 0.3;  // the deviation of a step; that of a reading is 1

  support::Random random(1);
  std::mt19937_64 engine(1);
  double position = random.normal();
  Eigen::VectorXd particles = random.normals(count, 1);
  std::optional<SDKDE<>> belief;

  double exact_mean = 0;
  double exact_variance = 1;
  double mean_gap = 0;
  double variance_ratio = 0;
  for (int step = 0; step < steps; ++step) {
    position += drift * random.normal();
    const double reading = position + random.normal();

    particles += drift * random.normals(count, 1);
    const Eigen::VectorXd log_weights = -(particles.array() - reading).square() / 2;
    const Sample weighted = Sample::from_log_weights(particles, log_weights);
    belief = belief ? belief->refit(weighted) : SDKDE<>(weighted);
    particles = belief->draw(count, engine);

    exact_variance = 1 / (1 / (exact_variance + drift * drift) + 1);
    exact_mean += exact_variance * (reading - exact_mean);
    mean_gap += std::abs(belief->mean()[0] - exact_mean) / std::sqrt(exact_variance) / steps;
    variance_ratio += belief->covariance()(0, 0) / exact_variance / steps;
  }

  std::printf("gap from the exact mean  %.3f deviations\n", mean_gap);
  std::printf("variance over the exact  %.3f\n", variance_ratio);
  return mean_gap < 0.1 && std::abs(variance_ratio - 1) < 0.1 ? 0 : 1;
}
