// Outlier scores with a threshold: earthquakes near Fiji whose depth was recorded wrongly.
#include <algorithm>
#include <cstdio>
#include <sdkde/sdkde.hpp>

#include "../support/csv.hpp"

using namespace sdkde;

int main() {
  const Eigen::MatrixXd quakes = support::read_csv(SDKDE_DATA_DIR "/quakes.csv").leftCols(3);
  const Eigen::MatrixXd known = quakes.topRows(700);
  const Eigen::MatrixXd sound = quakes.bottomRows(300);
  Eigen::MatrixXd faulty = sound;  // each depth is 300 km out, but still in the usual range
  for (double& depth : faulty.col(2)) depth += depth < 350 ? 300 : -300;

  const SDKDE<> kde(known);
  Eigen::VectorXd usual = kde.leave_one_out_log_pdf();
  std::sort(usual.begin(), usual.end());
  const double threshold = usual[usual.size() / 20];  // for 5% false alarms
  const auto share_flagged = [&](const Eigen::MatrixXd& rows) {
    return (kde.log_pdf(rows).array() < threshold).cast<double>().mean();
  };

  const double false_alarms = share_flagged(sound);
  const double found = share_flagged(faulty);
  std::printf("sound rows flagged   %4.1f%%\n", 100 * false_alarms);
  std::printf("faulty rows flagged  %4.1f%%\n", 100 * found);
  return false_alarms > 0.015 && false_alarms < 0.09 && found > 0.8 ? 0 : 1;
}
