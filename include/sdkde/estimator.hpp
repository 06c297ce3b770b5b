#pragma once

#include <concepts>
#include <type_traits>

#include "automatic.hpp"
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

/// The stages of a fit. The selector fits the score if it needs it, and the shift does otherwise.
template <Kernel K, std::floating_point T, BandwidthSelector B, ScoreEstimator S>
Model fit(const Sample& sample, const B& selector, S score, const Options& options) {
  Diagnostics diagnostics;
  const SelectionContext context =
      selection_context<K, T>(sample, std::move(score), options, diagnostics);
  Model model = build(selector.select(context.sample(), context), context,
                      {context.sample(), context.options()});
  model.diagnostics = std::move(diagnostics);
  return model;
}

}  // namespace detail

/// Score-debiased kernel density estimation: each sample moves by H ŝ / 2, and then kernels of
/// covariance H are summed. See `Density` for the queries.
template <Kernel K = Gaussian, ScoreEstimator S = AutoScore, std::floating_point T = double>
class SDKDE : public Density<K, T> {
 public:
  /// After the sample come a bandwidth selector, an S and `Options`. Each may be left out.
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
};

template <std::move_constructible... Args>
SDKDE(const Sample&, Args...) -> SDKDE<Gaussian, typename detail::Among<Args...>::Score>;

/// The plain kernel density estimate, on the same code.
template <Kernel K = Gaussian, std::floating_point T = double>
using KDE = SDKDE<K, NoScore, T>;

}  // namespace sdkde
