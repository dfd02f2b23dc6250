// Users' text made safe for each kind of output. Control characters become visible, as in Printable.
#pragma once

#include <string>
#include <string_view>

namespace chika::bench {

// For HTML and XML, between tags or in an attribute.
std::string EscapeMarkup(std::string_view text);
// For GitHub's Markdown, in a table cell too.
std::string EscapeMarkdown(std::string_view text);
// One field. What a spreadsheet would take for a formula gets a leading apostrophe.
std::string EscapeCsv(std::string_view text);

}  // namespace chika::bench
