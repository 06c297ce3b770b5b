#pragma once

#include <optional>
#include <string>
#include <vector>

#include "errors.hpp"

namespace sdkde {

/// Something that a fit decided on its own.
struct Diagnostic {
  /// What it is about. Saved files hold these by number, so new kinds go last.
  enum class Kind {
    diagonal_bandwidth,  ///< the sample, or its bounds, cannot bear a full bandwidth matrix
    zero_iqr,            ///< a column's interquartile range is 0, so its scale is the deviation
    rounded_values,      ///< a column is rounded, and the estimate smooths over its steps
    repeated_rows,       ///< repeated or nearly repeated rows count as one when choosing
    rule_of_thumb,       ///< a data-driven selector gave way to a rule
    chosen_score,        ///< what a learned score settled on
    bent_axis,           ///< kernels are summed on a transform of a column
    other,               ///< from a user's own selector or score
    chosen_parts,        ///< what the automatic method's estimate is made of
    point_mass,          ///< one value holds much of a column, and is drawn as a narrow peak
    autocorrelated,      ///< successive rows are correlated, as in a Markov chain
    doubtful,            ///< the sample is too small or too dependent to trust the estimate
  };

  /// What it is about, for programs to test.
  Kind kind;
  /// The same in words, for people to read.
  std::string message;
  /// The column that it is about, counted from 0, if it is about one.
  std::optional<Index> column{};
};

/// All that one fit decided.
using Diagnostics = std::vector<Diagnostic>;

}  // namespace sdkde
