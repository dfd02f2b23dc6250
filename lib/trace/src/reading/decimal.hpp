#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace chika::trace::detail {

// Sums and differences of two values within this cannot overflow. As nanoseconds since 1970 it is the year 2096.
inline constexpr int64_t kLargestDecimal = 4'000'000'000'000'000'000;

// Returns a JSON number multiplied by 10^shift and rounded to an integer, without passing through a double. Returns
// nothing if the text is not a number, or if the result is beyond kLargestDecimal.
std::optional<int64_t> ParseDecimal(std::string_view text, int shift);

}  // namespace chika::trace::detail
