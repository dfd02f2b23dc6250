#include "report/escape.hpp"

#include "support/text.hpp"

namespace chika::bench {
namespace {

void AppendMarkup(std::string& text, char letter) {
    switch (letter) {
        case '&': text += "&amp;"; break;
        case '<': text += "&lt;"; break;
        case '>': text += "&gt;"; break;
        case '"': text += "&quot;"; break;
        default: text += letter;
    }
}

}  // namespace

std::string EscapeMarkup(std::string_view text) {
    std::string escaped;
    for (const char letter : Printable(text)) AppendMarkup(escaped, letter);
    return escaped;
}

std::string EscapeMarkdown(std::string_view text) {
    constexpr std::string_view kSpecial = "\\`*_[]|~$#";
    std::string escaped;
    for (const char letter : Printable(text)) {
        if (kSpecial.find(letter) != std::string_view::npos) escaped += '\\';
        AppendMarkup(escaped, letter);
        // No escape stops GitHub from notifying @name or linking #12, but an invisible word joiner does.
        if (letter == '@' || letter == '#') escaped += "&#8288;";
    }
    return escaped;
}

std::string EscapeCsv(std::string_view text) {
    std::string field = Printable(text);
    if (Trim(field).find_first_of("=+-@") == 0 && !ParseNumber(field)) field.insert(0, "'");
    if (field.find_first_of(",;\"") == std::string::npos) return field;
    std::string quoted = "\"";
    for (const char letter : field) quoted.append(letter == '"' ? 2 : 1, letter);
    return quoted + '"';
}

}  // namespace chika::bench
