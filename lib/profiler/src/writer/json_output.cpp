#include "writer/json_output.hpp"

#include <chika/profiler/detail/number_text.hpp>
#include <chika/profiler/detail/utf8.hpp>

#include <cmath>

namespace chika::profiler::detail {

std::string QuoteJson(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : ValidUtf8(text)) {
        if (static_cast<unsigned char>(c) < 0x20) {
            quoted += {'\\', 'u', '0', '0', c < 0x10 ? '0' : '1', "0123456789abcdef"[c & 0xf]};
        } else {
            if (c == '"' || c == '\\') quoted += '\\';
            quoted += c;
        }
    }
    return quoted + '"';
}

std::string JsonNumber(double value) {
    return std::isfinite(value) ? ShortestText(value) : "null";
}

JsonOutput& JsonOutput::operator<<(Microseconds time) {
    const auto digit = [&](int64_t place) { return static_cast<char>('0' + time.ns / place % 10); };
    const char fraction[] = {'.', digit(100), digit(10), digit(1)};
    return *this << static_cast<uint64_t>(time.ns / 1000) << std::string_view(fraction, sizeof fraction);
}

}  // namespace chika::profiler::detail
