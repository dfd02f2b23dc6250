#include "support/name_pattern.hpp"

#include <fmt/format.h>

#include <regex>

#include "support/error.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

// std::regex recurses for each character of the pattern and of the name, so long ones could overflow the stack.
constexpr size_t kLongestSearched = 1000;

}  // namespace

NamePattern::NamePattern(std::string text) : m_text(std::move(text)) {
    if (m_text.size() > kLongestSearched) {
        throw InputError(fmt::format("--only is longer than the limit of {} bytes", FormatCount(kLongestSearched)));
    }
    try {
        m_search = [expression = std::regex(m_text)](std::string_view name) {
            name = name.substr(0, kLongestSearched);
            return std::regex_search(name.begin(), name.end(), expression);
        };
    } catch (const std::regex_error&) {  // NOLINT(bugprone-empty-catch): "Update(" is still a part of a name
    }
}

bool NamePattern::Matches(std::string_view name) const {
    return name.find(m_text) != std::string_view::npos || (m_search && m_search(name));
}

void NamePattern::RefuseAsUnmatched(std::string_view example) const {
    throw InputError(
        fmt::format("--only {} matches no case: it takes a regular expression or a part of a name, such as {}",
                    Quoted(m_text), Quoted(example)));
}

}  // namespace chika::bench
