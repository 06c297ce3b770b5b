// The queries of docs/questions.md: regions, a probability, clusters, a band and a refit.
#include <iostream>
#include <limits>
#include <random>
#include <sdkde/sdkde.hpp>
#include <vector>

namespace {

using sdkde::SDKDE;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Two round clouds, of which the first has three quarters of the points.
Eigen::MatrixXd clouds(Eigen::Index count, std::mt19937_64& engine) {
  std::normal_distribution<> normal;
  Eigen::MatrixXd points(count, 2);
  for (auto point : points.rowwise()) {
    const double centre = std::bernoulli_distribution(0.25)(engine) ? 6 : 0;
    for (double& x : point) x = centre + normal(engine);
  }
  return points;
}

void ask(const Eigen::MatrixXd& points, const Eigen::MatrixXd& next_batch) {
  const SDKDE<> kde(points);

  const Eigen::MatrixXd intervals = kde.marginal(0).intervals(0.9);
  const std::vector<Eigen::MatrixXd> outlines = kde.contours(0.9);
  std::cout << "90% of the first axis lies in\n"
            << intervals << "\nThe 90% region has " << outlines.size() << " outlines\n";

  const double upper_right = kde.probability({3, 3}, {infinity, infinity});
  std::cout << "P(both > 3) = " << upper_right << "\nEntropy = " << kde.entropy() << "\n";

  const sdkde::Clusters<> clusters = kde.clusters();
  const Eigen::VectorXi labels = clusters.label(points);
  std::cout << "The clusters' masses are " << clusters.masses().transpose()
            << ", and the first has " << (labels.array() == 0).count() << " points\n";

  const Eigen::MatrixXd band = kde.confidence_band(clusters.modes(), 0.95);
  std::cout << "The density at their modes lies in\n" << band << "\n";

  const SDKDE<> later = kde.refit(next_batch);
  const double change = sdkde::kl_divergence(later, kde);
  std::cout << "The next batch diverges by " << change << " nats\n";
}

}  // namespace

int main() {
  std::mt19937_64 engine(1);
  std::cout.precision(3);
  const Eigen::MatrixXd points = clouds(400, engine);
  ask(points, clouds(400, engine));
}
