// What the text of one cell means.
#pragma once

#include <optional>
#include <string_view>

namespace estimate {

std::string_view trim(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
bool is_missing(std::string_view cell);

/// The number that fills the cell, which may be infinite but is never NaN.
std::optional<double> to_number(std::string_view cell, char decimal_mark);

/// The same for a number with marks between its thousands: 1,234.5 or 1.234,5 or 1 234,5.
std::optional<double> to_grouped_number(std::string_view cell, char decimal_mark);

/// Whether the cell is a number with this decimal mark, grouped or not.
bool is_number(std::string_view cell, char decimal_mark);

/// Whether it is one with either mark.
bool looks_numeric(std::string_view cell);

/// Neither a number nor a missing value.
bool is_text(std::string_view cell);

/// A word such as "Total" or "Mean", with or without a colon.
bool is_summary_label(std::string_view cell);

/// A number with a unit or a sign that cannot be read, such as 12%, $5, 3 kg, (7) or <0.1.
bool is_quantity(std::string_view cell);

}  // namespace estimate
