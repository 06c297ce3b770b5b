// Sorting and quantiles, against the standard library.
#include <sdkde/detail/statistics/quantile.hpp>

#include "truth.hpp"

namespace quantiles_test {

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
        CHECK(SortedValues(x, VectorXd(all_rows(n).cast<double>())).weights ==
              order.cast<double>());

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
  CHECK(falling_order(column({1, -infinity, 3, 1})) == Eigen::Vector4i(2, 0, 3, 1));
}

}  // namespace quantiles_test
