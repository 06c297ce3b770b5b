// A fit whose parallel loops run partly in this file and partly in the compiled-once library.
#include <sdkde/sdkde.hpp>

int main() {
  // A lattice that fills the unit square.
  const sdkde::Grid square(std::array{0, 0}, std::array{1, 1}, 300);
  const sdkde::SDKDE kde(square.points(), sdkde::Scott{}, sdkde::EmpiricalScore{});
  const sdkde::Grid middle(std::array{0.45, 0.45}, std::array{0.55, 0.55}, 100);
  const Eigen::VectorXd values = kde.pdf(middle);
  const double right = 299.0 * 299 / (300 * 300);
  return std::abs(values.minCoeff() - right) < 1e-4 && std::abs(values.maxCoeff() - right) < 1e-4
             ? 0
             : 1;
}
