// A posterior from a Markov chain, reused as the prior for more data. The parameter is the rate of
// a Poisson process, so the exact posterior is known: it is a gamma distribution.
#include <cmath>
#include <cstdio>
#include <sdkde/sdkde.hpp>

#include "../support/random.hpp"

using namespace sdkde;

namespace {

double log_likelihood(double rate, double events, double hours) {
  return rate > 0 ? events * std::log(rate) - hours * rate : -HUGE_VAL;
}

template <class LogDensity>
Eigen::ArrayXd metropolis(support::Random& random, const LogDensity& log_density) {
  Eigen::ArrayXd chain(20000);
  double rate = 3;
  double log_p = log_density(rate);
  for (double& row : chain) {
    const double proposal = rate + random.normal();
    const double proposed = log_density(proposal);
    if (std::log(random.uniform()) < proposed - log_p) {
      rate = proposal;
      log_p = proposed;
    }
    row = rate;
  }
  return chain;
}

}  // namespace

int main() {
  support::Random random(1);
  const Eigen::ArrayXd first =
      metropolis(random, [](double rate) { return log_likelihood(rate, 12, 4); });

  const SDKDE<> prior(Sample(first).with_support({Axis::at_least(0)}));
  const Eigen::ArrayXd second = metropolis(
      random, [&](double rate) { return prior.log_pdf_at(rate) + log_likelihood(rate, 25, 6); });

  for (const Diagnostic& note : prior.diagnostics()) {
    if (note.kind == Diagnostic::Kind::autocorrelated) std::puts(note.message.c_str());
  }
  const double mean = second.mean();
  const double deviation = std::sqrt((second - mean).square().mean());
  const double exact_mean = (1 + 12 + 25) / (4.0 + 6);
  const double exact_deviation = std::sqrt(exact_mean / (4 + 6));
  std::printf("rate %.3f ± %.3f  (exactly %.3f ± %.3f)\n", mean, deviation, exact_mean,
              exact_deviation);
  return std::abs(mean - exact_mean) < 0.05 && std::abs(deviation - exact_deviation) < 0.03 ? 0 : 1;
}
