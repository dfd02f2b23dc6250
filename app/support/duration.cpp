#include "support/duration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chika/trace/detail/text.hpp>
#include <cmath>

#include "support/error.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

struct TimeUnit {
    std::string_view symbol;
    double nanoseconds;
};

// Largest first. The last two are the micro sign and the Greek letter, which look alike.
constexpr TimeUnit kTimeUnits[] = {{"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"ns", 1}, {"\u00b5s", 1e3}, {"\u03bcs", 1e3}};

const TimeUnit& UnitFor(double nanoseconds) {
    return *std::ranges::find_if(kTimeUnits, [&](const TimeUnit& unit) {
        return unit.nanoseconds == 1 || std::abs(nanoseconds) >= 0.9995 * unit.nanoseconds;
    });
}

}  // namespace

double ParseDuration(std::string_view text) {
    text = Trim(text);
    const size_t unitStart = std::min(text.find_first_not_of("0123456789.eE+-"), text.size());
    const std::optional<double> number = ParseNumber(text.substr(0, unitStart));
    const std::string_view symbol = Trim(text.substr(unitStart));
    if (number && *number < 0) throw InputError(fmt::format("the duration {} is negative", Quoted(text)));
    if (number && symbol.empty()) {
        if (*number == 0) return 0;
        throw InputError(fmt::format("{0} needs a unit: ns, us, ms or s, as in \"{0}us\"", *number));
    }
    for (const TimeUnit& unit : kTimeUnits) {
        if (!number || !SameWord(symbol, unit.symbol)) continue;
        const double picoseconds = std::round(*number * unit.nanoseconds * 1000);
        if (std::isfinite(picoseconds)) return picoseconds / 1000;
    }
    throw InputError(
        fmt::format("{} is not a duration: write a number and ns, us, ms or s, as in \"2.5us\"", Quoted(text)));
}

std::string FormatDuration(double nanoseconds) {
    // A trace has only whole nanoseconds, but the cost of a task needs decimals to show three digits.
    const double size = std::abs(nanoseconds);
    if (size > 0 && size < 99.95) return fmt::format("{:.{}f} ns", nanoseconds, size < 9.995 ? 2 : 1);
    constexpr double kLongestNs = 9e18;
    return trace::detail::FormatDuration(std::llround(std::clamp(nanoseconds, -kLongestNs, kLongestNs)));
}

std::string ExactDuration(double nanoseconds) {
    const TimeUnit& unit = UnitFor(nanoseconds);
    return fmt::format("{}{}", std::round(nanoseconds * 1000) / (unit.nanoseconds * 1000), unit.symbol);
}

}  // namespace chika::bench
