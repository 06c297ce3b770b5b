// Questions for a density: first on a table with discrete columns, and then on continuous ones.
#include <cmath>
#include <iostream>
#include <limits>
#include <random>
#include <sdkde/sdkde.hpp>
#include <vector>

namespace {

using sdkde::Axis;
using sdkde::Density;
using sdkde::Sample;
using sdkde::SDKDE;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Each row is a customer's plan (0 or 1), visits, age and spending, which is often exactly 0.
Eigen::MatrixXd customers(Eigen::Index count, std::mt19937_64& engine) {
  std::normal_distribution<> normal;
  Eigen::MatrixXd rows(count, 4);
  for (auto row : rows.rowwise()) {
    const double plan = std::bernoulli_distribution(0.3)(engine) ? 1 : 0;
    const double visits = std::poisson_distribution<>(1 + 2 * plan)(engine);
    const double age = 35 + 15 * plan + 6 * normal(engine);
    row << plan, visits, age, visits > 0 ? std::exp(3 + 0.4 * normal(engine)) : 0;
  }
  return rows;
}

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

void ask_of_a_table(const Eigen::MatrixXd& rows) {
  const SDKDE<> table(Sample(rows).with_support({
      Axis::categorical(2),                  // the plan
      Axis::integer(0),                      // visits
      Axis::real(),                          // age
      Axis::at_least(0).with_point_mass(0),  // spending
  }));

  const Eigen::MatrixXd synthetic = table.draw(1000, 1);
  const double spends_nothing = table.marginal(3).pdf_at(0);
  const Density<> plan = table.conditional({1, 2, 3}, {4, 48, 25});
  const double has_plan_1 = plan.pdf_at(1);

  std::cout << "Means of the rows:  " << rows.colwise().mean()
            << "\nMeans of the draws: " << synthetic.colwise().mean()
            << "\nP(spends nothing) = " << spends_nothing
            << "\nP(plan 1 | 4 visits, age 48, spends 25) = " << has_plan_1 << "\n\n";
}

void ask_of_points(const Eigen::MatrixXd& points, const Eigen::MatrixXd& next_batch) {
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
  ask_of_a_table(customers(500, engine));
  const Eigen::MatrixXd points = clouds(400, engine);
  ask_of_points(points, clouds(400, engine));
}
