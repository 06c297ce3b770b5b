#pragma once

#include "core/basics.hpp"

namespace sdkde::detail::tuning {

inline double env(const char* name, double value) {
  const char* s = std::getenv(name);
  return s ? std::atof(s) : value;
}
#define T(name, value) inline const double name = env(#name, value);
T(slope_agreement, 3.5)
T(slope_significance, 2.2) T(least_evenly_spaced, 0.35) T(least_tie_count, 0.25)
    T(least_distinct_rows, 20) T(heap_ratio, 1.5) T(point_mass_ratio, 8) T(point_mass_width, 0.02)
        T(chain_significance, 3.5) T(least_chain_time, 1.5) T(most_near_copies, 12)
            T(level_pair_growth, 0.3) T(least_effective_size, 8) T(floor_rows, 1)
                T(floor_divisor, 1) T(shape_rows, 0.5) T(shape_gain, 1) T(shape_divisor, 1)
                    T(halo, 0) T(warp_price, 1.2) T(blend_temperature, 2.5) T(component_price, 1.65)
                        T(warp_stiffness, 8) T(transform_price, 4) T(widest_mirrored, 60)
                            T(rounds, 1) T(head_start, 0) T(expert_price, 0.5) T(misses, 2)
                                T(members, 1) T(a1, 0.5) T(a2, 0.2) T(a3, 0.06) T(w1, 1.5)
                                    T(w2, 2.5) T(tail_weight, 0.25) T(folds, 4) T(em_steps, 16)
                                        T(growth, 0.5) T(refit, 8) T(prior, 0) T(inflate, 0)
                                            T(verbose, 0) T(size_price, 0) T(signal_threshold, 2.5)
                                                T(least_gain, -5) T(most_gain, 1.5)
                                                    T(gain_pilot, 1.4) T(near_bound, 8)
                                                        T(mixed_opening, 1) T(least_responsibility,
                                                                              0.02) T(stretch, 8)
                                                            T(em_enough, 0.02) T(least_tried, 1e-4)
                                                                T(trial_tolerance, 1e-3)
                                                                    T(least_progress, 0)
                                                                        T(low_rows, 4096)
                                                                            T(chain_rows, 1)
                                                                                T(doubtful_size, 20)
#undef T

}  // namespace sdkde::detail::tuning
