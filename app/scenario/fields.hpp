// Reading one object of a scenario: forgiving of spelling, strict about meaning, with "$name" filled in.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "scenario/words.hpp"
#include "support/json.hpp"
#include "support/parameter.hpp"

namespace chika::bench {

// The values that "$name" stands for at one point of a sweep.
class Bindings {
public:
    Bindings(const Parameters& parameters, std::string_view source);

    // The parameter's value if `value` is "$name", else `value`.
    JsonValue Resolve(JsonValue value) const;

private:
    std::vector<std::string_view> m_names;
    std::deque<JsonDocument> m_values;
};

// Text that really starts with '$' is written with two.
std::string EscapeDollar(std::string_view text);
std::string UnescapeDollar(std::string text);

class Fields {
public:
    // Fails on a key that is not among `keys`, or is there twice.
    Fields(JsonValue object, Words keys, const Bindings& bindings);

    const Bindings& GetBindings() const { return m_bindings; }
    JsonValue Object() const { return m_object; }

    bool HasUnread(std::string_view key) const;
    // Each key is read once. A null counts as absent.
    std::optional<JsonValue> Find(std::string_view key);
    // `owner` says in the message who needs the key: "a burst".
    JsonValue Require(std::string_view key, std::string_view owner);
    // Fails on a key that nothing has asked for.
    void RefuseTheRest(std::string_view owner) const;

    // Each leaves `field` alone if the key is absent.
    void Read(std::string_view key, bool& field);
    void Read(std::string_view key, std::string& field);
    template <class Number>
    void ReadCount(std::string_view key, Number& field, uint32_t least, uint32_t most) {
        if (const auto value = Find(key)) field = static_cast<uint32_t>(value->AsCount(least, most));
    }
    template <class Enum>
    void ReadWord(std::string_view key, Enum& field);

private:
    static constexpr size_t kMostKeys = 32;

    JsonValue m_object;
    Words m_keys;
    const Bindings& m_bindings;
    std::array<std::optional<JsonValue>, kMostKeys> m_unread;
};

size_t ReadChoice(JsonValue value, Words choices);
double ReadDuration(JsonValue value);

template <class Enum>
Enum ReadWord(JsonValue value) {
    return static_cast<Enum>(ReadChoice(value, WordsOf(Enum{})));
}

template <class Enum>
void Fields::ReadWord(std::string_view key, Enum& field) {
    if (const auto value = Find(key)) field = bench::ReadWord<Enum>(*value);
}

}  // namespace chika::bench
