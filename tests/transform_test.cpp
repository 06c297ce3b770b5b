// The maps from an axis of the data to the coordinate that kernels are summed in.
#include "truth.hpp"

namespace transform_test {

using namespace truth;
using namespace sdkde;

using Step = Transform::Step::Kind;

Transform with_step(const Axis& domain, Step kind, const std::array<double, 4>& parameters) {
  Transform transform(domain);
  transform.append(kind, parameters);
  return transform;
}

TEST_CASE("each transform has its closed form") {
  CHECK(Transform()(3) == 3);
  CHECK_THAT(Transform(Axis::log(1))(4), near(std::log(3), 1e-15));
  CHECK_THAT(Transform(Axis::logit(1, 5))(4), near(std::log(3), 1e-15));
  CHECK_THAT(with_step(Axis::real(), Step::asinh, {1, 2, -9, 9})(-6),
             near(std::asinh(-3.5), 1e-15));
  CHECK_THAT(with_step(Axis::at_least(1), Step::level_lower, {0.5})(3), near(4, 1e-15));
  CHECK_THAT(with_step(Axis::at_least(0), Step::unbound, {2, 1e-3, 1, 0})(3),
             near(3 + 2 * std::log(1 - std::exp(-1.5)), 1e-14));
}

TEST_CASE("each transform rises, knows its derivatives and has an inverse") {
  const Axis unit = Axis::bounded(0, 1);
  std::vector<Transform> all{Transform(Axis::log()),
                             Transform(Axis::logit()),
                             Transform(Axis::logit(-INFINITY, 1)),
                             with_step(Axis::real(), Step::asinh, {0.4, 0.05, -3, 5}),
                             with_step(unit, Step::level_lower, {3}),
                             with_step(unit, Step::level_lower, {-3}),
                             with_step(unit, Step::level_upper, {2}),
                             with_step(Axis::at_most(1), Step::level_upper, {-2}),
                             with_step(Axis::at_least(0), Step::unbound, {0.2, 1e-3, 1, 0}),
                             with_step(unit, Step::unbound, {0.02, 1e-3, 1, 1})};
  all.push_back(all[3]);
  all.back().append(Step::asinh, {1, 0.5, -20, 20});
  for (const Transform& transform : all) {
    for (const double x : {0.01, 0.2, 0.45, 0.8, 0.99}) {
      const Transform::Value here = transform.at(x);
      const Transform::Value below = transform.at(x - 1e-6);
      const Transform::Value above = transform.at(x + 1e-6);
      CAPTURE(&transform - all.data(), x);
      CHECK(here.slope > 0);
      CHECK_THAT((above.y - below.y) / 2e-6 / here.slope, near(1, 1e-7));
      CHECK_THAT(std::log(above.slope / below.slope) / 2e-6, near(here.curvature, 1e-5));
      CHECK_THAT(transform.inverse(here.y), near(x, 1e-12));
    }
    for (const double y : {-700.0, 700.0}) CHECK(transform.domain().contains(transform.inverse(y)));
  }
}

TEST_CASE("a log axis gives the estimate of the logarithms, under any selector") {
  const VectorXd z = Random(1).normals(300, 1);
  const VectorXd x = 2 + z.array().exp();
  const Sample sample = Sample(x).with_support({Axis::log(2)});
  CHECK(gap(Empirical(sample, Silverman{}).log_pdf(x), Empirical(z, Silverman{}).log_pdf(z) - z) <
        1e-5);
  CHECK(gap(KDE<>(sample, FixedBandwidth{0.3}).cdf(x), KDE<>(z, FixedBandwidth{0.3}).cdf(z)) <
        2e-6);
  CHECK(SDKDE<>(sample).pdf(column({1, 2})) == column({0, 0}));
}

}  // namespace transform_test
