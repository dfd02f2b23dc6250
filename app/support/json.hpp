// JSON as users write it, parsed by nlohmann/json into a tree that its own does not offer: each value knows its line
// and path for messages, repeated keys are refused, and a value takes 32 bytes, so a million-node graph stays small.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace chika::bench {

inline constexpr size_t kMaxJsonDepth = 64;
inline constexpr size_t kMaxJsonValues = 40'000'000;
// The largest whole number that every JSON reader holds exactly.
inline constexpr uint64_t kMaxJsonInteger = (uint64_t{1} << 53) - 1;

enum class JsonKind : uint8_t { Null, Boolean, Number, String, Array, Object };

class JsonDocument;

// A view into a document. Asking for the wrong kind throws an InputError that names the file and the place.
class JsonValue {
public:
    // Visits the items of an array or the members of an object, in the file's order.
    class Iterator;

    JsonKind Kind() const;
    bool Is(JsonKind kind) const { return Kind() == kind; }
    // The key under which an object holds this value.
    std::string_view Key() const;

    bool AsBool() const;
    double AsNumber() const;
    // A whole number within bounds, however it is spelled: 1e6, 128.0.
    uint64_t AsCount(uint64_t least = 0, uint64_t most = kMaxJsonInteger) const;
    std::string_view AsString() const;
    JsonValue AsArray() const;
    JsonValue AsObject() const;

    size_t Size() const;
    Iterator begin() const;
    Iterator end() const;
    // An object's member by its exact key. A null counts as absent.
    std::optional<JsonValue> Find(std::string_view key) const;
    JsonValue At(std::string_view key) const;

    // Compact text, with numbers in one spelling.
    std::string Dump() const;
    // "frame.json:12: steps[2].grain"
    std::string Place() const;
    [[noreturn]] void Fail(std::string_view message) const;

private:
    friend class JsonDocument;

    JsonValue(const JsonDocument* document, uint32_t index) : m_document(document), m_index(index) {}
    void Expect(JsonKind kind) const;

    const JsonDocument* m_document;
    uint32_t m_index;
};

class JsonValue::Iterator {
public:
    explicit Iterator(JsonValue value) : m_value(value) {}
    JsonValue operator*() const { return m_value; }
    Iterator& operator++();
    bool operator==(const Iterator& other) const { return m_value.m_index == other.m_value.m_index; }

private:
    JsonValue m_value;
};

class JsonDocument {
public:
    // Hidden for a fragment, whose lines are not those of any file.
    enum class Lines { Shown, Hidden };

    // Accepts comments and a byte-order mark. `source` starts every message. Throws InputError.
    JsonDocument(std::string_view text, std::string_view source, Lines lines = Lines::Shown);
    JsonDocument(const JsonDocument&) = delete;
    JsonDocument& operator=(const JsonDocument&) = delete;

    JsonValue Root() const { return {this, 0}; }
    size_t ValueCount() const { return m_entries.size(); }

private:
    friend class JsonValue;
    class Builder;

    struct Slice {
        uint32_t offset, length;
    };

    // In the file's order: a container is followed by all that it holds, up to `end`.
    struct Entry {
        union {
            double number;
            Slice text;
        };
        Slice key;
        uint32_t end;
        uint32_t size;
        uint32_t line;
        JsonKind kind;
    };

    JsonValue ValueAt(uint32_t index) const { return {this, index}; }
    std::string_view TextOf(Slice slice) const { return {m_strings.data() + slice.offset, slice.length}; }
    std::string PlaceOf(uint32_t line) const;

    std::string m_source;
    Lines m_lines;
    std::string m_strings;
    std::vector<Entry> m_entries;
};

// Checks the "format" and "version" that begin each of our files. `what` names the kind, as in "a results file".
void ExpectFormat(JsonValue root, std::string_view format, uint64_t newestVersion, std::string_view what);

}  // namespace chika::bench
