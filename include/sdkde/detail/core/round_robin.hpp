#pragma once

#include <algorithm>

#include "job.hpp"

namespace sdkde::detail {

/// Blocks of work that must each meet every other, where a meeting writes to both. They are dealt
/// into teams, which play a round-robin tournament. No two matches of a round share a block, so
/// there are no locks, and the order of every sum is fixed.
class RoundRobin {
 public:
  RoundRobin(Index blocks, const Job& job)
      : blocks_(blocks),
        teams_(std::min(round_up(blocks, 2), std::max(16 * job.threads(), blocks / 16 * 2))) {}

  /// Block i is in team i % teams().
  Index teams() const { return teams_; }

  /// Calls meet(i, j) once for each pair of blocks. Each block meets itself before any other.
  void run(const Job& job, FunctionRef<void(Index, Index)> meet) const {
    job.step(0, teams_).for_each(teams_, [&](Index team) {
      for (Index i = team; i < blocks_; i += teams_) {
        for (Index j = i; j >= 0; j -= teams_) meet(i, j);
      }
    });
    const Index circle = teams_ - 1;
    for (Index round = 0; round < circle; ++round) {
      job.step(round + 1, teams_).for_each(teams_ / 2, [&](Index match) {
        const Index away = match == 0 ? circle : (round + circle - match) % circle;
        for (Index i = (round + match) % circle; i < blocks_; i += teams_) {
          for (Index j = away; j < blocks_; j += teams_) meet(i, j);
        }
      });
    }
  }

 private:
  Index blocks_;
  Index teams_;
};

}  // namespace sdkde::detail
