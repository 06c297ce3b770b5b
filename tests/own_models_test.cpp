// Selectors and scores of the caller's own.
#include "truth.hpp"
#include "two_parts.hpp"

namespace own_models_test {

using namespace truth;
using namespace sdkde;

/// A selector that is any function.
template <class Result>
struct Selector {
  std::function<Result(const Sample&, const SelectionContext&)> select;
};

TEST_CASE("each part that a selector asks for is an SD-KDE of its own weighted rows") {
  Random random(1);
  const Sample sample(random.normals(300, 2), awkward_weights(300, random));
  const MatrixXd points = 2 * random.normals(20, 2);
  VectorXd right = VectorXd::Zero(20);
  const std::vector<LocalBandwidth> locals = TwoParts::in_dimension(2);
  const VectorXd total =
      locals[0].membership(sample.points()) + locals[1].membership(sample.points());
  for (const LocalBandwidth& local : locals) {
    const VectorXd weights =
        sample.weights().cwiseProduct(local.membership(sample.points())).cwiseQuotient(total);
    right +=
        weights.sum() *
        Empirical(Sample(sample.points(), weights), FixedBandwidth{local.bandwidth}).pdf(points);
  }
  const Empirical kde(sample, TwoParts{});
  REQUIRE(kde.parts().size() == 2);
  CHECK(kde.parts()[1].bandwidth.matrix() == locals[1].bandwidth.matrix());
  CHECK(gap(kde.pdf(points), right) < 1e-6);
}

TEST_CASE("memberships that make no parts are refused") {
  const auto fit = [](const std::vector<VectorXd>& memberships) {
    std::vector<LocalBandwidth> locals;
    locals.reserve(memberships.size());
    for (const VectorXd& values : memberships)
      locals.push_back({Bandwidth::isotropic(1, 1), [=](const MatrixXd&) { return values; }});
    return KDE<>(column({1, 2}), Selector<decltype(locals)>{[&](auto&&...) { return locals; }});
  };
  CHECK(refuses([&] { fit({}); }, "no parts"));
  CHECK(refuses([&] { fit({column({1})}); }, "1 values for 2"));
  CHECK(refuses([&] { fit({column({1, 0})}); }, "row 1"));
  CHECK(refuses([&] { fit({column({-1, 1}), column({2, 1})}); }, "row 0"));
  CHECK(fit({column({0, 0}), column({5, 1})}).parts().size() == 1);
}

TEST_CASE("a wrapped AutoBandwidth gives the same estimate") {
  const Selector<AutoSelection> wrapped{[](const Sample& sample, const SelectionContext& context) {
    return AutoBandwidth{}.select(sample, context);
  }};
  for (const Index d : {1, 3}) {
    const MatrixXd x = Random(2).normals(500, d).array().exp();
    const Sample sample = Sample(x).with_support({static_cast<std::size_t>(d), Axis::at_least(0)});
    CHECK(SDKDE<>(sample, wrapped).log_pdf(x) == SDKDE<>(sample).log_pdf(x));
    CHECK(KDE<>(sample, wrapped).log_pdf(x) == KDE<>(sample).log_pdf(x));
  }
}

TEST_CASE("a trial on other rows is the estimate of those rows") {
  const MatrixXd x = Random(3).normals(200, 2).cwiseAbs();
  const std::vector<Axis> support{Axis::at_least(0), Axis::real()};
  const Bandwidth h = Bandwidth::isotropic(0.3, 2);
  VectorXd whole;
  VectorXd half;
  const Selector<Bandwidth> selector{[&](const Sample&, const SelectionContext& context) {
    const SelectionContext trial = context.trial_on(x.topRows(100));
    trial.note(Diagnostic::Kind::doubtful, "dropped");
    context.note(Diagnostic::Kind::other, "kept", 1);
    half = trial.estimate(h).pdf(x);
    whole = context.estimate(h).pdf(x);
    return Bandwidth(h);
  }};
  const Empirical kde(Sample(x).with_support(support), selector);
  CHECK(gap(whole, kde.pdf(x)) < 1e-6);
  CHECK(
      gap(half, Empirical(Sample(x.topRows(100)).with_support(support), FixedBandwidth{h}).pdf(x)) <
      1e-4);
  CHECK(kde.diagnostics().size() == 1);
  CHECK(noted(kde.diagnostics(), Diagnostic::Kind::other, 1));
}

/// Its two ways to the score differ, so that a test can see which was taken.
struct WithShortcut {
  struct Model {
    Index n;
    MatrixXd score(const MatrixXd& points, const Bandwidth& /*h*/) const { return -points; }
    MatrixXd at_sample(const Bandwidth& /*h*/) const { return MatrixXd::Constant(n, 1, 8); }
  };
  Model fit(const Sample& sample, const FitContext& /*context*/) const { return {sample.size()}; }
};

struct Displacing {
  MatrixXd displacement(const MatrixXd& points, const Bandwidth& /*h*/) const { return points / 4; }
};

TEST_CASE("a score may answer at the sample by a way of its own, or give its whole move") {
  const VectorXd x = column({1, 2, 4});
  const FixedBandwidth h{0.5};
  CHECK(gap(SDKDE(x, h, WithShortcut{}).shifted_samples(), column({2, 3, 5})) < 1e-15);
  CHECK(gap(fit_score(x, WithShortcut{})(column({7})), column({-7})) == 0);
  CHECK(gap(SDKDE(x, h, Displacing{}).shifted_samples(), 1.25 * x) < 1e-15);
}

/// The standard lognormal's score. It records the least and greatest values that it is shown.
struct Lognormal {
  std::shared_ptr<std::array<double, 2>> seen =
      std::make_shared<std::array<double, 2>>(std::array{HUGE_VAL, 0.0});

  struct Model {
    MatrixXd score(const MatrixXd& x, const Bandwidth& /*h*/) const {
      return -(1 + x.array().log()) / x.array();
    }
  };
  Model fit(const Sample& sample, const FitContext& /*context*/) const {
    *seen = {std::min((*seen)[0], sample.lower()[0]), std::max((*seen)[1], sample.upper()[0])};
    return {};
  }
};

TEST_CASE("a learned score sees the data's own units behind any transform") {
  const VectorXd z = Random(4).normals(2000, 1);
  const VectorXd x = z.array().exp();
  for (const Axis axis : {Axis::real(), Axis::at_least(0), Axis::log()}) {
    const Lognormal score;
    const SDKDE kde(Sample(x).with_support({axis}), score);
    REQUIRE(!kde.transform(0).steps().empty());
    CHECK_THAT((*score.seen)[0] / x.minCoeff(), near(1, 1e-9));
    CHECK_THAT((*score.seen)[1] / x.maxCoeff(), near(1, 1e-9));
  }
  // In log x the score is −z, so the shift is −h² z / 2.
  const SDKDE kde(Sample(x).with_support({Axis::log()}), FixedBandwidth{0.4}, Lognormal{});
  CHECK(gap(kde.shifted_samples().array().log(), 0.92 * z) < 1e-12);
}

}  // namespace own_models_test
