#include "scenario/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/duration.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

// The position of `word`, or words.size(). The usual spelling is found without folding.
size_t PositionOf(std::string_view word, Words words) {
    auto found = std::ranges::find(words, word);
    if (found == words.end()) found = std::ranges::find_if(words, [&](auto other) { return SameWord(word, other); });
    return found - words.begin();
}

}  // namespace

Bindings::Bindings(const Parameters& parameters, std::string_view source) {
    for (const Parameter& parameter : parameters) {
        m_names.emplace_back(parameter.name);
        m_values.emplace_back(parameter.json, fmt::format("{}: parameter {}", source, Quoted(parameter.name)),
                              JsonDocument::Lines::Hidden);
    }
}

JsonValue Bindings::Resolve(JsonValue value) const {
    if (!value.Is(JsonKind::String)) return value;
    const std::string_view text = value.AsString();
    if (!text.starts_with('$') || text.starts_with("$$")) return value;
    const std::string_view name = text.substr(1);
    const size_t position = PositionOf(name, m_names);
    if (position == m_names.size()) {
        value.Fail(fmt::format("\"parameters\" has no {}{}", Quoted(name), Suggest(name, m_names)));
    }
    return m_values[position].Root();
}

std::string EscapeDollar(std::string_view text) {
    return fmt::format("{}{}", text.starts_with('$') ? "$" : "", text);
}

std::string UnescapeDollar(std::string text) {
    if (text.starts_with("$$")) text.erase(0, 1);
    return text;
}

Fields::Fields(JsonValue object, Words keys, const Bindings& bindings)
    : m_object(object), m_keys(keys), m_bindings(bindings) {
    for (const JsonValue member : object.AsObject()) {
        const std::string_view key = member.Key();
        const size_t position = PositionOf(key, keys);
        if (position == keys.size()) member.Fail(fmt::format("unknown key {}{}", Quoted(key), Suggest(key, keys)));
        if (const auto& earlier = m_unread.at(position)) {
            member.Fail(fmt::format("the key {} is repeated; it is first as {}", Quoted(key), Quoted(earlier->Key())));
        }
        m_unread[position] = member;
    }
}

bool Fields::HasUnread(std::string_view key) const {
    return m_unread.at(PositionOf(key, m_keys)).has_value();
}

std::optional<JsonValue> Fields::Find(std::string_view key) {
    const auto member = std::exchange(m_unread.at(PositionOf(key, m_keys)), std::nullopt);
    if (!member) return std::nullopt;
    const JsonValue value = m_bindings.Resolve(*member);
    return value.Is(JsonKind::Null) ? std::nullopt : std::optional(value);
}

JsonValue Fields::Require(std::string_view key, std::string_view owner) {
    if (const auto value = Find(key)) return *value;
    m_object.Fail(fmt::format("{} needs \"{}\"", owner, key));
}

void Fields::RefuseTheRest(std::string_view owner) const {
    for (const auto& member : m_unread) {
        if (member && !member->Is(JsonKind::Null)) {
            member->Fail(fmt::format("{} does not apply to {}", Quoted(member->Key()), owner));
        }
    }
}

void Fields::Read(std::string_view key, bool& field) {
    if (const auto value = Find(key)) field = value->AsBool();
}

void Fields::Read(std::string_view key, std::string& field) {
    if (const auto value = Find(key)) field = UnescapeDollar(std::string(value->AsString()));
}

size_t ReadChoice(JsonValue value, Words choices) {
    const std::string_view word = value.AsString();
    const size_t position = PositionOf(word, choices);
    if (position == choices.size()) value.Fail(fmt::format("unknown word {}{}", Quoted(word), Suggest(word, choices)));
    return position;
}

double ReadDuration(JsonValue value) {
    const std::string text = value.Is(JsonKind::String) ? std::string(value.AsString()) : value.Dump();
    try {
        return ParseDuration(text);
    } catch (const InputError& error) {
        value.Fail(error.what());
    }
}

}  // namespace chika::bench
