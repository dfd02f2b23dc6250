// Floating-point numbers as text, in any locale. std::to_chars would do, but macOS has that only from version 13.3.
#pragma once

#include <string>

namespace chika::profiler::detail {

// Formats the value with that many digits after the decimal point.
std::string FixedText(double value, int decimals);
// Formats the value with the fewest digits that parse back to the same number.
std::string ShortestText(double value);

}  // namespace chika::profiler::detail
