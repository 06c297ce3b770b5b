// The constants of the data-driven choices, and how each was set. "Known densities" are those of
// `benchmarks/run accuracy`, judged by squared error. "Real tables" are those of `benchmarks/run
// real` and thirty like them, judged by held-out likelihood.
#pragma once

#include <array>
#include <cstddef>

namespace sdkde::detail::tuning {

// Ties. These were set on simulated rounding, heaping and resampling, and on raw real columns.

/// A column has ties that matter if a row shares its value with this many others, on average.
inline constexpr double least_tie_count = 0.25;
/// Ties come from rounding if this share of the values has equal gaps on both sides. Chance gives
/// one in nine.
inline constexpr double least_evenly_spaced = 0.35;
/// Fewer distinct values than this are levels of a scale, and not repeated rows.
inline constexpr double least_distinct_rows = 20;
/// A value is a heap if it has this many times its neighbours' rows, beyond Poisson noise.
inline constexpr double heap_ratio = 1.5;
/// Among repeated rows, a point mass has this many times the usual count.
inline constexpr double point_mass_ratio = 8;
/// A point mass is spread over this share of the column's middle half. It stays a narrow peak where
/// bandwidths are local, and must not drag down a single one.
inline constexpr double point_mass_width = 0.02;
inline constexpr double blurred_point_mass_width = 1;

// Dependence. These were set so that independent samples almost never count as dependent.

/// Rows wander if four steps outrun one by this many standard errors.
inline constexpr double chain_significance = 3.5;
/// A shorter autocorrelation time changes no bandwidth by more than 5%.
inline constexpr double least_chain_time = 1.5;
/// More rows than this close together are a cluster, and not copies.
inline constexpr double most_near_copies = 12;
/// Copies end where the count of pairs grows by less than this as the distance doubles. For
/// independent rows it grows by 1 at least.
inline constexpr double level_pair_growth = 0.3;
/// With fewer effective rows, a rule of thumb did as well on normal samples.
inline constexpr double least_effective_size = 8;
/// Below this many rows and two for each column, a fit is reported as doubtful.
inline constexpr double doubtful_size = 20;

// Bounds, set on the bounded known densities.

/// A density p ∝ tᵃ vanishes at its bound if a is this many standard errors above 0.
inline constexpr double vanishing_significance = 1.4;
/// Windows agree on the slope at a bound if they lie within this many standard errors.
inline constexpr double slope_agreement = 3.5;
/// An axis is levelled only for a slope of this many standard errors.
inline constexpr double slope_significance = 2.2;
/// A bound is no mirror if the ninth decile is this many times as far from it as the first. The
/// exponential's ratio is 22.
inline constexpr double widest_mirrored = 60;
/// The scale, in interquartile ranges, of the stretch at one end when the other is a mirror.
inline constexpr double stretch_beside_mirror = 2.5;

// Mixtures. The figures for one and two dimensions were set on the known densities, and the others
// on the real tables.

/// The rows that each prior of EM is worth; see `Em::maximise`.
constexpr double floor_rows(double d) { return d <= 2 ? d + 0.5 : 1; }
constexpr double shape_rows(double d) { return d <= 2 ? 0 : 0.8 * d; }
constexpr double weight_rows(double d) { return d <= 2 ? 4 : 1; }
/// In a local estimate the first prior fades beyond this many rows for each axis, which lets a
/// component follow a floor or a ceiling.
inline constexpr double prior_reach = 1.3;
/// A step of growth also adds a narrow component, in up to this many dimensions, if that promises
/// this many nats.
inline constexpr int most_bump_dimensions = 12;
inline constexpr double least_bump_gain = 4;
/// Nats for each parameter that a search placed, and for each of a warp. AIC's price is 1.
inline constexpr double component_price = 1.65;
inline constexpr double warp_price = 1.2;
/// The precision of the prior on a warp's skew, tail, curve and flare.
inline constexpr double warp_stiffness = 8;
/// A mixture that is this many nats behind the best has 1 / e of its weight in the blend.
inline constexpr double blend_temperature = 2.5;

// The global bandwidth, set on the known densities.

/// The spectrum holds signal where its power is this many times that of the noise.
inline constexpr double signal_threshold = 2.5;
/// The range of the empirical correction's gain, and its pilot in bandwidths.
inline constexpr double least_gain = -5;
inline constexpr double most_gain = 1.5;
inline constexpr double gain_pilot = 1.4;

// Local estimates, set on the real tables. The likelihood is flat around these values.

/// The nats that an asinh must gain, for its two parameters and their search.
inline constexpr double transform_price = 4;
inline constexpr int folds = 4;
/// The most rows that estimates are judged on.
constexpr std::ptrdiff_t validation_rows(std::ptrdiff_t d) { return d <= 128 ? 4096 : 32 * d; }
/// Each step of growth adds this share of the components, and runs EM until a step gains less than
/// `em_enough` nats for each new parameter.
inline constexpr double growth = 0.5;
inline constexpr int em_steps = 16;
inline constexpr double em_enough = 0.02;
/// Growth ends after this many steps in a row without a better fit.
inline constexpr int misses = 2;
/// The steps of EM that carry a fold's mixture to the whole sample. They ignore rows that it would
/// give with a chance below exp(−outlier_rarity).
inline constexpr int refit_steps = 8;
inline constexpr double outlier_rarity = 60;
/// A kernel's covariance, as a multiple of its component's. Those above 1 give heavier tails.
inline constexpr std::array<double, 6> smoothings{0.06, 0.2, 0.5, 1, 2.25, 6.25};
/// A row has no kernel in a component with less than this share of it.
inline constexpr double least_responsibility = 0.02;
/// In validation a component is tried on the rows of which it has this share, at this tolerance.
inline constexpr double least_tried = 1e-4;
inline constexpr double trial_tolerance = 1e-3;
/// The nats that a row must lose to narrower kernels for still narrower ones to be skipped. A
/// density so much lower has no effect on the stack.
inline constexpr double hopeless_loss = 12;
/// A nearest-neighbour kernel's mean squared radius, over that of the third nearest row. It is
/// tried in two and three dimensions, once the mixtures have grown this large.
inline constexpr double neighbour_variance = 0.5;
inline constexpr int least_components_for_neighbours = 12;
/// The tail holds this many rows' weight. Its kernels are these multiples of the sample's spread.
inline constexpr double tail_rows = 0.5;
inline constexpr std::array<double, 5> tail_scales{1e4, 600, 60, 10, 2.5};

// Refits, set on drifting normals and mixtures of 100 to 2,000 rows in one to four dimensions.

/// The steps of EM that carry a mixture to new rows.
inline constexpr int warm_steps = 4;
/// The smoothing of the mixture that stands in for a global estimate.
inline constexpr double warm_smoothing = 0.7;
/// Choices are made afresh if one more component would gain this many nats a row.
inline constexpr double warm_loss = 0.02;

// Discrete axes, set on simulated tables and on real ones with categories and counts.

/// The most codes that an integer column has, strata that a table has, and cells that they share.
inline constexpr int most_integer_codes = 32;
inline constexpr int most_strata = 48;
inline constexpr int most_cells = 4096;
/// A stratum is split if a mean or a variance differs between the halves by a χ² of this much, with
/// more for each comparison. Each half keeps some rows.
inline constexpr double split_significance = 6;
inline constexpr double least_stratum_rows = 4;
/// Correlations are compared among the first so many continuous columns, which bounds the cost.
inline constexpr int most_multiplied_columns = 24;
/// The rows that the whole table's frequencies, or its values, are worth in each stratum.
inline constexpr double borrowed_rows = 0.25;
/// A stratum's tail, as a share of a whole estimate's.
inline constexpr double stratum_tail = 0.1;

// Stacking. Likelihood alone would cost a tenth more squared error on the known densities. These
// are the weakest preferences for the global estimate that avoid that loss.

/// The nats by which the global estimate starts ahead. If its noise costs fewer, no other is tried.
inline constexpr double head_start = 6;
/// A prior of this many rows, which the global estimate explains better by `prior_nats` each.
inline constexpr double prior_rows = 2;
inline constexpr double prior_nats = 3;
/// The nats that each further estimate must gain, and more for each e-fold of rows that validation
/// has not seen, whose estimate is finer than it can judge.
inline constexpr double estimate_price = 0.5;
inline constexpr double unseen_price = 0.5;

}  // namespace sdkde::detail::tuning
