#include "scenario/errors.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace chika::bench {
namespace {

std::string FirstAndCount(const std::vector<std::string>& messages) {
    if (messages.size() == 1) return messages[0];
    return fmt::format("{} (`validate` lists {})", messages[0], Counted(messages.size() - 1, "more error"));
}

}  // namespace

ScenarioErrors::ScenarioErrors(std::vector<std::string> messages)
    : InputError(FirstAndCount(messages)),
      m_messages(std::make_shared<std::vector<std::string>>(std::move(messages))) {}

void ErrorList::Add(std::string message) {
    if (std::ranges::count(m_messages, message) == 0) m_messages.push_back(std::move(message));
    if (m_messages.size() >= kMostErrors) ThrowIfAny();
}

void ErrorList::Add(JsonValue place, std::string_view message) {
    Attempt([&] { place.Fail(message); });
}

void ErrorList::ThrowIfAny() const {
    if (!m_messages.empty()) throw ScenarioErrors(m_messages);
}

}  // namespace chika::bench
