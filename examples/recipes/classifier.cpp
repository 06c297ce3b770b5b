// A classifier: whether an earthquake near Fiji is deep, from its latitude and longitude alone.
#include <cmath>
#include <cstdio>
#include <sdkde/sdkde.hpp>

#include "../support/csv.hpp"

using namespace sdkde;

int main() {
  const Eigen::MatrixXd quakes = support::read_csv(SDKDE_DATA_DIR "/quakes.csv");
  Eigen::MatrixXd table(quakes.rows(), 3);  // latitude, longitude, and 1 if deeper than 300 km
  table << quakes.leftCols(2), (quakes.col(2).array() > 300).cast<double>();
  const Eigen::MatrixXd train = table.topRows(700);
  const Eigen::MatrixXd test = table.bottomRows(300);

  const SDKDE<> kde(Sample(train).with_support({Axis::real(), Axis::real(), Axis::categorical(2)}));
  Eigen::MatrixXd as_deep = test;
  as_deep.col(2).setOnes();
  const Eigen::ArrayXd p_deep =
      (kde.log_pdf(as_deep) - kde.marginal({0, 1}).log_pdf(test.leftCols(2))).array().exp();

  const Eigen::ArrayXd is_deep = test.col(2);
  const double right = ((p_deep - is_deep).abs() < 0.5).cast<double>().mean();
  std::printf("classified rightly  %.1f%%\n", 100 * right);
  std::printf("deep events         %.1f%%  (%.1f%% predicted)\n", 100 * is_deep.mean(),
              100 * p_deep.mean());
  return right > 0.9 && std::abs(p_deep.mean() - is_deep.mean()) < 0.03 ? 0 : 1;
}
