// A kernel, a score and a bandwidth selector of one's own.
#include <iostream>
#include <sdkde/sdkde.hpp>

#include "support/random.hpp"

// Only the shape: the library scales it to mass 1 and unit variance in any dimension.
struct RaisedCosine {
  static constexpr double radius = std::numbers::pi;
  static double profile(double r) { return 1 + std::cos(r); }
};

// The score of a normal with independent axes, fitted to the sample.
struct NormalScore {
  struct Model {
    Eigen::RowVectorXd mean, variance;
    Eigen::MatrixXd score(const Eigen::MatrixXd& points, const sdkde::Bandwidth& /*h*/) const {
      return -((points.rowwise() - mean).array().rowwise() / variance.array());
    }
  };
  Model fit(const sdkde::Sample& sample, const sdkde::FitContext& /*context*/) const {
    const Eigen::RowVectorXd w = sample.weights();
    const Eigen::RowVectorXd mean = w * sample.points();
    return {mean, w * (sample.points().rowwise() - mean).cwiseAbs2()};
  }
};

// The multiple of Scott's bandwidth under which a validation set is likeliest, outliers aside.
struct Validated {
  Eigen::MatrixXd validation;
  sdkde::Bandwidth select(const sdkde::Sample& sample,
                          const sdkde::SelectionContext& context) const {
    const auto likelihood = [&](const auto& h) {
      return (context.estimate(h).pdf(validation).array() + 1e-3).log().mean();
    };
    sdkde::Bandwidth h = sdkde::Scott{}.select(sample, context);
    while (likelihood(h.scaled(1.2)) > likelihood(h)) h = h.scaled(1.2);
    return h;
  }
};

int main() {
  support::Random random(1);
  const Eigen::MatrixXd x = random.normals(2000, 2);
  const sdkde::SDKDE<RaisedCosine, NormalScore> kde(x, Validated{random.normals(500, 2)});
  const double peak = kde.pdf_at(Eigen::Vector2d(0, 0));
  const double truth = 0.5 / std::numbers::pi;
  std::cout << "bandwidth " << kde.bandwidth().widths().transpose() << '\n'
            << "peak      " << peak << " (truly " << truth << ")\n";
  return std::abs(peak / truth - 1) < 0.1 ? 0 : 1;
}
