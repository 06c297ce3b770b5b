#include "truth.hpp"

namespace kernels_test {

using namespace truth;
using namespace sdkde;

/// Only the shape, so that the library must find the moments and the slope.
struct BareTricube {
  static constexpr double radius = 2;
  static double profile(double r) { return 7 * std::pow(1 - r * r * r / 8, 3); }
};

struct BareExponential {
  static double log_profile(double r) { return 3 - 5 * r; }
};

struct Rising {
  static constexpr double radius = 1;
  static double profile(double r) { return 1 + r; }
};

struct Cauchy {
  static double log_profile(double r) { return -std::log1p(r * r); }
};

static_assert(Kernel<BareTricube> && Kernel<BareExponential> && !Kernel<int> && !Kernel<Silverman>);

TEMPLATE_TEST_CASE("mass 1 and unit variance in every dimension", "", Gaussian, Exponential,
                   Uniform, Triangular, Epanechnikov, Biweight, Triweight, Tricube, Cosine) {
  for (const int d : {1, 2, 3, 10, 200}) {
    const RadialKernel kernel = RadialKernel::of<TestType>(d);
    const int steps = 50000;
    const double step = std::min(kernel.reach(), 50.0) / steps;
    const double log_sphere = std::log(2) + d * std::log(pi) / 2 - std::lgamma(d / 2.0);
    double mass = 0;
    double variance = 0;
    for (int i = 0; i < steps; ++i) {
      const double r = (i + 0.5) * step;
      const double shell = step * std::exp(kernel.log_peak() + kernel.log_at(r) + log_sphere +
                                           (d - 1) * std::log(r));
      mass += shell;
      variance += shell * r * r / d;
    }
    CAPTURE(d);
    CHECK_THAT(mass, near(1, 2e-6));
    CHECK_THAT(variance, near(1, 2e-6));
  }
}

TEST_CASE("1-D kernels have their textbook values") {
  const VectorXd origin = column({0});
  CHECK_THAT(KDE<Epanechnikov>(origin, FixedBandwidth{1.0}).pdf_at(1),
             near(0.6 / std::sqrt(5), 1e-14));
  CHECK_THAT(KDE<Uniform>(origin, FixedBandwidth{1.0}).pdf_at(1.73),
             near(0.5 / std::sqrt(3), 1e-14));
  CHECK(KDE<Uniform>(origin, FixedBandwidth{1.0}).log_pdf_at(1.74) == -INFINITY);
  CHECK_THAT(KDE<Exponential>(origin, FixedBandwidth{1.0}).log_pdf_at(1e4),
             near(-1e4 * std::sqrt(2) - std::log(2) / 2, 1e-9));
}

TEST_CASE("a bare profile is normalised like its closed form") {
  for (const int d : {1, 2, 7, 1000}) {
    const std::array pairs{
        std::pair(RadialKernel::of<BareTricube>(d), RadialKernel::of<Tricube>(d)),
        std::pair(RadialKernel::of<BareExponential>(d), RadialKernel::of<Exponential>(d))};
    for (const auto& pair : pairs) {
      CAPTURE(d);
      CHECK_THAT(pair.first.log_peak(), near(pair.second.log_peak(), 1e-8));
      CHECK_THAT(pair.first.log_at(1.5), near(pair.second.log_at(1.5), 1e-9));
    }
  }
}

TEST_CASE("a profile that cannot be a kernel is refused") {
  CHECK(refuses([] { RadialKernel::of<Rising>(1); }, "never rise"));
  CHECK(refuses([] { RadialKernel::of<Cauchy>(1); }, "variance"));
}

struct Parabola {
  static constexpr double radius = 2;
  static constexpr std::array<double, 3> polynomial{8, 0, -2};
  static double profile(double r) { return 8 - 2 * r * r; }
};

struct Mismatched : Parabola {
  static constexpr std::array<double, 2> polynomial{8, -4};
};

TEST_CASE("a kernel of one's own may state its polynomial") {
  const VectorXd x = Random(2).normals(500, 1);
  CHECK(gap(KDE<Parabola>(x, Scott{}).pdf(x), KDE<Epanechnikov>(x, Scott{}).pdf(x)) < 1e-9);
  CHECK(refuses([&] { KDE<Mismatched>(x, Scott{}); }, "`polynomial`"));
}

}  // namespace kernels_test
