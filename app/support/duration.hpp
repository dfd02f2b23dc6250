#pragma once

#include <string>
#include <string_view>

namespace chika::bench {

// "10us", "1.5 ms" or "0" in nanoseconds, to the picosecond. Throws InputError, with no place in the message.
double ParseDuration(std::string_view text);

// For people, to three figures: "12.3 us".
std::string FormatDuration(double nanoseconds);
// For files: ParseDuration reads it back to the picosecond.
std::string ExactDuration(double nanoseconds);

}  // namespace chika::bench
