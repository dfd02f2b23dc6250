#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace chika::bench {

// What --only takes: a part of a name, or a regular expression that is found in it. An empty one matches every name.
class NamePattern {
public:
    NamePattern() = default;
    // Throws InputError if it is absurdly long.
    explicit NamePattern(std::string text);

    bool Matches(std::string_view name) const;
    // Throws InputError, saying that it matches nothing. `example` is a name that could have been meant.
    [[noreturn]] void RefuseAsUnmatched(std::string_view example) const;

private:
    std::string m_text;
    std::function<bool(std::string_view)> m_search;  // not set if the text is no regular expression
};

}  // namespace chika::bench
