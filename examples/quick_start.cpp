#include <cmath>
#include <cstdio>
#include <random>
#include <sdkde/sdkde.hpp>
#include <vector>

int main() {
  std::mt19937_64 engine(1);
  std::lognormal_distribution<> skewed;  // a sharp peak and a long tail
  std::vector<double> sample(1000);      // or an n × d Eigen matrix
  for (double& x : sample) x = skewed(engine);

  const sdkde::SDKDE<> ours(sample);
  const sdkde::KDE<> plain(sample, sdkde::Silverman{});

  std::puts("    x     truth     SDKDE  Silverman");
  for (const double x : {0.05, 0.4, 3.0, 10.0, 20.0}) {
    const double truth = 0.39894 / x * std::exp(-std::log(x) * std::log(x) / 2);
    std::printf("%5g %9.3g %9.3g %10.3g\n", x, truth, ours.pdf_at(x), plain.pdf_at(x));
  }
}
