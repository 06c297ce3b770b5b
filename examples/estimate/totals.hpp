// The rows that a spreadsheet adds below its data.
#pragma once

#include <Eigen/Core>
#include <string_view>

#include "row_parser.hpp"

namespace estimate {

/// The row's first cell that is not empty, if it is a word such as "Total" or "Mean"; or nothing.
std::string_view summary_label(const Row& row);

/// Whether the last value is the sum of the others, but for rounding. NaN stands for no value.
bool ends_in_sum(const Eigen::Ref<const Eigen::ArrayXd>& column);

/// Whether the last value is so far beyond the others that it cannot be their sum by chance.
bool ends_far_out(const Eigen::Ref<const Eigen::ArrayXd>& column);

}  // namespace estimate
