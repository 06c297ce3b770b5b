// A synthetic table, drawn from an estimate of one with categories, counts and exact zeros.
#include <array>
#include <cmath>
#include <cstdio>
#include <sdkde/sdkde.hpp>

#include "../support/random.hpp"

using namespace sdkde;

namespace {

/// Each row is a customer's plan (0 or 1), visits, age and spending, which is often exactly 0.
Eigen::MatrixXd customers(Index count) {
  support::Random random(1);
  Eigen::MatrixXd rows(count, 4);
  for (auto row : rows.rowwise()) {
    const double plan = random.uniform() < 0.3 ? 1 : 0;
    double visits = 0;
    for (int month = 0; month < 12; ++month) visits += random.uniform() < 0.1 + 0.15 * plan ? 1 : 0;
    const double age = 35 + 15 * plan + 6 * random.normal();
    row << plan, visits, age, visits > 0 ? std::exp(3 + 0.4 * random.normal()) : 0;
  }
  return rows;
}

constexpr std::array names{"share on plan 1", "mean visits", "mean age on plan 1",
                           "share that spends 0", "mean spending"};

/// The figures that `names` lists.
Eigen::ArrayXd summary(const Eigen::MatrixXd& rows) {
  Eigen::ArrayXd figures(names.size());
  figures << rows.col(0).mean(), rows.col(1).mean(),
      rows.col(2).dot(rows.col(0)) / rows.col(0).sum(),
      (rows.col(3).array() == 0).cast<double>().mean(), rows.col(3).mean();
  return figures;
}

}  // namespace

int main() {
  const Eigen::MatrixXd rows = customers(500);

  const SDKDE<> table(Sample(rows).with_support({
      Axis::categorical(2),                  // the plan
      Axis::integer(0),                      // visits
      Axis::real(),                          // age
      Axis::at_least(0).with_point_mass(0),  // spending
  }));
  const Eigen::MatrixXd synthetic = table.draw(100000, 1);

  const Eigen::ArrayXd given = summary(rows);
  const Eigen::ArrayXd drawn = summary(synthetic);
  std::printf("%27s %9s\n", "rows", "synthetic");
  for (Index k = 0; const char* name : names) {
    std::printf("%-20s %6.3g %9.3g\n", name, given[k], drawn[k]);
    ++k;
  }

  const double spends_nothing = table.marginal(3).pdf_at(0);
  const Density<> plan = table.conditional({1, 2, 3}, {4, 48, 25});
  const double has_plan_1 = plan.pdf_at(1);
  std::printf("P(spends 0) = %.3f\nP(plan 1 | 4 visits, age 48, spends 25) = %.3f\n",
              spends_nothing, has_plan_1);

  const bool is_alike = (drawn / given - 1).abs().maxCoeff() < 0.03;
  return is_alike && std::abs(spends_nothing - given[3]) < 0.01 && has_plan_1 > 0.9 ? 0 : 1;
}
