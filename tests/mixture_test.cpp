// Gaussian mixtures: EM, the flow that undoes a blur, and warped components.
#include "truth.hpp"

namespace mixture_test {

using namespace truth;
using sdkde::Job;
using sdkde::detail::Cells;
using sdkde::detail::Component;
using sdkde::detail::Em;
using sdkde::detail::FittedMixture;
using sdkde::detail::Flow;
using sdkde::detail::GaussianMixture;
using sdkde::detail::Warp;

MatrixXd covariance_of(const MatrixXd& x) {
  const MatrixXd centred = x.rowwise() - x.colwise().mean();
  return centred.transpose().lazyProduct(centred) / static_cast<double>(x.rows());
}

MatrixXd draw(const Component& component, Index n, Random& random) {
  const MatrixXd factor = sdkde::Bandwidth::full(component.covariance).factor();
  return random.normals(n, factor.rows()).lazyProduct(factor.transpose()).rowwise() +
         component.mean.transpose();
}

double log_likelihood(const GaussianMixture& mixture, const MatrixXd& x) {
  VectorXd density = VectorXd::Zero(x.rows());
  for (const Component& component : mixture) {
    const MatrixXd factor = sdkde::Bandwidth::full(component.covariance).factor();
    const sdkde::Sample centre(component.mean.transpose());
    for (Index i = 0; i < x.rows(); ++i)
      density[i] += component.weight * std::exp(log_gaussian_peak(factor) +
                                                brute_force(centre, factor, x.row(i)).log_sum);
  }
  return density.array().log().sum();
}

TEST_CASE("EM with one component gives the sample's moments") {
  Random random(1);
  for (const Index d : {1, 2, 5, 30}) {
    const MatrixXd x =
        draw({1, random.normals(d, 1), random_bandwidth(2, d, random).matrix()}, 1000, random);
    const Cells cells{x, VectorXd::Ones(1000)};
    FittedMixture fit{{{1, VectorXd::Zero(d), MatrixXd::Identity(d, d)}}};
    Em<>(cells, 1, Job()).improve(fit, 5, 1e-9);
    CAPTURE(d);
    CHECK(gap(fit.mixture[0].mean, x.colwise().mean().transpose()) < 1e-9);
    CHECK(gap(fit.mixture[0].covariance, covariance_of(x)) < 1e-9);
  }
}

TEST_CASE("EM finds overlapping components, and reports their likelihood") {
  Random random(2);
  for (const Index d : {1, 2, 8}) {
    const MatrixXd unit = MatrixXd::Identity(d, d);
    const VectorXd along = VectorXd::Unit(d, 0);
    const GaussianMixture right{{0.75, -along, random_bandwidth(1, d, random).matrix()},
                                {0.25, 2 * along, random_bandwidth(0.5, d, random).matrix()}};
    MatrixXd x(8000, d);
    x << draw(right[0], 6000, random), draw(right[1], 2000, random);
    const Cells cells{x, VectorXd::Ones(8000)};
    Em<> em(cells, 2, Job());
    CAPTURE(d);
    CHECK_THAT(em.log_likelihood(right) / log_likelihood(right, x), near(1, 1e-5));

    FittedMixture fit{{{0.5, -0.3 * along, unit}, {0.5, 0.3 * along, unit}}};
    em.improve(fit, 300, 1e-4);
    CHECK(log_likelihood(fit.mixture, x) > log_likelihood(right, x) - 1);
    CHECK_THAT(fit.log_likelihood, near(log_likelihood(fit.mixture, x), 0.1));
    for (const std::size_t k : {0U, 1U}) {
      CHECK_THAT(fit.mixture[k].weight, near(right[k].weight, 0.015));
      CHECK(gap(fit.mixture[k].mean, right[k].mean) < 0.06);
      CHECK(gap(fit.mixture[k].covariance, right[k].covariance) < 0.1);
    }
  }
}

TEST_CASE("the flow carries one normal's covariance to Σ − H") {
  Random random(3);
  for (const Index d : {1, 2, 5}) {
    const sdkde::Bandwidth sigma = random_bandwidth(2, d, random);
    const sdkde::Bandwidth h = random_bandwidth(0.5, d, random);
    const VectorXd mean = random.normals(d, 1);
    // The flow is linear here, so the columns of Σ's factor must end as a factor of Σ − H.
    const MatrixXd points = sigma.factor().transpose().rowwise() + mean.transpose();
    const MatrixXd ends = sigma.factor().transpose() +
                          Flow<>({{1, mean, sigma.matrix()}}, h.factor(), 1e9)(points, Job());
    CAPTURE(d);
    CHECK(gap(ends.transpose().lazyProduct(ends), sigma.matrix() - h.matrix()) < 1e-5);
  }
}

TEST_CASE("the flow of a mixture keeps each point's quantile, and leaves outliers alone") {
  const auto cdf = [](double x, double removed) {
    return 0.6 * normal_cdf((x + 1) / std::sqrt(1 - removed)) +
           0.4 * normal_cdf((x - 1.5) / std::sqrt(0.5 - removed));
  };
  const GaussianMixture mixture{{0.6, column({-1}), column({1})},
                                {0.4, column({1.5}), column({0.5})}};
  const Flow<> flow(mixture, column({0.4}), 1e4);
  const VectorXd x = VectorXd::LinSpaced(29, -3.5, 3.5);
  const MatrixXd moves = flow(x, Job());
  for (Index i = 0; i < x.size(); ++i)
    CHECK_THAT(cdf(x[i] + moves(i), 0.16), near(cdf(x[i], 0), 5e-4));
  CHECK(gap(flow(column({-50, 1e6}), Job()), column({0, 0})) < 1e-9);
}

TEST_CASE("a warp's gradient is that of its value, and its mass is its weight") {
  Random random(4);
  for (int trial = 0; trial < 8; ++trial) {
    const Index d = 1 + trial % 2;
    const Index used = Warp::used(d);
    const Component start{0.5, random.normals(d, 1), random_bandwidth(1, d, random).matrix()};
    Warp warp(start, trial % 4 == 3);
    for (Index p = 0; p < used; ++p) warp.parameters[p] = 0.07 * random.normal();
    const auto values = [&](const Warp& of, const MatrixXd& points, MatrixXd gradients = {}) {
      VectorXd logs(points.rows());
      of.evaluate(points, logs, gradients);
      return logs;
    };
    const MatrixXd points = draw(start, 10, random);
    VectorXd logs(10);
    MatrixXd gradients(10, used);
    warp.evaluate(points, logs, gradients);
    for (Index p = 0; p < used; ++p) {
      Warp above = warp;
      Warp below = warp;
      above.parameters[p] += 1e-5;
      below.parameters[p] -= 1e-5;
      CAPTURE(trial, p);
      CHECK(gap(gradients.col(p), (values(above, points) - values(below, points)) / 2e-5) < 1e-5);
    }
    const sdkde::Grid grid(start.mean.array() - 20, start.mean.array() + 20, 201);
    const double mass =
        sdkde::detail::exponentials(values(warp, grid.points())).sum() * grid.spacing().prod();
    CHECK_THAT(mass / std::pow(2 * pi, static_cast<double>(d) / 2) / warp.weight(), near(1, 1e-3));
  }
}

}  // namespace mixture_test
