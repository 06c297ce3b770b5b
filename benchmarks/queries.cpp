// What a distribution's queries, and a support, cost beside the default fit.
#include <fmt/core.h>

#include <random>
#include <sdkde/sdkde.hpp>

#include "stopwatch.hpp"
#include "support/clusters.hpp"

namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Kde = sdkde::SDKDE<>;

constexpr Index samples = 1'000'000;
constexpr Index points = 100'000;

/// It is the first query on its estimate, so it pays for what it builds.
void time_query(const sdkde::Sample& x, const std::string& name,
                const std::function<void(const Kde&)>& query) {
  double fit = INFINITY;
  double job = INFINITY;
  for (const Stopwatch total; total.seconds() < 0.6;) {
    const Stopwatch fitting;
    const Kde kde(x);
    fit = std::min(fit, fitting.seconds());
    const Stopwatch asking;
    query(kde);
    job = std::min(job, asking.seconds());
  }
  fmt::print("| {} | {} | {:.1f} | {:.1f} | {:.2f} |\n", x.dimension(), name, 1e3 * fit, 1e3 * job,
             job / fit);
}

void time_queries(Index d) {
  const MatrixXd x = support::overlapping_clusters(samples, d);
  const MatrixXd queries = support::overlapping_clusters(points, d, 1);
  const auto show = [&](const char* name, const std::function<void(const Kde&)>& query) {
    time_query(x, name, query);
  };
  std::mt19937_64 engine(1);
  show("10⁶ draws", [&](const Kde& kde) { kde.draw(samples, engine); });
  show("`score` at 10⁵ points", [&](const Kde& kde) { kde.score(queries); });
  show("`level`", [](const Kde& kde) { kde.level(0.95); });
  if (d > 1) return;
  const Eigen::VectorXd probabilities = Eigen::VectorXd::LinSpaced(points, 1e-6, 1 - 1e-6);
  show("`cdf` at 10⁵ points", [&](const Kde& kde) { kde.cdf(queries); });
  show("`quantile` at 10⁵ points", [&](const Kde& kde) { kde.quantile(probabilities); });
}

void time_support(Index d, const char* name, const MatrixXd& x, const sdkde::Axis& axis) {
  const std::vector<sdkde::Axis> axes(static_cast<std::size_t>(d), axis);
  const double free = best_seconds([&] { const Kde kde(x); }, 0.3);
  const double bounded =
      best_seconds([&] { const Kde kde(sdkde::Sample(x).with_support(axes)); }, 0.3);
  fmt::print("| {} | fit with support: {} | {:.1f} | {:.1f} | {:.2f} |\n", d, name, 1e3 * free,
             1e3 * bounded, bounded / free);
}

}  // namespace

int main() {
  fmt::print("| d | Job | Default fit, ms | Job, ms | Ratio |\n|---|---|---|---|---|\n");
  support::Random random(1);
  for (const Index d : {1, 2}) {
    time_queries(d);
    const MatrixXd u = MatrixXd::NullaryExpr(samples, d, [&] { return random.uniform(); });
    time_support(d, "uniform", u, sdkde::Axis::bounded(0, 1));
    time_support(d, "exponential", -u.array().log(), sdkde::Axis::at_least(0));
    time_support(d, "periodic", support::overlapping_clusters(samples, d),
                 sdkde::Axis::periodic(-3, 3));
  }
  const auto level = [](const Kde& kde) { kde.level(0.95); };
  time_query(support::overlapping_clusters(30'000, 10), "`level`, 30,000 rows", level);
  const sdkde::Sample cube(MatrixXd::NullaryExpr(30'000, 6, [&] { return random.uniform(); }));
  time_query(cube.with_support({6, sdkde::Axis::bounded(0, 1)}), "`level`, 30,000 rows in a cube",
             level);
  time_query(support::clusters_near_subspace(100'000, 384), "outlier scores, 100,000 rows",
             [](const Kde& kde) { kde.leave_one_out_log_pdf(); });
}
