// Every query, on estimates with several parts and transforms, against brute force.
#include <numeric>

#include "from_parts.hpp"
#include "two_parts.hpp"

namespace parts_test {

using namespace truth;
using namespace sdkde;

struct Case {
  std::string name;
  Sample sample;
  Density<> kde;
  bool is_automatic;
};

/// In 2-D the second axis is real, and correlated with the first.
std::vector<Case> cases(Index d) {
  Random random(1);
  MatrixXd z = random.normals(120, d);
  z.topRows(40) = z.topRows(40) / 4 + MatrixXd::Constant(40, d, 2);
  const Eigen::ArrayXd first = z.col(0);
  if (d > 1) z.col(1) += z.col(0) / 2;
  const VectorXd weights = awkward_weights(120, random).cwiseSqrt().cwiseSqrt();
  std::vector<Case> all;
  const auto add = [&](const std::string& name, const VectorXd& values, Axis axis,
                       bool is_automatic) {
    std::vector<Axis> support(static_cast<std::size_t>(d), Axis::real());
    support[0] = axis;
    z.col(0) = values;
    const Sample sample = Sample(z, weights).with_support(support);
    all.push_back({name, sample,
                   is_automatic ? Density<>(SDKDE<>(sample)) : Empirical(sample, TwoParts{}),
                   is_automatic});
    REQUIRE(all.back().kde.parts().size() > 1);
  };
  add("real", first, Axis::real(), false);
  add("log", 1 + (first / 2).exp(), Axis::log(1), false);
  add("logit", 3 / (1 + (-first).exp()), Axis::logit(0, 3), false);
  add("bounded", first.abs(), Axis::at_least(0), false);
  add("periodic", first, Axis::periodic(0, 5), false);
  add("defaults, skewed", (1.5 * random.normals(120, 1)).array().exp(), Axis::real(), true);
  REQUIRE(!all.back().kde.transform(0).steps().empty());
  add("defaults, bounded", first.abs(), Axis::at_least(0), true);
  return all;
}

/// The midpoint rule on one axis, by brute force. Its cells are even in y, or widen as a sinh does.
struct Quadrature {
  VectorXd ends;    ///< of the cells
  VectorXd places;  ///< their middles
  VectorXd masses;

  /// The other coordinates are those of `point`.
  Quadrature(const Density<>& kde, Index axis, VectorXd point, Index cells = 3000)
      : ends(cells + 1), places(cells), masses(cells) {
    const Transform& transform = kde.transform(axis);
    const Axis range = transform.domain().is_periodic() ? transform.domain() : transform.range();
    double lower = HUGE_VAL;
    double upper = -HUGE_VAL;
    double unit = HUGE_VAL;
    for (const Part& part : kde.parts()) {
      const double width = part.bandwidth.widths()[axis];
      lower = std::min(lower, part.centres.lower()[axis] - 7 * width);
      upper = std::max(upper, part.centres.upper()[axis] + 7 * width);
      unit = std::min(unit, 30 * width);
    }
    const double from =
        std::asinh((range.is_periodic() ? range.lower() : std::max(lower, range.lower())) / unit);
    const double to =
        std::asinh((range.is_periodic() ? range.upper() : std::min(upper, range.upper())) / unit);
    const auto y_at = [&](double cell) {
      return unit * std::sinh(std::lerp(from, to, cell / static_cast<double>(cells)));
    };
    for (Index i = 0; i <= cells; ++i) {
      const auto cell = static_cast<double>(i);
      ends[i] = transform.inverse(std::clamp(y_at(cell), range.lower(), range.upper()));
      if (i == cells) break;
      point[axis] = places[i] = transform.inverse(y_at(cell + 0.5));
      masses[i] = std::exp(from_parts(kde, point).log_pdf) * (y_at(cell + 1) - y_at(cell)) /
                  transform.at(places[i]).slope;
      // Far out in y, x rounds to its bound.
      if (!std::isfinite(masses[i]) || places[i] == transform.domain().lower()) masses[i] = 0;
    }
  }

