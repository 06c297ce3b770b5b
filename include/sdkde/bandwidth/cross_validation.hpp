#pragma once

#include <cmath>

#include "../detail/core/search.hpp"
#include "validation.hpp"

namespace sdkde {

/// Chooses the H that does best on held-out rows, among multiples of the typical covariance of the
/// sample's clusters. A learned score is refitted to five folds. With any other, one row is left
/// out at a time.
struct CrossValidation {
  /// What is measured on the held-out rows: the integrated squared error, or the likelihood.
  enum class Criterion { least_squares, likelihood };
  /// The measure that H is chosen by.
  Criterion criterion = Criterion::least_squares;

  /// The best H that a global search finds.
  SDKDE_ON_DEMAND Bandwidth select(const Sample& sample, const SelectionContext& context) const {
    using namespace detail;
    const Preprocessed data = preprocessed(sample, context);
    if (!data.cleaned.is_enough()) return rule_of_thumb(sample, context);

    const bool is_linear = sample.dimension() <= 2 && (context.kernel().is_gaussian() ||
                                                       criterion == Criterion::least_squares);
    const Index rows = is_linear ? 65536 : 4096;
    const Validation<> validation(data.sample(), context, mode_shape(data, context), rows, rows);
    const auto loss = [&](double t) {
      return criterion == Criterion::likelihood ? validation.negative_log_likelihood(std::exp(t))
                                                : validation.squared_error(std::exp(t));
    };
    // Many clusters far apart make the shape too wide, so the search goes on below its edge.
    constexpr double span = 6;
    double upper = 1.2;
    double t = minimise(loss, upper - span, upper, 0.3, 0.04);
    while (t < upper - span + 0.4 && upper > -30) {
      upper -= span - 1;
      t = minimise(loss, upper - span, upper, 0.3, 0.04);
    }
    return above_rounding(validation.for_whole(std::exp(t)), data.cleaned, context);
  }

  /// See `BandwidthSelector`.
  int rate_order(const ScoreTraits& score) const { return score.rate_order(); }
};

}  // namespace sdkde
