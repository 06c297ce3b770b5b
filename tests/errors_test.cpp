// Bad input names its cause and its place.
#include "truth.hpp"

namespace errors_test {

using namespace truth;
using namespace sdkde;

TEST_CASE("bad input names its cause") {
  const KDE<> kde(MatrixXd::Identity(2, 2), FixedBandwidth{1.0});
  const VectorXd x = column({1, 2, 4});
  const auto scored = [&](const MatrixXd& answer) {
    return SDKDE(x, Scott{}, FunctionScore{[&](const MatrixXd&) { return answer; }});
  };
  CHECK(refuses([] { Sample(MatrixXd(0, 2)); }, "0 x 2"));
  CHECK(refuses([] { Sample(MatrixXd{{1, 2}, {NAN, 3}}); }, "row 1, column 0"));
  CHECK(refuses([&] { Sample(x, column({1, 1})); }, "2 values for 3 rows"));
  CHECK(refuses([&] { Sample(x, column({1, 1, -1})); }, "row 2"));
  CHECK(refuses([&] { Sample(x, column({0, 0, 0})); }, "all 0"));
  CHECK(refuses([&] { kde.pdf(x); }, "dimension is 2"));
  CHECK(refuses([&] { kde.pdf_at(1.0); }, "dimension is 2"));
  CHECK(refuses([&] { kde.log_pdf(MatrixXd{{0, NAN}}); }, "row 0, column 1"));
  CHECK(refuses([&] { kde.score(MatrixXd{{0, INFINITY}}); }, "row 0, column 1"));
  CHECK(refuses([&] { kde.pdf(Grid(0, 1, 5)); }, "1 axes"));
  CHECK(refuses([&] { kde.grid(Index{1} << 40); }, "limit"));
  CHECK(refuses([] { Grid(1, 1, 5); }, "rising"));
  CHECK(refuses([&] { scored(MatrixXd(2, 1)); }, "a row for each point"));
  CHECK(refuses([&] { scored(column({0, NAN, 0})); }, "the score has nan at row 1"));
  CHECK(refuses([&] { KDE<Gaussian, float>(x, Scott{}, Options{.tolerance = 1e-9}); }, "in float"));
  CHECK(refuses([&] { KDE<>(x, Scott{}, Options{.tolerance = -1}); }, "`tolerance`"));
  CHECK(refuses([&] { KDE<>(x, Scott{}, Options{.threads = -1}); }, "`threads`"));
  CHECK(refuses([&] { KDE<>(column({0, 1e300}), FixedBandwidth{1.0}); }, "bandwidths"));
}

TEST_CASE("an error gives its row and its column, where it has them") {
  const auto is_at = [](const std::function<void()>& call, Index row, Index col) {
    const InvalidInput error = refusal(call);
    UNSCOPED_INFO(error.what());
    return error.row().value_or(-1) == row && error.column().value_or(-1) == col;
  };
  const MatrixXd x{{1, 5}, {2, 5}, {-4, 5}};
  const MatrixXd spoilt{{1, 2}, {3, 4}, {5, NAN}};
  CHECK(is_at([&] { Sample{spoilt}; }, 2, 1));
  CHECK(is_at([&] { KDE<>(x, FixedBandwidth{1.0}).pdf(spoilt); }, 2, 1));
  CHECK(is_at([&] { Sample(x).with_support({Axis::at_least(0), Axis::real()}); }, 2, 0));
  CHECK(is_at([&] { Sample(x).with_support({Axis::real(), Axis::log(5)}); }, 0, 1));
  CHECK(is_at([&] { Sample(x, column({1, -1, 1})); }, 1, -1));
  CHECK(is_at([&] { SDKDE<>{x}; }, -1, 1));
  CHECK(is_at([&] { KDE<>(x, Scott{}, Options{.threads = -1}); }, -1, -1));
}

}  // namespace errors_test
