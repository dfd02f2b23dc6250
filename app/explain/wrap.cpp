#include "explain/wrap.hpp"

#include "support/text.hpp"

namespace chika::bench {

std::string Wrapped(std::string_view text, size_t indent) {
    constexpr size_t kColumns = 100;
    const std::string printable = Printable(text);
    std::string lines;
    for (std::string_view rest = printable; !rest.empty();) {
        // A word that is longer than a line stays whole.
        size_t end = rest.size() + indent <= kColumns ? rest.size() : rest.rfind(' ', kColumns - indent);
        if (end == std::string_view::npos) end = std::min(rest.find(' '), rest.size());
        lines.append(indent, ' ').append(rest.substr(0, end)).append("\n");
        rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    return lines;
}

}  // namespace chika::bench
