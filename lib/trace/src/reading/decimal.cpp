#include "reading/decimal.hpp"

#include <algorithm>
#include <charconv>

namespace chika::trace::detail {
namespace {

std::string_view TakeDigits(std::string_view& text) {
    size_t count = 0;
    while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
    const std::string_view digits = text.substr(0, count);
    text.remove_prefix(count);
    return digits;
}

bool TakeCharacter(std::string_view& text, char c) {
    if (!text.starts_with(c)) return false;
    text.remove_prefix(1);
    return true;
}

std::optional<int> ParseExponent(std::string_view text) {
    if (!TakeCharacter(text, 'e') && !TakeCharacter(text, 'E')) return std::nullopt;
    TakeCharacter(text, '+');
    int exponent = 0;
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), exponent);
    if (error != std::errc{} || stop != text.data() + text.size()) return std::nullopt;
    return std::clamp(exponent, -5000, 5000);
}

}  // namespace

std::optional<int64_t> ParseDecimal(std::string_view text, int shift) {
    const bool negative = TakeCharacter(text, '-');
    const std::string_view whole = TakeDigits(text);
    const std::string_view fraction = TakeCharacter(text, '.') ? TakeDigits(text) : std::string_view();
    const std::optional<int> exponent = text.empty() ? 0 : ParseExponent(text);
    if (whole.empty() || !exponent) return std::nullopt;

    const auto digitAt = [&](size_t place) {
        if (place < whole.size()) return whole[place] - '0';
        return place - whole.size() < fraction.size() ? fraction[place - whole.size()] - '0' : 0;
    };
    const int places = static_cast<int>(whole.size()) + shift + *exponent;
    if (places < 0) return 0;
    int64_t value = 0;
    for (size_t place = 0; place < static_cast<size_t>(places); ++place) {
        if (value >= kLargestDecimal / 10) return std::nullopt;
        value = value * 10 + digitAt(place);
    }
    if (digitAt(static_cast<size_t>(places)) >= 5) ++value;
    return negative ? -value : value;
}

}  // namespace chika::trace::detail
