#include "scenario/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/duration.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

// Returns the position of `word`, or words.size(). An exact match is tried first, because it is common and cheaper.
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

Fields::Fields(JsonValue object, Words keys, const Bindings& bindings, ErrorList& errors)
    : m_object(object), m_keys(keys), m_bindings(bindings), m_errors(errors) {
    for (const JsonValue member : object.AsObject()) {
        const std::string_view key = member.Key();
        const size_t position = PositionOf(key, keys);
        if (position == keys.size()) {
            const std::string suggestion = Suggest(key, keys);
            m_suggestions += suggestion;
            errors.Add(member, fmt::format("unknown key {}{}", Quoted(key), suggestion));
        } else if (const auto& earlier = m_unread.at(position)) {
            errors.Add(member, fmt::format("the key {} is repeated; it first appears as {}", Quoted(key),
                                           Quoted(earlier->Key())));
        } else {
            m_unread[position] = member;
        }
    }
}

bool Fields::HasUnread(std::string_view key) const {
    return m_unread.at(PositionOf(key, m_keys)).has_value();
}

std::optional<JsonValue> Fields::Take(std::string_view key) {
    const auto member = std::exchange(m_unread.at(PositionOf(key, m_keys)), std::nullopt);
    if (!member) return std::nullopt;
    const JsonValue value = m_bindings.Resolve(*member);
    return value.Is(JsonKind::Null) ? std::nullopt : std::optional(value);
}

void Fields::NoteMissing(std::string_view key, std::string_view owner) const {
    // A key that is missing because it was misspelt has its error already.
    if (m_suggestions.find(Quoted(key) + '?') != std::string::npos) return;
    m_errors.Add(m_object, fmt::format("{} needs \"{}\"", owner, key));
}

void Fields::RefuseTheRest(std::string_view owner) const {
    for (const auto& member : m_unread) {
        if (member && !member->Is(JsonKind::Null)) {
            m_errors.Add(*member, fmt::format("{} does not apply to {}", Quoted(member->Key()), owner));
        }
    }
}

void Fields::Read(std::string_view key, bool& field) {
    With(key, [&](JsonValue value) { field = value.AsBool(); });
}

void Fields::Read(std::string_view key, std::string& field) {
    With(key, [&](JsonValue value) { field = UnescapeDollar(std::string(value.AsString())); });
}

void Fields::RequireCount(std::string_view key, std::string_view owner, uint32_t& field, uint32_t least,
                          uint32_t most) {
    Require(key, owner, [&](JsonValue value) { field = static_cast<uint32_t>(value.AsCount(least, most)); });
}

std::string ReadName(JsonValue value) {
    if (value.AsString().empty()) value.Fail("a name cannot be empty");
    return UnescapeDollar(std::string(value.AsString()));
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
