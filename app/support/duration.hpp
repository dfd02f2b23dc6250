#pragma once

#include <string>
#include <string_view>

namespace chika::bench {

// Converts "10us", "1.5 ms" or "0" to nanoseconds, rounded to the picosecond. Throws InputError, whose message does not
// say where the text came from.
double ParseDuration(std::string_view text);

// Formats a duration for display, with three significant digits: "12.3 us".
std::string FormatDuration(double nanoseconds);
// Formats a duration for a file, so that ParseDuration reads it back exactly to the picosecond.
std::string ExactDuration(double nanoseconds);

}  // namespace chika::bench