  VectorXd cumulative() const {
    VectorXd sums = masses;
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    return sums;
  }
};

TEST_CASE("the density, its score and its modes are those of the parts") {
  for (const Index d : {1, 2, 3}) {
    for (const Case& trial : cases(d)) {
      const Density<>& kde = trial.kde;
      CAPTURE(d, trial.name);
      MatrixXd points = kde.draw(12, 1);
      for (Index i = 0; i < 6; ++i) points.row(i) *= std::pow(2.5, i);
      VectorXd singly(12);
      for (Index i = 0; i < 12; ++i) singly[i] = kde.log_pdf_at(points.row(i));
      CHECK(error_of(kde, points, kde.log_pdf(points)) <= 1e-6);
      CHECK(error_of(kde, points, singly) <= 1e-6);

      const Grid grid = kde.grid(d == 1 ? 40 : 4);
      VectorXd right(grid.size());
      for (Index i = 0; i < grid.size(); ++i)
        right[i] = std::exp(from_parts(kde, grid.points(i, 1).transpose()).log_pdf);
      const MatrixXd modes = kde.modes();
      const VectorXd heights = kde.log_pdf(modes);
      CHECK(gap(kde.pdf(grid), right) <= 1e-5 * std::max(right.maxCoeff(), std::exp(heights[0])));
      CHECK(std::is_sorted(heights.begin(), heights.end(), std::greater()));
      CHECK(heights[0] >= kde.log_pdf(kde.draw(300, 2)).maxCoeff() - 1e-4);

      for (Index j = 0; j < d; ++j) {
        const VectorXd x = points.row(11 - j);
        const double h = kde.bandwidth().conditional_widths()[j];
        const VectorXd step = 1e-6 * h * VectorXd::Unit(d, j);
        const double slope =
            (from_parts(kde, x + step).log_pdf - from_parts(kde, x - step).log_pdf) / 2e-6;
        CHECK_THAT(kde.score_at(x)[j] * h, near(slope, 1e-4 * (1 + std::abs(slope))));
        const VectorXd top = modes.row(0);
        for (const double side : {-2e4, 2e4})
          CHECK(from_parts(kde, top + side * step).log_pdf <= heights[0] + 1e-5);
      }
    }
  }
}

TEST_CASE("cdf, quantiles, draws, moments and levels are the integrals of the parts") {
  for (const Case& trial : cases(1)) {
    const Density<>& kde = trial.kde;
    CAPTURE(trial.name);
    const Quadrature rule(kde, 0, column({0}), 30000);
    const VectorXd right = rule.cumulative();
    CHECK_THAT(right[29999], near(1, 2e-6));
    CHECK(gap(kde.cdf(rule.ends.tail(30000)), right) < 3e-6);
    const Eigen::ArrayXd draws = kde.draw(100000, 1);
    for (const double mass : {0.02, 0.4, 0.9}) {
      const Index cell = std::lower_bound(right.begin(), right.end(), mass) - right.begin();
      const double x = kde.quantile(mass);
      CHECK((rule.ends[cell - 1] <= x && x <= rule.ends[cell + 2]));
      CHECK_THAT((draws < x).cast<double>().mean(), near(mass, 0.005));
    }
    const VectorXd ends = kde.cdf(kde.grid(2).points());
    CHECK(ends[1] - ends[0] > 0.997);

    const Eigen::ArrayXd values = kde.pdf(rule.places);
    CHECK_THAT((values > kde.level(0.8)).select(rule.masses.array(), 0).sum(), near(0.8, 2e-3));
    if (kde.support(0).is_periodic()) continue;
    const double mean = rule.masses.dot(rule.places);
    const double variance = rule.masses.dot((rule.places.array() - mean).square().matrix());
    CHECK_THAT(kde.mean()[0], near(mean, 2e-3 * std::sqrt(variance)));
    CHECK_THAT(std::sqrt(kde.covariance()(0) / variance), near(1, 5e-3));
  }
}

TEST_CASE("marginals and conditionals are the integrals and slices of the parts") {
  for (const Case& trial : cases(2)) {
    const Density<>& kde = trial.kde;
    const VectorXd x = trial.sample.points().row(50);
    for (const Index kept : {0, 1}) {
      const double marginal = std::log(Quadrature(kde, 1 - kept, x).masses.sum());
      CAPTURE(trial.name, kept);
      CHECK_THAT(kde.marginal(kept).log_pdf_at(x[kept]), near(marginal, 1e-4));
      CHECK_THAT(kde.conditional(kept, x[kept]).log_pdf_at(x[1 - kept]),
                 near(from_parts(kde, x).log_pdf - marginal, 1e-4));
    }
    CHECK_THAT(kde.marginal({1, 0}).log_pdf_at({x[1], x[0]}), near(kde.log_pdf_at(x), 1e-5));
  }
}

TEST_CASE("each row keeps its weight and its centre, and leaves every part when it is left out") {
  for (const Case& trial : cases(2)) {
    const Density<>& kde = trial.kde;
    CAPTURE(trial.name);
    CHECK(gap(kde.weights(), trial.sample.weights()) < 1e-15);
    MatrixXd sums = MatrixXd::Zero(120, 2);
    VectorXd totals = VectorXd::Zero(120);
    double mass = 0;
    for (const Part& part : kde.parts()) {
      const VectorXd weights = part.weights();
      mass += weights.sum();
      for (Index i = 0; i < weights.size(); ++i) {
        if (part.row_of(i) < 0) continue;
        sums.row(part.row_of(i)) += weights[i] * part.centres.points().row(i);
        totals[part.row_of(i)] += weights[i];
      }
    }
    CHECK_THAT(mass, near(1, 1e-12));
    const MatrixXd shifted = kde.shifted_samples();
    const VectorXd others = kde.leave_one_out_log_pdf();
    for (Index i = 0; i < 120; i += 7) {
      for (Index j = 0; j < 2 && totals[i] > 0; ++j) {
        if (!kde.support(j).is_periodic())
          CHECK_THAT(kde.transform(j)(shifted(i, j)), near(sums(i, j) / totals[i], 1e-9));
      }
      if (trial.is_automatic) continue;  // its values come from cross-validation
      const Exact right = from_parts(kde, trial.sample.points().row(i), i);
      CHECK_THAT(others[i], near(right.log_pdf, 1e-6 * (1 + right.depth)));
    }
  }
}

}  // namespace parts_test
