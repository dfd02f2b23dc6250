// How the library's messages spell numbers, for the programs that show them. It changes without notice.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace chika::trace::detail {

// Three significant digits and a unit: "850 ns", "1.25 ms".
std::string FormatDuration(int64_t ns);
// "12,345"
std::string FormatCount(uint64_t count);
// "1 job", "2 jobs"
std::string FormatCount(uint64_t count, std::string_view noun);
// "42%" for 0.42
std::string FormatShare(double share);
// A name from a trace, in double quotes.
std::string Quote(std::string_view name);
// With that many decimals, in any locale.
std::string FormatFixed(double value, int decimals);

}  // namespace chika::trace::detail
