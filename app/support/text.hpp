#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace chika::bench {

// Whether two keys or keywords are the same but for letter case, '_', '-' and spaces.
bool SameWord(std::string_view a, std::string_view b);

// The end of a message about an unknown word: "; did you mean 'x'?", or else the choices if they are few.
std::string Suggest(std::string_view word, std::span<const std::string_view> choices);

// Users' text made safe for a terminal: control characters and stray bytes become visible escapes.
std::string Printable(std::string_view text);
// The same for a message: in quotes, and cut short if long.
std::string Quoted(std::string_view text);

std::string_view Trim(std::string_view text);
// The trimmed pieces between separators, empty ones too.
std::vector<std::string_view> Split(std::string_view text, char separator);
// A finite number that is the whole of `text`.
std::optional<double> ParseNumber(std::string_view text);

// 1,234,567
std::string FormatCount(uint64_t count);
// "1 task", "2,000 tasks"
std::string Counted(uint64_t count, std::string_view noun, std::string_view pluralEnding = "s");

}  // namespace chika::bench
