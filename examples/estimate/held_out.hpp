// How well each method predicts rows that it was not fitted to.
#pragma once

#include <Eigen/Core>
#include <optional>

#include "model.hpp"
#include "table.hpp"

namespace estimate {

/// Weighted means of log p̂ over the held-out rows, in nats.
struct HeldOut {
  double debiased;
  std::optional<double> baseline;  ///< none with a discrete column
  double standard_error;           ///< of their difference
  Eigen::Index rows;
};

/// Five-fold cross-validation on a seeded shuffle, which stops once 10,000 rows have been held out.
HeldOut held_out_log_likelihood(const Table& sample, const Fitter& fit);

}  // namespace estimate
