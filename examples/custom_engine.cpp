// An engine of one's own for the kernel sums. This one is a plain loop, and stands where a call to
// a GPU or to another library would.
#include <iostream>
#include <sdkde/sdkde.hpp>

#include "support/random.hpp"

using namespace sdkde;

struct PlainLoop : Engine {
  const Sources& sources;
  explicit PlainLoop(const Sources& terms) : sources(terms) {}

  bool applies(const Request& request) const override {
    return sources.kernel.is_gaussian() && !sources.has_images() && !wants_gradient(request.goal);
  }

  double cost(const Request& /*request*/) const override { return 0; }  // so that it is chosen

  void evaluate(const Request& request, const Job& job, Sums& sums) const override {
    Eigen::MatrixXd centres = sources.sample.points();
    sources.whiten(centres);
    const Eigen::VectorXd weights = sources.sample.weights();
    job.for_each(request.points.rows(), [&](Index i) {
      Eigen::MatrixXd point(1, sources.dimension());
      for (Index j = 0; j < point.cols(); ++j) point(0, j) = request.points(i, j);
      sources.whiten(point);
      const Eigen::ArrayXd squares = (centres.rowwise() - point.row(0)).rowwise().squaredNorm();
      const double sum = weights.dot((-squares / 2).exp().matrix());
      if (sum < 1e-250) return;  // near underflow, so the library's exact engine takes this row
      sums.log_sum[i] = std::log(sum);
      sums.answered[static_cast<std::size_t>(i)] = 1;
    });
  }
};

int main() {
  support::Random random(1);
  const Eigen::MatrixXd x = random.normals(500, 4);
  Eigen::MatrixXd points = random.normals(20, 4);
  points.row(0).setConstant(100);

  const auto factory = [](const Sources& sources) { return std::make_unique<PlainLoop>(sources); };
  const KDE<> kde(x, Scott{}, Options{.engine = factory});

  const Eigen::ArrayXd expected = KDE<>(x, Scott{}).log_pdf(points);
  const double error = (kde.log_pdf(points).array() / expected - 1).abs().maxCoeff();
  std::cout << "log_pdf differs from the built-in engines' by a share of " << error << '\n';
  return error < 1e-5 ? 0 : 1;
}
