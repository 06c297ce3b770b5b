// A selector that asks for several parts, and one that wraps the default.
#include <iostream>
#include <sdkde/sdkde.hpp>
#include <vector>

#include "support/random.hpp"

using namespace sdkde;

// Narrow kernels within 1 of the origin, and wide ones beyond.
struct CoreAndTail {
  std::vector<LocalBandwidth> select(const Sample& sample, const SelectionContext& context) const {
    const Bandwidth h = Silverman{}.select(sample, context);
    const auto in_core = [](const Eigen::MatrixXd& points) -> Eigen::VectorXd {
      return (points.rowwise().norm().array() < 1).cast<double>();
    };
    const auto in_tail = [=](const Eigen::MatrixXd& points) -> Eigen::VectorXd {
      return 1 - in_core(points).array();
    };
    return {{h, in_core}, {h.scaled(3), in_tail}};
  }
};

// The default estimate, with its typical bandwidth printed.
struct Logged {
  AutoSelection select(const Sample& sample, const SelectionContext& context) const {
    AutoSelection choice = AutoBandwidth{}.select(sample, context);
    std::cout << "typical bandwidth " << choice.widths() << '\n';
    return choice;
  }
};

// The density at x in 1-D, rebuilt from the parts. It holds for the Gaussian kernel with no bounds.
double rebuilt_pdf(const Density<>& kde, double x) {
  const Transform::Value at = kde.transform(0).at(x);
  double sum = 0;
  for (const Part& part : kde.parts()) {
    const double h = part.bandwidth.widths()[0];
    const Eigen::ArrayXd z = (part.centres.points().col(0).array() - at.y) / h;
    sum += part.weights().dot((-z * z / 2).exp().matrix()) / h;
  }
  return at.slope * sum / std::sqrt(2 * std::numbers::pi);
}

int main() {
  const Eigen::MatrixXd x = support::Random(1).normals(1000, 1).array().sinh();
  const KDE<> two(x, CoreAndTail{});
  for (const Part& part : two.parts())
    std::cout << "share " << part.share << ", bandwidth " << part.bandwidth.widths() << '\n';

  const SDKDE<> logged(x, Logged{});
  const double pdf = SDKDE<>(x).pdf_at(2);
  std::cout << "pdf(2) is " << pdf << ", and " << rebuilt_pdf(logged, 2) << " when rebuilt\n";
  return two.parts().size() == 2 && std::abs(rebuilt_pdf(logged, 2) / pdf - 1) < 1e-4 ? 0 : 1;
}
