#pragma once

#include <optional>

#include "../statistics/moments.hpp"
#include "frame.hpp"
#include "ties.hpp"

namespace sdkde::detail {

/// What learned scores and data-driven selectors start from.
struct Survey {
  Untied untied;
  Frame frame;
  Domain hard{};  ///< the ends at which the density does not die out

  /// Below this effective size, the data cannot improve on a rule of thumb.
  static constexpr double least_size = 8;

  /// None if the sample is too small, or seems to have no density.
  static std::optional<Survey> of(const Sample& sample, const FitContext& context) {
    if (sample.effective_size() < least_size) return std::nullopt;
    const Sample few = thin(sample, std::max<Index>(4096, 4 * sample.dimension()));
    // A column that is nearly all one value can look constant in a subsample.
    if (!has_density(few, context) &&
        (few.size() == sample.size() || !has_density(sample, context)))
      return std::nullopt;
    Untied untied(sample);
    if (untied.sample.effective_size() < least_size) return std::nullopt;
    Frame frame = Frame::of(untied.sample);
    Domain hard = context.domain().hard_part();
    if (!hard.is_all_space() && sample.dimension() <= 2) frame.align_with(hard);
    return Survey{std::move(untied), std::move(frame), std::move(hard)};
  }

  /// For a learned score, which has nothing to fall back on.
  static Survey required(const Sample& sample, const FitContext& context, std::string_view name) {
    if (std::optional<Survey> survey = of(sample, context)) return std::move(*survey);
    const Moments moments(sample, context);
    context.note(Diagnostic::Kind::chosen_score,
                 text(name, " has very few distinct rows to learn from"));
    Untied untied(sample);
    untied.sample = sample;
    return {std::move(untied), {moments.mean(), Bandwidth::diagonal(moments.deviation())}};
  }

  const Sample& sample() const { return untied.sample; }

  /// For a model that knows nothing of the support.
  Sample unfolded() const {
    const Index n = sample().size();
    // In many dimensions, more copies would pass for data and buy a model of the outer edges.
    const Index most =
        std::max<Index>(2 * n, sample().dimension() <= 2 ? 65536 : std::min<Index>(4 * n, 65536));
    return hard.unfolded(sample(), most);
  }

 private:
  static bool has_density(const Sample& sample, const FitContext& context) {
    try {
      const FitContext quiet = context.for_trials();
      const Moments moments(sample, quiet);
    } catch (const InvalidInput&) {
      return false;
    }
    return true;
  }
};

/// For a sample with no survey: throws if it has no density, and otherwise gives Scott's factor
/// times each column's robust deviation.
inline Bandwidth rule_of_thumb(const Sample& sample, const FitContext& context) {
  const Moments moments(sample, context);
  const double n = std::min(sample.effective_size(), Survey::least_size);
  context.note(Diagnostic::Kind::rule_of_thumb,
               "too few distinct rows to choose from, so the bandwidth is a rule of thumb");
  return Bandwidth::diagonal(std::pow(n, -1 / (static_cast<double>(sample.dimension()) + 4)) *
                             moments.robust_deviation());
}

}  // namespace sdkde::detail
