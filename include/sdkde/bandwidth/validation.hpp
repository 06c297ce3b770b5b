// Judging multiples of one bandwidth on rows that the estimate has not seen.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "../detail/preprocess/preprocessed.hpp"
#include "concept.hpp"

namespace sdkde::detail {

/// The form of the sample's modes, of which a validated bandwidth is a multiple.
SDKDE_ON_DEMAND Bandwidth mode_shape(const Preprocessed& data, const FitContext& context) {
  const Sample& sample = data.sample();
  if (sample.dimension() <= 2) return data.whitening.shape;
  if (!suits_mixture(sample)) {
    context.note(Diagnostic::Kind::diagonal_bandwidth,
                 text({std::lround(sample.effective_size()), " samples in ", sample.dimension(),
                       " dimensions get a diagonal bandwidth"}));
    return data.whitening.shape;
  }
  const Sample few = thin(sample, std::max<Index>(2048, 16 * sample.dimension()));
  return data.whitening.from_local(typical_shape(
      mixture_path(few, data.whitening, context.options().job("bandwidth")).best().mixture));
}

/// A learned score is refitted to each of some folds. With any other, each row is left out in turn.
SDKDE_ON_DEMAND class Validation {
 public:
  /// At most `rows` are fitted, and about `enough` are held out.
  SDKDE_SETUP Validation(const Sample& sample, const SelectionContext& context, Bandwidth shape,
                         Index rows, Index enough)
      : shape_(std::move(shape)),
        size_(sample.effective_size()),
        rate_order_(context.score_traits().rate_order()) {
    const VectorXd widths = shape_.widths();
    for (Index j = 0; j < widths.size(); ++j)
      widest_ = std::min(widest_, sample.axis(j).length() / (2 * widths[j]));

    const Sample few = thin(sample, rows);
    leaves_one_out_ = !context.is_score_learned() && few.size() <= 2 * enough;
    if (leaves_one_out_) folds_.push_back({context.trial_on(few), few});
    const Index parts = std::max<Index>(5, few.size() / enough);
    for (Index fold = 0, held = 0; !leaves_one_out_ && fold < parts && held < enough * 3 / 4;
         ++fold) {
      VectorXi is_held(few.size());
      for (Index i = 0; i < few.size();
           ++i) {  // one from each run of `parts`, so sorted rows do no harm
        const auto turn = static_cast<Index>(hashed_uniform(i / parts) * real(parts));
        is_held[i] = (i + turn) % parts == fold ? 1 : 0;
      }
      const SortedRows sides = sort_by_key(is_held, 2);
      held += sides.of(1).size();
      folds_.push_back(
          {context.trial_on(subsample(few, sides.of(0))), subsample(few, sides.of(1))});
    }
  }

  /// Of the shape times `scale`. A row counts as no more than 10 + 2d nats below the median, so
  /// that outliers cannot buy a wider kernel.
  double negative_log_likelihood(double scale) const {
    double total = 0;
    for (const Fold& fold : folds_) {
      VectorXd logs =
          held_out_logs(fold, fold.context.part(at(scale)), Access::state(fold.context).kernel);
      const double floor = median(logs) - 10 - 2 * real(shape_.dimension());
      for (double& value : Span<double>(logs)) value = std::max(value, floor);
      total -= floor > -infinity ? dot(logs, fold.held_out.weights()) : floor;
    }
    return total / real(std::ssize(folds_));
  }

  /// ∫ p̂² − 2 E p̂, which is the integrated squared error less a constant, in units of the shape.
  /// The Gaussian stands in for other kernels, whose best bandwidths are close at equal variance.
  double squared_error(double scale) const {
    const SummedKernel gaussian = summed_kernel<Gaussian>(shape_.dimension());
    const auto mean = [&](VectorXd logs, const Sample& rows) {
      detail::scale(logs, 1, shape_.log_volume());
      return dot(exponentials(std::move(logs)), rows.weights());
    };
    double total = 0;
    for (const Fold& fold : folds_) {
      const Part part = fold.context.part(at(scale));
      const Part twice{part.centres, part.bandwidth.scaled(
                                         std::numbers::sqrt2)};  // a kernel convolved with itself
      total += mean(logs_at(fold, twice, gaussian, {part.centres.points()}), part.centres) -
               2 * mean(held_out_logs(fold, part, gaussian), fold.held_out);
    }
    return total / real(std::ssize(folds_));
  }

  /// The bandwidth at a scale that suits the folds, carried to the whole sample at its rate.
  Bandwidth for_whole(double scale) const {
    const double growth = size_ / folds_[0].context.sample().effective_size();
    return at(scale).scaled(std::pow(growth, -1 / real(shape_.dimension() + rate_order_)));
  }

 private:
  struct Fold {
    SelectionContext context;
    Sample held_out;
  };

  Bandwidth at(double scale) const { return shape_.scaled(std::min(scale, widest_)); }

  static VectorXd logs_at(const Fold& fold, const Part& part, const SummedKernel& kernel,
                          const Request& request) {
    const Options& options = fold.context.options();
    VectorXd logs =
        ImagedSum(part.centres, part.bandwidth, kernel, options)(request, options.job("density"))
            .log_sum;
    scale(logs, 1, kernel.log_peak() - part.bandwidth.log_volume());
    return logs;
  }

  VectorXd held_out_logs(const Fold& fold, const Part& part, const SummedKernel& kernel) const {
    VectorXd logs = logs_at(fold, part, kernel,
                            {fold.held_out.points(), Goal::log_sum,
                             leaves_one_out_ ? SelfTerm::left_out : SelfTerm::none});
    for (Index i = 0; leaves_one_out_ && i < logs.size(); ++i)
      logs[i] -= std::log1p(-fold.held_out.weight(i));
    return logs;
  }

  Bandwidth shape_;
  double size_;
  int rate_order_;
  bool leaves_one_out_;
  /// The scale that is half a closed axis. Wider kernels are no flatter, and cost more images.
  double widest_ = infinity;
  std::vector<Fold> folds_;
};

}  // namespace sdkde::detail
