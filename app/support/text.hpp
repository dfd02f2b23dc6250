#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace chika::bench {

// Whether two keys or keywords are equal, ignoring letter case, '_', '-' and spaces.
bool SameWord(std::string_view a, std::string_view b);

// Returns the end of a message about an unknown word. That is "; did you mean 'x'?" if a choice is similar, and
// otherwise a list of the choices if there are few.
std::string Suggest(std::string_view word, std::span<const std::string_view> choices);

// Users' text made safe for a terminal: control characters and stray bytes become visible escapes.
std::string Printable(std::string_view text);
// Like Printable, but adds quotes and truncates long text, for use in a message.
std::string Quoted(std::string_view text);

std::string_view Trim(std::string_view text);
// Splits the text at each separator and trims the pieces. Empty pieces are kept.
std::vector<std::string_view> Split(std::string_view text, char separator);
// Returns nullopt unless all of `text` is one finite number.
std::optional<double> ParseNumber(std::string_view text);

// 1,234,567
std::string FormatCount(uint64_t count);
// "1 task", "2,000 tasks"
std::string Counted(uint64_t count, std::string_view noun, std::string_view pluralEnding = "s");

}  // namespace chika::bench
