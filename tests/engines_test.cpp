// Every engine and instruction set against brute force, in the units that the tolerance bounds.
#include "engine_problems.hpp"

namespace engines_test {

using namespace engine_problems;

TEST_CASE("each engine keeps each tolerance on awkward data") {
  Random random(1);
  for (const Index d : {1, 2, 3, 6}) {
    bool plain = d % 2 == 0;
    for (const std::string& kind : data_kinds) {
      plain = !plain;
      const MatrixXd x = awkward(kind, 2500, d, random);
      const double h = 0.04 * static_cast<double>(d * d) * (1 + random.uniform());
      const Problem problem(
          plain ? sdkde::Sample(x) : sdkde::Sample(x, awkward_weights(x.rows(), random)),
          plain ? sdkde::Bandwidth::isotropic(std::min(h, 0.8), d)
                : random_bandwidth(std::min(h, 0.8), d, random),
          random);
      for (const double tolerance : {1e-2, 1e-4, 1e-6, 1e-8, 1e-10, 0.0}) {
        CAPTURE(d, kind, plain, tolerance);
        CHECK(problem.worst(tolerance, direct) <= 1);
        if (d <= 3 && tolerance > 0) CHECK(problem.worst(tolerance, fast) <= 1);
      }
    }
  }
}

TEST_CASE("each instruction set that this processor has gives the right sums") {
  Random random(2);
  for (const Index d : {1, 2, 3, 5, 17, 70}) {
    const Problem problem(random.normals(1300, d), random_bandwidth(0.3 * std::sqrt(d), d, random),
                          random);
    for (const Isa isa : {Isa::portable, Isa::baseline, Isa::avx2, Isa::avx512}) {
      for (const double tolerance : {1e-4, 1e-6, 1e-9}) {
        if (isa > best_isa()) continue;
        CAPTURE(d, isa, tolerance);
        CHECK(problem.worst(tolerance, direct, isa) <= 1);
        if (d <= 3) CHECK(problem.worst(tolerance, fast, isa) <= 1);
      }
    }
  }
}

TEST_CASE("the lattice holds in its worst case: light points at every distance from a heavy one") {
  Random random(4);
  for (const Index d : {1, 2, 3}) {
    MatrixXd x = MatrixXd::Zero(40000, d);
    const VectorXi light = some_rows(x.rows(), 120);
    for (Index i = 4; i < light.size(); ++i) x(light[i], i % d) = static_cast<double>(i) / 17;
    const Problem problem(x, sdkde::Bandwidth::isotropic(1, d), random);
    for (const double tolerance : {1e-2, 1e-3, 1e-4, 1e-6, 1e-8, 1e-10}) {
      CAPTURE(d, tolerance);
      CHECK(problem.worst(tolerance, fast) <= 1);
    }
  }
}

TEST_CASE("the other kernels are right in each engine and instruction set") {
  Random random(5);
  for (const Index d : {1, 3, 30}) {
    int turn = 0;
    for (const std::string& kind : data_kinds) {
      const MatrixXd x = awkward(kind, d < 30 ? 1500 : 300, d, random);
      const auto sample =
          ++turn % 2 == 0 ? sdkde::Sample(x) : sdkde::Sample(x, awkward_weights(x.rows(), random));
      const sdkde::Bandwidth bandwidth = random_bandwidth(d < 30 ? 0.2 : 1.5, d, random);
      const MatrixXd queries = x.topRows(13) + 0.2 * random.normals(13, d);
      for (const sdkde::RadialKernel& kernel : other_kernels(d)) {
        const Isa isa = std::min(best_isa(), static_cast<Isa>(++turn % 5));
        CAPTURE(d, kind, isa, kernel.reach());
        CHECK(worst_error(on(isa, {sample, bandwidth, kernel, 1e-6}), queries, direct) <= 1);
        if (d == 1) CHECK(worst_error({sample, bandwidth, kernel, 1e-6}, queries, fast) <= 1);
      }
    }
  }
}

TEST_CASE("a tree of many buckets, and a lattice for one point at a time, are right") {
  Random random(8);
  for (const Index d : {1, 2, 4}) {
    for (const std::string& kind : data_kinds) {
      const sdkde::Sample sample(awkward(kind, 20000, d, random));
      const Sources sources(sample, random_bandwidth(0.03, d, random), gaussian(d), 1e-6);
      MatrixXd queries = sample.points().topRows(12);
      for (Index i = 0; i < queries.rows(); ++i)
        queries.row(i) += 1e-3 * std::pow(2, i) * random.normals(1, d);
      CAPTURE(d, kind);
      CHECK(worst_error(sources, queries, cheapest) <= 1);
    }
  }
}

/// Each row is replaced by all its images on one axis.
sdkde::Sample with_images(const sdkde::Sample& sample, Index j, const sdkde::Axis& axis,
                          double width) {
  const Index n = sample.size();
  const Index copies = std::ssize(images_of(0, axis, width));
  MatrixXd x = sample.points().replicate(copies, 1);
  for (Index i = 0; i < n; ++i) {
    for (Index k = 0; const double place : images_of(x(i, j), axis, width))
      x(i + n * k++, j) = place;
  }
  return {x, sample.weights().replicate(copies, 1)};
}

TEST_CASE("folds give the sums that images do") {
  using sdkde::Axis;
  Random random(9);
  const MatrixXd x = awkward("box", 300, 4, random);
  const sdkde::Sample sample(x, awkward_weights(300, random));
  MatrixXd queries = awkward("box", 40, 4, random);
  queries.row(3) << 0, 2, 0, 2;  // on the ends
  const std::vector<Axis> axes{Axis::bounded(0, 2), Axis::periodic(0, 2), Axis::real(),
                               Axis::at_most(2)};
  for (const double h : {0.1, 0.5, 1.5}) {
    const auto bandwidth = sdkde::Bandwidth::diagonal(h * column({1, 0.7, 1.2, 0.9}));
    sdkde::Sample imaged = sample;
    for (Index j = 0; j < 4; ++j) imaged = with_images(imaged, j, axes[to_size(j)], 1.2 * h);
    const double log_copies = std::log(real(imaged.size()) / real(sample.size()));
    for (const double tolerance : {1e-6, 1e-10}) {
      const KernelSum sum({sample.with_support(axes), bandwidth, gaussian(4), tolerance}, cheapest);
      const Sums sums = sum({queries, Goal::gradient}, Job());
      for (Index i = 0; i < queries.rows(); i += 3) {
        const Sum right = brute_force(imaged, bandwidth.factor(), queries.row(i));
        CAPTURE(h, tolerance, i);
        CHECK_THAT(sums.log_sum[i], near(right.log_sum + log_copies, tolerance));
        CHECK_THAT(log_sum_at(sum, queries.row(i)), near(sums.log_sum[i], 1e-12));
        CHECK(gap(sums.gradient.row(i).transpose(), right.mean_offset) <= 10 * tolerance);
      }
    }
  }
}

TEST_CASE("a source can leave its own term out") {
  Random random(6);
  for (const std::string& kind : data_kinds) {
    const sdkde::Sample sample(awkward(kind, 1200, 2, random), awkward_weights(1200, random));
    const sdkde::Bandwidth bandwidth = random_bandwidth(0.1, 2, random);
    const KernelSum sum({sample, bandwidth, gaussian(2), 1e-6}, cheapest);
    const Sums sums = sum({sample.points(), Goal::log_sum, SelfTerm::left_out}, Job());
    for (Index i = 0; i < 60; ++i) {
      const double right =
          brute_force(sample, bandwidth.factor(), sample.points().row(i), i).log_sum;
      CAPTURE(kind, i);
      CHECK_THAT(sums.log_sum[i], near(right, 1e-6 * (1 - right)));
    }
  }
}

}  // namespace engines_test
