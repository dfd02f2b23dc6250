#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace chika::bench {

// The argument of --only. It matches a name that contains it, either as a substring or as a regular expression. An
// empty pattern matches every name.
class NamePattern {
public:
    NamePattern() = default;
    // Throws InputError if it is absurdly long.
    explicit NamePattern(std::string text);

    bool Matches(std::string_view name) const;
    // Throws an InputError which says that the pattern matches nothing. The message offers `example` as a valid name.
    [[noreturn]] void RefuseAsUnmatched(std::string_view example) const;

private:
    std::string m_text;
    std::function<bool(std::string_view)> m_search;  // empty if the text is not a valid regular expression
};

}  // namespace chika::bench
