// The same estimates as SciPy, scikit-learn and R give, checked against their printed values.
#include <iostream>
#include <sdkde/sdkde.hpp>
#include <vector>

using namespace sdkde;

int main() {
  int wrong = 0;
  const auto compare = [&](const char* call, double ours, double theirs) {
    std::cout << call << ": " << ours << " (there " << theirs << ")\n";
    wrong += std::abs(ours - theirs) < 1e-6 ? 0 : 1;
  };

  const std::vector<std::array<double, 2>> x{{0, 1}, {1, 3}, {2, 2}, {4, 7}, {5, 4}};
  const KDE<> scipy(x, Scott{.factor = 0.5});  // gaussian_kde(x.T, bw_method=0.5)
  compare("SciPy, pdf([2, 3])", scipy.pdf_at({2, 3}), 0.0369987795);
  const Density<> first = scipy.marginal(0);
  compare("SciPy, integrate_box_1d(1, 3)", first.cdf(3) - first.cdf(1), 0.299226512);

  // KernelDensity(kernel="epanechnikov", bandwidth=3)
  const KDE<Epanechnikov> sklearn(x, FixedBandwidth{3 / std::sqrt(2.0 + 4)});
  compare("scikit-learn, score_samples([[2, 3]])", sklearn.log_pdf_at({2, 3}), -3.62225643);

  const std::vector<double> y{0, 1, 2, 4, 5};
  const KDE<> r(y, Silverman{.adjust = 2});  // density(y, adjust = 2)
  compare("R, $bw", r.bandwidth().widths()[0], 2.70528318);

  // A Markov chain in row-major memory, with log weights, a bounded column and a periodic one.
  const std::vector<double> flat{0.1, 350, 0.4, 10, 0.2, 40, 0.9, 320};
  const std::vector<double> log_weights{-1001, -1000, -1002, -1000.5};
  using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Sample chain = Sample::from_log_weights(RowMajor::Map(flat.data(), 4, 2), log_weights);
  const SDKDE<> posterior(chain.with_support({Axis::bounded(0, 1), Axis::periodic(0, 360)}));
  compare("the posterior's mass up to its bound", posterior.marginal(0).cdf(1), 1);
  return wrong;
}
