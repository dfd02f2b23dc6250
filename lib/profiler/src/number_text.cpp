#include <chika/profiler/detail/number_text.hpp>

#include <cstdio>
#include <cstdlib>
#include <limits>

namespace chika::profiler::detail {
namespace {

// printf writes the decimal point of the program's locale, which may be a comma or several bytes.
std::string WithPlainPoint(std::string text) {
    const size_t point = text.find_first_not_of("-0123456789");
    const size_t fraction = text.find_first_of("0123456789", point);
    if (fraction != std::string::npos && text[point] != 'e') text.replace(point, fraction - point, 1, '.');
    return text;
}

}  // namespace

std::string FixedText(double value, int decimals) {
    char text[400];  // the largest double has 309 digits
    std::snprintf(text, sizeof text, "%.*f", decimals, value);
    return WithPlainPoint(text);
}

std::string ShortestText(double value) {
    using Limits = std::numeric_limits<double>;
    char text[40];
    for (int digits = Limits::digits10; digits <= Limits::max_digits10; ++digits) {
        std::snprintf(text, sizeof text, "%.*g", digits, value);
        if (std::strtod(text, nullptr) == value) break;
    }
    return WithPlainPoint(text);
}

}  // namespace chika::profiler::detail
