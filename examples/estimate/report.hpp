// What a run tells its user.
#pragma once

#include <ostream>
#include <span>
#include <string_view>

#include "held_out.hpp"
#include "model.hpp"
#include "progress.hpp"
#include "table.hpp"

namespace estimate {

class Report {
 public:
  Report(std::ostream& out, ProgressMeter& meter) : out_(out), meter_(meter) {}

  void line(std::string_view label, std::string_view text);
  void table(std::string_view label, const Table& table);
  void model(std::string_view label, const Model& model);
  void held_out(const HeldOut& result);
  void contours(const Model& model, std::span<const double> masses);
  void clusters(const Clusters& clusters);
  /// The few rows with the highest scores.
  void outliers(const Table& sample, const Eigen::VectorXd& scores);

 private:
  std::ostream& out_;
  ProgressMeter& meter_;
};

}  // namespace estimate
