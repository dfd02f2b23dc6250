// Reads JSON that users write. nlohmann/json does the parsing, but the tree is our own, for three reasons. Each value
// knows its line and path, for error messages. Duplicate keys are rejected. A value takes only 32 bytes, so a graph of
// a million nodes stays small.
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
    // Returns a whole number in [least, most]. Spellings such as 1e6 and 128.0 are accepted.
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

    // Serialises the value without whitespace. Equal numbers are always spelled the same way.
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
    // Whether messages include line numbers. Hide them for a fragment of JSON, whose lines match those of no file.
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

    // Entries are stored in pre-order: a container is followed by all its descendants, up to the index `end`.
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
