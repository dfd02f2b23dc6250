#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <chika/profiler/detail/utf8.hpp>
#include <cmath>
#include <numeric>

namespace chika::bench {
namespace {

bool IsSeparator(char letter) {
    return letter == '_' || letter == '-' || letter == ' ';
}
char Lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

std::string Fold(std::string_view word) {
    std::string folded;
    for (const char letter : word) {
        if (!IsSeparator(letter)) folded += Lower(letter);
    }
    return folded;
}

// Insertions, deletions, changes and swaps of neighbours each count one.
size_t EditDistance(std::string_view a, std::string_view b) {
    std::vector<size_t> older(b.size() + 1), previous(b.size() + 1), row(b.size() + 1);
    std::iota(row.begin(), row.end(), size_t{0});
    for (size_t i = 1; i <= a.size(); ++i) {
        older.swap(previous);
        previous.swap(row);
        row[0] = i;
        for (size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] != b[j - 1])});
            const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
        }
    }
    return row.back();
}

bool IsContinuation(char byte) {
    return (static_cast<unsigned char>(byte) & 0xc0) == 0x80;
}

// Returns the length in bytes of the first UTF-8 character of `text`, or 0 if it is invalid or not printable.
size_t PrintableLength(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
    const std::string_view character = text.substr(0, lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2);
    if (lead < 0xc0 || profiler::detail::ValidUtf8(character) != character) return 0;
    // These are U+0080 to U+009F, which are control characters, and U+FFFE and U+FFFF, which XML forbids.
    const bool isUnsafe = character < "\xc2\xa0" || character == "\xef\xbf\xbe" || character == "\xef\xbf\xbf";
    return isUnsafe ? 0 : character.size();
}

}  // namespace

bool SameWord(std::string_view a, std::string_view b) {
    for (size_t i = 0, j = 0;; ++i, ++j) {
        while (i < a.size() && IsSeparator(a[i])) ++i;
        while (j < b.size() && IsSeparator(b[j])) ++j;
        if (i == a.size() || j == b.size()) return i == a.size() && j == b.size();
        if (Lower(a[i]) != Lower(b[j])) return false;
    }
}

std::string Suggest(std::string_view word, std::span<const std::string_view> choices) {
    constexpr size_t kLongestCompared = 64;
    constexpr size_t kMostListed = 28;
    constexpr size_t kMostCompared = 200'000;

    const std::string folded = Fold(word.substr(0, kLongestCompared));
    size_t leastDistance = std::max<size_t>(folded.size() / 3, 1) + 1;
    std::optional<std::string_view> nearest;
    for (const std::string_view choice : choices.first(std::min(choices.size(), kMostCompared))) {
        const size_t distance = EditDistance(folded, Fold(choice.substr(0, kLongestCompared)));
        if (distance < leastDistance) {
            leastDistance = distance;
            nearest = choice;
        }
    }
    if (nearest) return fmt::format("; did you mean {}?", Quoted(*nearest));
    if (choices.empty() || choices.size() > kMostListed) return "";
    return Printable(fmt::format("; the choices are {}", fmt::join(choices, ", ")));
}

std::string Printable(std::string_view text) {
    std::string printable;
    while (!text.empty()) {
        const size_t length = PrintableLength(text);
        if (length == 0) printable += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
        printable += text.substr(0, length);
        text.remove_prefix(std::max<size_t>(length, 1));
    }
    return printable;
}

std::string Quoted(std::string_view text) {
    size_t length = 100;
    if (text.size() <= length) return fmt::format("'{}'", Printable(text));
    while (length > 0 && IsContinuation(text[length])) --length;
    return fmt::format("'{}...'", Printable(text.substr(0, length)));
}

std::string_view Trim(std::string_view text) {
    constexpr std::string_view kBlank = " \t\r\n";
    const size_t first = text.find_first_not_of(kBlank);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(kBlank) - first + 1);
}

std::vector<std::string_view> Split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (;;) {
        const size_t end = text.find(separator);
        pieces.push_back(Trim(text.substr(0, end)));
        if (end == std::string_view::npos) return pieces;
        text.remove_prefix(end + 1);
    }
}

std::optional<double> ParseNumber(std::string_view text) {
    double number = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
    if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size() || !std::isfinite(number))
        return std::nullopt;
    return number;
}

std::string FormatCount(uint64_t count) {
    return fmt::format("{}", fmt::group_digits(count));
}

std::string Counted(uint64_t count, std::string_view noun, std::string_view pluralEnding) {
    return fmt::format("{} {}{}", FormatCount(count), noun, count == 1 ? "" : pluralEnding);
}

}  // namespace chika::bench
