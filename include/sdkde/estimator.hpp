#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "automatic.hpp"
#include "detail/automatic/mixed_fit.hpp"
#include "detail/automatic/refit.hpp"
#include "detail/fit/setting.hpp"
#include "score/none.hpp"

namespace sdkde {

/// What may follow the sample in a fit whose score estimator is S.
template <class A, class S>
concept FitArgument = BandwidthSelector<A> || std::same_as<A, S> || std::same_as<A, Options>;

namespace detail {

/// The first argument that is a Wanted, or else a default one.
template <std::move_constructible Wanted>
Wanted pick() {
  static_assert(std::default_initializable<Wanted>,
                "this score has no default: pass one after the sample");
  return Wanted{};
}

template <std::move_constructible Wanted, std::move_constructible First,
          std::move_constructible... Rest>
Wanted pick(First& first, Rest&... rest) {
  if constexpr (std::same_as<First, Wanted>) {
    return std::move(first);
  } else {
    return pick<Wanted>(rest...);
  }
}

/// The selector and the score estimator among a fit's arguments, or the defaults.
template <std::move_constructible... Args>
struct Among {
  using Selector = AutoBandwidth;
  using Score = AutoScore;
};

template <std::move_constructible First, std::move_constructible... Rest>
struct Among<First, Rest...> {
  using Selector =
      std::conditional_t<BandwidthSelector<First>, First, typename Among<Rest...>::Selector>;
  using Score = std::conditional_t<ScoreEstimator<First>, First, typename Among<Rest...>::Score>;
};

/// A selector, a score and a kernel, which can be fitted to any sample.
template <BandwidthSelector B>
struct Method {
  std::shared_ptr<const B> selector;
  std::shared_ptr<const ScoreFitter> score;
  SummedKernel (*kernel_in)(Index);

  Model operator()(const Sample& sample, const Options& options) const {
    Diagnostics diagnostics;
    const SummedKernel kernel = kernel_in(sample.dimension());
    Model model = fit(sample, kernel, {kernel, options, &diagnostics});
    model.diagnostics = std::move(diagnostics);
    model.recipe = std::make_shared<Recipe>(Recipe{sample, *this});
    return model;
  }

  /// The stages of a fit. The selector fits the score if it needs it, and the shift does otherwise.
  Model fit(const Sample& sample, const SummedKernel& kernel, const FitContext& settings) const {
    if constexpr (std::same_as<B, AutoBandwidth>) {
      if (const MixedMethod* mixed = MixedMethod::of(sample))
        return mixed->fit(sample, kernel, score, settings);
    }
    const SelectionContext context = selection_context(sample, kernel, score, settings, true);
    return build(selector->select(context.sample(), context), context,
                 {context.sample(), context.options()});
  }
};

template <Kernel K, std::floating_point T, BandwidthSelector B, ScoreEstimator S>
Model fit(const Sample& sample, B selector, S score, const Options& options) {
  const Method<B> method{std::make_shared<const B>(std::move(selector)),
                         score_fitter(std::move(score)), &summed_kernel<K>};
  return method(sample, resolve(options, std::same_as<T, float>));
}

}  // namespace detail

/// Score-debiased kernel density estimation. Each sample moves by H ŝ / 2, and then kernels of
/// covariance H are summed. The constructor fits the estimate, and `Density` has the queries.
///
/// K is the kernel, S estimates the score ŝ, and T is the type of the results.
template <Kernel K = Gaussian, ScoreEstimator S = AutoScore, std::floating_point T = double>
class SDKDE : public Density<K, T> {
 public:
  /// Fits the sample. After it come a `BandwidthSelector`, an S and `Options`, in any order. Each
  /// may be left out, and the selector is then `AutoBandwidth`. Bad input throws `InvalidInput`.
  template <std::move_constructible... Args>
  explicit SDKDE(const Sample& sample, Args... args)
      : Density<K, T>(detail::fit<K, T>(
            sample, detail::pick<typename detail::Among<Args...>::Selector>(args...),
            detail::pick<S>(args...), detail::pick<Options>(args...))) {
    static_assert((FitArgument<Args, S> && ...),
                  "after the sample come only Options, this estimator's own score type, and a "
                  "BandwidthSelector, which has `Bandwidth select(sample, context) const`");
    static_assert((0 + ... + BandwidthSelector<Args>) <= 1 &&
                      (0 + ... + std::same_as<Args, S>) <= 1 &&
                      (0 + ... + std::same_as<Args, Options>) <= 1,
                  "pass at most one bandwidth selector, one score estimator and one Options");
  }

  /// An estimate from another sample, with the same selector, score and options. A sample without a
  /// support takes this one's. Under the defaults it starts from this fit's choices, and makes them
  /// afresh only if the data have changed too much.
  SDKDE refit(const Sample& sample) const {
    const detail::Model& old = this->model();
    const Sample rows = old.recipe->on_same_axes(sample);
    std::optional<detail::Model> warm = detail::warm_refit(old, rows);
    return SDKDE(Fitted{}, warm ? std::move(*warm) : old.recipe->fit(rows, old.options));
  }

 private:
  struct Fitted {};

  SDKDE(Fitted /*tag*/, detail::Model model) : Density<K, T>(std::move(model)) {}
};

/// Deduces the score's type from the arguments, as in `SDKDE kde(x, EmpiricalScore{})`.
template <std::move_constructible... Args>
SDKDE(const Sample&, Args...) -> SDKDE<Gaussian, typename detail::Among<Args...>::Score>;

/// The plain kernel density estimate, on the same code.
template <Kernel K = Gaussian, std::floating_point T = double>
using KDE = SDKDE<K, NoScore, T>;

}  // namespace sdkde
