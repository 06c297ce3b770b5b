// A classifier: whether an earthquake near Fiji is deep, from its latitude and longitude alone.
#include <array>
#include <cmath>
#include <cstdio>
#include <sdkde/sdkde.hpp>
#include <vector>

#include "../support/csv.hpp"

using namespace sdkde;

enum Column { latitude, longitude, depth };

int main() {
  const Eigen::MatrixXd quakes = support::read_csv(SDKDE_DATA_DIR "/quakes.csv");
  const Eigen::MatrixXd train = quakes.topRows(700);
  const Eigen::MatrixXd test = quakes.bottomRows(300);

  const auto log_joint = [&](bool deep) -> Eigen::ArrayXd {
    std::vector<std::array<double, 2>> places;
    for (const auto& row : train.rowwise()) {
      if ((row[depth] > 300) == deep) places.push_back({row[latitude], row[longitude]});
    }
    const double share = static_cast<double>(places.size()) / static_cast<double>(train.rows());
    return std::log(share) + SDKDE<>(places).log_pdf(test.leftCols(2)).array();
  };
  const Eigen::ArrayXd p_deep = 1 / (1 + (log_joint(false) - log_joint(true)).exp());

  const Eigen::ArrayXd is_deep = (test.col(depth).array() > 300).cast<double>();
  const double right = ((p_deep - is_deep).abs() < 0.5).cast<double>().mean();
  std::printf("classified rightly  %.1f%%\n", 100 * right);
  std::printf("deep events         %.1f%%  (%.1f%% predicted)\n", 100 * is_deep.mean(),
              100 * p_deep.mean());
  return right > 0.9 && std::abs(p_deep.mean() - is_deep.mean()) < 0.03 ? 0 : 1;
}
