#pragma once

#include "../sum/kernel_sum.hpp"
#include "kernel_mixture.hpp"

namespace sdkde::detail {

/// The density in working coordinates: the kernel sum over the centres and their images.
class MirroredSum {
 public:
  /// With folds, the images are not made.
  MirroredSum(const MixtureParts& parts, const std::vector<Fold>& folds)
      : parts_(parts),
        imaged_(folds.empty() ? parts.domain.mirrored(parts.centres, parts.bandwidth, parts.kernel,
                                                      *parts.options.tolerance)
                              : Imaged{parts.centres}),
        sum_({imaged_.sample, parts.bandwidth, parts.kernel, *parts.options.tolerance, folds}),
        log_scale_(parts.kernel.log_peak() - parts.bandwidth.log_volume() + std::log(imaged_.mass)),
        builder_(Job(parts.options, "density").silent()) {}

  const KernelSum& sum() const { return sum_; }

  /// `log_sum` is the log-density, and `gradient` is in bandwidths.
  Sums operator()(const Points& points, Goal goal, const Job& job) const {
    Sums sums = sum_({points, goal}, job);
    sums.log_sum.array() += log_scale_;
    return sums;
  }

  std::optional<VectorXd> on_grid(const Grid& grid, const Job& job) const {
    const double scale = std::exp(log_scale_);
    std::optional<VectorXd> values = std::isnormal(scale) ? sum_.on_grid(grid, job) : std::nullopt;
    if (values) *values *= scale;
    return values;
  }

  double log_at(const Points& point) const { return log_scale_ + sum_.log_sum_at(point, builder_); }

  /// At each origin, without its own kernel or that kernel's images, and with the other weights
  /// scaled to sum to 1.
  VectorXd leave_one_out(const Job& job) const {
    const Index n = parts_.centres.size();
    const VectorXd weights = parts_.centres.weights();
    Index heaviest = 0;
    weights.maxCoeff(&heaviest);
    ArrayXd rest = 1 - weights.array();
    rest[heaviest] =
        weights.head(heaviest).sum() + weights.tail(n - heaviest - 1).sum();  // 1 − w may cancel
    if (rest[heaviest] == 0)
      throw InvalidInput("leaving one out needs two rows of positive weight or more");

    VectorXd logs;
    if (imaged_.origins.empty()) {
      logs = sum_({parts_.origins.points(), Goal::log_sum, Own::left_out}, job).log_sum;
    } else {
      MatrixXd points = imaged_.sample.points();
      points.topRows(n) = parts_.origins.points();
      logs = sum_({points, Goal::log_sum, Own::left_out}, job).log_sum.head(n);
      take_own_images_out(logs);
    }
    logs.array() += log_scale_ - rest.log();
    return logs;
  }

 private:
  /// log(w k) of some of the sources, each at its own point.
  ArrayXd log_terms(const VectorXi& sources, const MatrixXd& points) const {
    MatrixXd offsets = take_rows(imaged_.sample.points(), sources) - points;
    parts_.bandwidth.whiten(offsets);
    ArrayXd logs = offsets.rowwise().norm();
    for (Index i = 0; i < logs.size(); ++i)
      logs[i] = parts_.kernel.log_at(logs[i]) + std::log(imaged_.sample.weight(sources[i]));
    return logs;
  }

  /// By subtraction where that loses little, and otherwise by summing the rest again.
  void take_own_images_out(VectorXd& logs) const {
    const Index n = logs.size();
    const VectorXi origins = as_rows(imaged_.origins);
    const ArrayXd own = log_terms(all_rows(origins.size()).array() + static_cast<int>(n),
                                  take_rows(parts_.origins.points(), origins));
    VectorXd shares = VectorXd::Zero(n);
    for (Index i = 0; i < own.size(); ++i)
      shares[origins[i]] += own[i] > -infinity ? std::exp(own[i] - logs[origins[i]]) : 0;
    for (Index row = 0; row < n; ++row) {
      if (shares[row] < 0.2) {
        logs[row] += std::log1p(-shares[row]);
        continue;
      }
      const Index all = imaged_.sample.size();
      ArrayXd terms = log_terms(all_rows(all), parts_.origins.points().row(row).replicate(all, 1));
      terms[row] = -infinity;
      for (Index i = 0; i < origins.size(); ++i)
        terms[n + i] = origins[i] == row ? -infinity : terms[n + i];
      const double top = terms.maxCoeff();
      logs[row] = top == -infinity ? top : top + std::log(exponentials(terms - top).sum());
    }
  }

  const MixtureParts& parts_;
  Imaged imaged_;
  KernelSum sum_;
  double log_scale_;
  Job builder_;  // of what the first one-point query needs
};

}  // namespace sdkde::detail
