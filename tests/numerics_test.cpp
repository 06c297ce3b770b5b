// Sorting, ties, quantiles and triangular algebra, against plain ways to the same answers.
#include <sdkde/detail/selection/tie_screen.hpp>
#include <sdkde/detail/statistics/quantile.hpp>

#include "truth.hpp"

namespace numerics_test {

using namespace truth;
using namespace sdkde::detail;

TEST_CASE("values sort stably at any scale, and their quantiles are R's type 7") {
  Random random(1);
  for (const std::string& kind : data_kinds) {
    for (const Index n : {2, 30, 40000}) {
      for (const double scale : {1.0, 1e-320, 1e295}) {
        const MatrixXd x = scale * awkward(kind, n, 1, random);
        VectorXi order = all_rows(n);
        std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return x(a) < x(b); });
        CAPTURE(kind, n, scale);
        CHECK(SortedValues(x.col(0), all_rows(n).cast<double>()).weights == order.cast<double>());

        const sdkde::Sample sample(x);
        const double place = 0.3 * static_cast<double>(n - 1);
        const auto below = static_cast<Index>(place);
        const double right =
            std::lerp(x(order[below]), x(order[below + 1]), place - std::floor(place));
        if (scale >= 1)
          CHECK_THAT(Quantiles(sample, 0)(0.3), Catch::Matchers::WithinRel(right, 1e-9));
      }
    }
  }
  CHECK(ranking(column({1, -infinity, 3, 1})) == Eigen::Vector4i(2, 0, 3, 1));
}

TEST_CASE("ties from fine rounding are told from those that matter") {
  const VectorXd x = Random(3).normals(200000, 1);
  const auto rounded = [&](double step) -> VectorXd { return (x / step).array().round() * step; };
  CHECK(!looks_tied(x));
  CHECK(!looks_tied(rounded(1e-5)));
  CHECK(!looks_tied(rounded(3e-4)));
  CHECK(looks_tied(rounded(0.02)));
  CHECK(looks_tied(VectorXd(x.head(100000).replicate(2, 1))));
  CHECK(looks_tied(VectorXd(rounded(1e-5).head(100000).replicate(2, 1))));
  VectorXd with_atom = rounded(1e-5);
  for (Index i = 0; i < x.size(); i += 200) with_atom[i] = 2;
  CHECK(looks_tied(with_atom));
}

TEST_CASE("a bandwidth's maps and factor are right in many dimensions") {
  Random random(2);
  for (const Index d : {5, 24, 101}) {
    const sdkde::Bandwidth bandwidth = random_bandwidth(2, d, random);
    const MatrixXd factor = bandwidth.factor();
    CAPTURE(d);
    CHECK(gap(sdkde::Bandwidth::full(factor.lazyProduct(factor.transpose())).factor(), factor) <
          1e-12);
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

}  // namespace numerics_test
