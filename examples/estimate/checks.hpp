// Flags that cannot be met, refused before any fit.
#pragma once

#include <Eigen/Core>

#include "flags.hpp"
#include "table.hpp"

namespace estimate {

/// Throws if a result would replace an input or another result.
void check_paths(const Flags& flags);

/// Throws if the flags do not suit an estimate of this many columns.
void check_dimension(const Flags& flags, Eigen::Index columns);

/// Throws if a column is discrete and a flag needs continuous ones.
void check_continuity(const Flags& flags, const Table& table);

}  // namespace estimate
