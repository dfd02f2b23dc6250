// Floating-point numbers as text, in any locale. std::to_chars would do, but macOS has that only from version 13.3.
#pragma once

#include <string>

namespace chika::profiler::detail {

// With that many digits after the point.
std::string FixedText(double value, int decimals);
// With as few digits as read back as the same number.
std::string ShortestText(double value);

}  // namespace chika::profiler::detail
