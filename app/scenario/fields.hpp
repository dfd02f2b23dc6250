// Reads one JSON object of a scenario. Keys match regardless of case and separators, unknown keys are errors, and
// "$name" is replaced by the value of that parameter.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "scenario/errors.hpp"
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

// A leading '$' refers to a parameter, so literal text that starts with '$' is written with "$$".
std::string EscapeDollar(std::string_view text);
std::string UnescapeDollar(std::string text);

// The members of one object. A mistake in one of them goes into the list of errors, and the others are still read.
class Fields {
public:
    // Records an error for each unknown or duplicate key. Throws InputError if `object` is not a JSON object.
    Fields(JsonValue object, Words keys, const Bindings& bindings, ErrorList& errors);

    // Returns the fields of a nested object, which share these bindings and this error list.
    Fields Nested(JsonValue object, Words keys) const { return {object, keys, m_bindings, m_errors}; }
    const Bindings& GetBindings() const { return m_bindings; }
    ErrorList& Errors() const { return m_errors; }
    JsonValue Object() const { return m_object; }

    bool HasUnread(std::string_view key) const;
    // Calls read(value) and returns true, unless the key is absent. Each key is read once. A null counts as absent.
    template <class Read>
    bool With(std::string_view key, const Read& read) {
        bool isPresent = true;
        m_errors.Attempt([&] {
            const std::optional<JsonValue> value = Take(key);
            isPresent = value.has_value();
            if (value) read(*value);
        });
        return isPresent;
    }
    // Like With, but a missing key is an error. `owner` names the object in the message, for example "a burst".
    template <class Read>
    void Require(std::string_view key, std::string_view owner, const Read& read) {
        if (!With(key, read)) NoteMissing(key, owner);
    }
    // Calls read(item) for each item of a list. A single value is treated as a list of one item.
    template <class Read>
    void ForEachItem(JsonValue list, const Read& read) const {
        const auto attempt = [&](JsonValue item) { m_errors.Attempt([&] { read(m_bindings.Resolve(item)); }); };
        if (!list.Is(JsonKind::Array)) return attempt(list);
        for (const JsonValue item : list) attempt(item);
    }
    // Records an error for each key that has not been read.
    void RefuseTheRest(std::string_view owner) const;

    // Each leaves `field` alone if the key is absent.
    void Read(std::string_view key, bool& field);
    void Read(std::string_view key, std::string& field);
    template <class Number>
    void ReadCount(std::string_view key, Number& field, uint32_t least, uint32_t most) {
        With(key, [&](JsonValue value) { field = static_cast<uint32_t>(value.AsCount(least, most)); });
    }
    void RequireCount(std::string_view key, std::string_view owner, uint32_t& field, uint32_t least, uint32_t most);
    template <class Enum>
    void ReadWord(std::string_view key, Enum& field);

private:
    static constexpr size_t kMostKeys = 32;

    std::optional<JsonValue> Take(std::string_view key);
    void NoteMissing(std::string_view key, std::string_view owner) const;

    JsonValue m_object;
    Words m_keys;
    const Bindings& m_bindings;
    ErrorList& m_errors;
    std::array<std::optional<JsonValue>, kMostKeys> m_unread;
    std::string m_suggestions;  // the "did you mean" suggestions made so far for unknown keys
};

// The name of a thread, a lock or some data.
std::string ReadName(JsonValue value);
size_t ReadChoice(JsonValue value, Words choices);
double ReadDuration(JsonValue value);

template <class Enum>
Enum ReadWord(JsonValue value) {
    return static_cast<Enum>(ReadChoice(value, WordsOf(Enum{})));
}

template <class Enum>
void Fields::ReadWord(std::string_view key, Enum& field) {
    With(key, [&](JsonValue value) { field = bench::ReadWord<Enum>(value); });
}

}  // namespace chika::bench
