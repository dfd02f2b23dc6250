#include <chika/trace/detail/text.hpp>

#include <chika/profiler/detail/number_text.hpp>

#include <cmath>

namespace chika::trace::detail {

std::string FormatDuration(int64_t ns) {
    constexpr std::string_view kUnits[] = {" ns", " us", " ms", " s"};
    auto value = static_cast<double>(ns);
    size_t unit = 0;
    for (; std::abs(value) >= 999.5 && unit + 1 < std::size(kUnits); ++unit) value /= 1000;
    const int decimals = unit == 0 || std::abs(value) >= 99.95 ? 0 : std::abs(value) >= 9.995 ? 1 : 2;
    return FormatFixed(value, decimals).append(kUnits[unit]);
}

std::string FormatCount(uint64_t count) {
    std::string digits = std::to_string(count);
    for (size_t place = digits.size(); place > 3; place -= 3) digits.insert(place - 3, 1, ',');
    return digits;
}

std::string FormatCount(uint64_t count, std::string_view noun) {
    return FormatCount(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::string FormatShare(double share) {
    return FormatFixed(share * 100, 0) + "%";
}

std::string Quote(std::string_view name) {
    return std::string(1, '"').append(name).append(1, '"');
}

std::string FormatFixed(double value, int decimals) {
    return profiler::detail::FixedText(value, decimals);
}

}  // namespace chika::trace::detail
