// A bandwidth's algebra.
#include "truth.hpp"

namespace bandwidth_test {

using namespace truth;
using namespace sdkde;

TEST_CASE("a bandwidth's maps and factor are right in many dimensions") {
  Random random(2);
  for (const Index d : {5, 24, 101}) {
    const Bandwidth bandwidth = random_bandwidth(2, d, random);
    const MatrixXd factor = bandwidth.factor();
    CAPTURE(d);
    CHECK(gap(Bandwidth::full(factor.lazyProduct(factor.transpose())).factor(), factor) < 1e-12);
    for (const Index rows : {1, 130}) {
      const MatrixXd x = random.normals(rows, d);
      MatrixXd y = x;
      bandwidth.colour(y);
      CHECK(gap(y, x.lazyProduct(factor.transpose())) < 1e-12);
      bandwidth.whiten(y);
      CHECK(gap(y, x) < 1e-12);
      bandwidth.whiten_gradient(y);
      CHECK(gap(y, x.lazyProduct(factor)) < 1e-12);
      bandwidth.colour_gradient(y);
      CHECK(gap(y, x) < 1e-12);
    }
  }
}

TEST_CASE("widths are the kernel's marginal deviations, and conditional widths its slices'") {
  const Bandwidth pair = Bandwidth::full(MatrixXd{{4, 3.6}, {3.6, 9}});  // a correlation of 0.6
  CHECK(gap(pair.widths(), column({2, 3})) < 1e-14);
  CHECK(gap(pair.conditional_widths(), column({1.6, 2.4})) < 1e-14);
  CHECK(Bandwidth::diagonal(column({2, 3})).conditional_widths() == column({2, 3}));

  // The precision matrix of this H is tridiagonal, with the diagonal (1, 1.25, 1) / 0.75.
  const Bandwidth chain = Bandwidth::full(MatrixXd{{1, 0.5, 0.25}, {0.5, 1, 0.5}, {0.25, 0.5, 1}});
  CHECK(gap(chain.conditional_widths(), column({0.75, 0.6, 0.75}).cwiseSqrt()) < 1e-14);
}

}  // namespace bandwidth_test
