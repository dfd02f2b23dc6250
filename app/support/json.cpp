#include "support/json.hpp"

#include <fmt/format.h>

#include <cmath>

#include "support/error.hpp"
#include "support/json_writer.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

std::string_view Describe(JsonKind kind) {
    constexpr std::string_view kNames[] = {"null", "true or false", "a number", "text", "a list", "an object"};
    return kNames[static_cast<size_t>(kind)];
}

}  // namespace

JsonKind JsonValue::Kind() const {
    return m_document->m_entries[m_index].kind;
}

std::string_view JsonValue::Key() const {
    return m_document->TextOf(m_document->m_entries[m_index].key);
}

void JsonValue::Expect(JsonKind kind) const {
    if (Is(kind)) return;
    std::string found(Describe(Kind()));
    if (Is(JsonKind::String)) found = "the text " + Quoted(m_document->TextOf(m_document->m_entries[m_index].text));
    Fail(fmt::format("expected {}, but found {}", Describe(kind), found));
}

bool JsonValue::AsBool() const {
    Expect(JsonKind::Boolean);
    return m_document->m_entries[m_index].number != 0;
}

double JsonValue::AsNumber() const {
    Expect(JsonKind::Number);
    return m_document->m_entries[m_index].number;
}

uint64_t JsonValue::AsCount(uint64_t least, uint64_t most) const {
    const double number = AsNumber();
    if (number != std::floor(number)) Fail(fmt::format("expected a whole number, but found {}", number));
    if (number < static_cast<double>(least)) Fail(fmt::format("must be at least {}, but is {}", least, number));
    if (number > static_cast<double>(most)) Fail(fmt::format("{} is over the limit of {}", number, FormatCount(most)));
    return static_cast<uint64_t>(number);
}

std::string_view JsonValue::AsString() const {
    Expect(JsonKind::String);
    return m_document->TextOf(m_document->m_entries[m_index].text);
}

JsonValue JsonValue::AsArray() const {
    Expect(JsonKind::Array);
    return *this;
}

JsonValue JsonValue::AsObject() const {
    Expect(JsonKind::Object);
    return *this;
}

size_t JsonValue::Size() const {
    return m_document->m_entries[m_index].size;
}

JsonValue::Iterator JsonValue::begin() const {
    return Iterator({m_document, m_index + 1});
}

JsonValue::Iterator JsonValue::end() const {
    return Iterator({m_document, m_document->m_entries[m_index].end});
}

JsonValue::Iterator& JsonValue::Iterator::operator++() {
    return *this = m_value.end();
}

std::optional<JsonValue> JsonValue::Find(std::string_view key) const {
    for (const JsonValue member : AsObject()) {
        if (member.Key() == key && !member.Is(JsonKind::Null)) return member;
    }
    return std::nullopt;
}

JsonValue JsonValue::At(std::string_view key) const {
    if (const auto member = Find(key)) return *member;
    Fail(fmt::format("the key '{}' is missing", key));
}

std::string JsonValue::Dump() const {
    switch (Kind()) {
        case JsonKind::Null: return "null";
        case JsonKind::Boolean: return AsBool() ? "true" : "false";
        case JsonKind::Number: return fmt::format("{}", AsNumber());
        case JsonKind::String: return JsonString(AsString());
        default: break;
    }
    const bool object = Is(JsonKind::Object);
    std::string items;
    for (const JsonValue item : *this) {
        if (!items.empty()) items += ',';
        if (object) items += JsonString(item.Key()) + ':';
        items += item.Dump();
    }
    return object ? '{' + items + '}' : '[' + items + ']';
}

std::string JsonValue::Place() const {
    const auto& entries = m_document->m_entries;
    std::string path;
    for (uint32_t holder = 0; holder != m_index;) {
        uint32_t child = holder + 1;
        size_t position = 0;
        for (; entries[child].end <= m_index; child = entries[child].end) ++position;
        if (entries[holder].kind == JsonKind::Array) {
            path += fmt::format("[{}]", position);
        } else {
            path += path.empty() ? "" : ".";
            path += Printable(m_document->TextOf(entries[child].key).substr(0, 100));
        }
        holder = child;
    }
    return fmt::format("{}{}{}", m_document->PlaceOf(entries[m_index].line), path.empty() ? "" : ": ", path);
}

std::string JsonDocument::PlaceOf(uint32_t line) const {
    return m_lines == Lines::Shown ? fmt::format("{}:{}", m_source, line) : m_source;
}

void JsonValue::Fail(std::string_view message) const {
    throw InputError(fmt::format("{}: {}", Place(), message));
}

void ExpectFormat(JsonValue root, std::string_view format, uint64_t newestVersion, std::string_view what) {
    const auto found = root.Is(JsonKind::Object) ? root.Find("format") : std::nullopt;
    if (!found || !found->Is(JsonKind::String) || found->AsString() != format) {
        root.Fail(fmt::format("this is not {}, which has \"format\": \"{}\"", what, format));
    }
    const JsonValue version = root.At("version");
    if (version.AsCount(1) > newestVersion) {
        version.Fail(fmt::format("version {} is newer than this program, which reads up to version {}: upgrade it",
                                 version.AsCount(), newestVersion));
    }
}

}  // namespace chika::bench
