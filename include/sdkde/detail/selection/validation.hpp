#pragma once

#include <vector>

#include "../../bandwidth/concept.hpp"
#include "../statistics/subsample.hpp"

namespace sdkde::detail {

/// Judges bandwidths on rows that the estimate has not seen. A learned score is refitted to each
/// of some folds; with any other, each row is left out in turn.
class Validation {
 public:
  struct Budget {
    Index rows;      ///< fitted to
    Index held_out;  ///< enough to judge by
  };

  /// The shape of the bandwidths that a fold tries.
  using Shape = std::function<Bandwidth(const SelectionContext&)>;

  Validation(const Sample& sample, const SelectionContext& context, Budget budget,
             const Shape& shape)
      : size_(sample.effective_size()), plain_(context.score().target<NoScore>() != nullptr) {
    const Sample few = thin(sample, budget.rows);
    const auto add = [&](const Sample& fitted, const Sample& held_out) {
      SelectionContext trial = context.trial_on(fitted);
      Bandwidth form = shape(trial);
      const VectorXd widths = form.widths();
      for (Index j = 0; j < widths.size(); ++j)
        widest_ = std::min(widest_, context.domain().map(j).axis.length() / (2 * widths[j]));
      folds_.push_back({std::move(trial), held_out, std::move(form)});
    };
    leaves_one_out_ = !context.score().is_learned() && few.size() <= 2 * budget.held_out;
    if (leaves_one_out_) {
      add(few, few);
      return;
    }
    const Index parts = std::max<Index>(5, few.size() / budget.held_out);
    for (Index fold = 0, held = 0; fold < parts && held < budget.held_out * 3 / 4; ++fold) {
      std::array<std::vector<int>, 2> rows;
      for (int i = 0; i < few.size();
           ++i) {  // one from each run of `parts`, so sorted rows do no harm
        const auto turn =
            static_cast<Index>(hashed_uniform(i / parts) * static_cast<double>(parts));
        rows[(i + turn) % parts == fold ? 1 : 0].push_back(i);
      }
      held += std::ssize(rows[1]);
      add(subsample(few, as_rows(rows[0])), subsample(few, as_rows(rows[1])));
    }
  }

  /// The held-out log-likelihood, negated, of each fold's shape times `scale`. A row counts as no
  /// worse than some way below the median, so that outliers cannot buy a wider kernel.
  double surprise(double scale) const {
    scale = std::min(scale, widest_);
    return average([&](const Fold& fold) {
      const VectorXd logs =
          held_out_logs(fold, KernelMixture(fold.context.parts(fold.shape.scaled(scale))));
      VectorXd sorted = logs;
      std::nth_element(sorted.begin(), sorted.begin() + sorted.size() / 2, sorted.end());
      const double floor =
          sorted[sorted.size() / 2] - 10 - 2 * static_cast<double>(fold.held_out.dimension());
      return -logs.cwiseMax(floor).dot(fold.held_out.weights());
    });
  }

  /// ∫ p̂² − 2 E p̂, which is the integrated squared error less a constant, in units of the shape.
  /// The Gaussian stands in for other kernels, whose best bandwidths are close at equal variance.
  double squared_error(double scale) const {
    scale = std::min(scale, widest_);
    return average([&](const Fold& fold) {
      const auto mean = [&](const VectorXd& logs, const Sample& at) {
        return exponentials(logs.array() + folds_[0].shape.log_volume()).dot(at.weights());
      };
      MixtureParts parts = fold.context.parts(fold.shape.scaled(scale));
      parts.kernel = RadialKernel::of<Gaussian>(parts.centres.dimension());
      const KernelMixture estimate(parts);
      const Sample& centres = estimate.parts().centres;
      parts.bandwidth =
          parts.bandwidth.scaled(std::numbers::sqrt2);  // a kernel convolved with itself
      return mean(KernelMixture(parts).log_pdf(centres.points()), centres) -
             2 * mean(held_out_logs(fold, estimate), fold.held_out);
    });
  }

  /// The best scale for the folds, carried to the whole sample at the estimator's rate.
  double for_whole(double scale) const {
    const Sample& fitted = folds_[0].context.sample();
    const double rate = static_cast<double>(fitted.dimension()) + (plain_ ? 4 : 8);
    return std::min(scale, widest_) * std::pow(size_ / fitted.effective_size(), -1 / rate);
  }

 private:
  struct Fold {
    SelectionContext context;
    Sample held_out;
    Bandwidth shape;
  };

  VectorXd held_out_logs(const Fold& fold, const KernelMixture& estimate) const {
    return leaves_one_out_ ? estimate.leave_one_out_log_pdf()
                           : estimate.log_pdf(fold.context.domain().folded(fold.held_out).points());
  }

  double average(const std::function<double(const Fold&)>& loss) const {
    double sum = 0;
    for (const Fold& fold : folds_) sum += loss(fold);
    return sum / static_cast<double>(folds_.size());
  }

  double size_;
  bool plain_;
  bool leaves_one_out_;
  /// The scale that is half a closed axis. Wider kernels are no flatter, and cost more images.
  double widest_ = infinity;
  std::vector<Fold> folds_;
};

}  // namespace sdkde::detail
