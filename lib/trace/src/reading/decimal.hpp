#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace chika::trace::detail {

// Sums and differences of two values within this cannot overflow. As nanoseconds since 1970 it is the year 2096.
inline constexpr int64_t kLargestDecimal = 4'000'000'000'000'000'000;

// A JSON number times 10^shift, rounded to a whole number, without passing through a double.
// Nothing if it is no number, or is beyond kLargestDecimal.
std::optional<int64_t> ParseDecimal(std::string_view text, int shift);

}  // namespace chika::trace::detail
