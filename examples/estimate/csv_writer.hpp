// Densities as CSV.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <ostream>

#include "table.hpp"

namespace estimate {

struct Densities {
  Eigen::VectorXd pdf;
  Eigen::VectorXd log_pdf;        ///< none on a grid
  Eigen::VectorXd outlier_score;  ///< none unless asked for, like the rest
  Eigen::VectorXd lower;          ///< of the confidence band
  Eigen::VectorXd upper;
  Eigen::VectorXd cluster;
};

/// Writes each row of `points` with its density. A row that was left out is written with empty
/// cells, so that the rows line up with those of the file that was read.
void write_csv(std::ostream& out, const Table& points, const Densities& densities,
               std::optional<int> threads);

}  // namespace estimate
