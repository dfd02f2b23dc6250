#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>
#include <vector>

#include "support/error.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

// nlohmann's SAX events carry no position, so the input iterator tells how far the parser has read.
struct PositionIterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = const char&;

    const char* at;
    const char** lastRead;

    reference operator*() const { return *at; }
    bool operator==(const PositionIterator& other) const { return at == other.at; }
    PositionIterator& operator++() {
        *lastRead = at++;
        return *this;
    }
};

// Estimates the number of values without parsing, so that an oversized file is rejected before its tree is allocated.
// An empty container counts twice.
size_t CountValues(std::string_view text) {
    size_t values = 1;
    for (size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (letter == '"') {
            for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\';
        } else if (letter == '/') {
            const bool block = text.substr(at, 2) == "/*";
            at = std::min(block ? text.find("*/", at + 2) : text.find_first_of("\r\n", at), text.size()) + block;
        } else {
            values += letter == ',' || letter == '[' || letter == '{';
        }
    }
    return values;
}

}  // namespace

class JsonDocument::Builder {
public:
    Builder(JsonDocument& document, std::string_view text)
        : m_document(document), m_text(text), m_counted(text.data()), m_lastRead(text.data()) {}

    void Parse() {
        // The parser would take a zero byte for the end of the file.
        if (m_text.find('\0') != std::string_view::npos) {
            Fail("this is not JSON text: it is binary or compressed, or it is UTF-16 and must be saved as UTF-8");
        }
        if (Trim(m_text).empty()) Fail("the file is empty");
        const size_t values = CountValues(m_text);
        if (values > kMaxJsonValues) Fail("more values than the limit of " + FormatCount(kMaxJsonValues));
        m_document.m_entries.reserve(values);
        m_document.m_strings.reserve(m_text.size());
        nlohmann::json::sax_parse(PositionIterator{std::to_address(m_text.begin()), &m_lastRead},
                                  PositionIterator{std::to_address(m_text.end()), &m_lastRead}, this,
                                  nlohmann::json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
    }

    bool null() { return AddNumber(JsonKind::Null, 0); }
    bool boolean(bool value) { return AddNumber(JsonKind::Boolean, value); }
    bool number_integer(int64_t value) { return AddNumber(JsonKind::Number, static_cast<double>(value)); }
    bool number_unsigned(uint64_t value) { return AddNumber(JsonKind::Number, static_cast<double>(value)); }
    bool number_float(double value, const std::string&) { return AddNumber(JsonKind::Number, value); }
    bool binary(const nlohmann::json::binary_t&) { return false; }
    bool start_array(size_t) { return Open(JsonKind::Array); }
    bool start_object(size_t) { return Open(JsonKind::Object); }
    bool end_array() { return Close(); }

    bool end_object() {
        RefuseRepeatedKeys();
        return Close();
    }

    bool string(const std::string& value) {
        Add(JsonKind::String).text = Store(value);
        return true;
    }

    bool key(const std::string& value) {
        m_key = Store(value);
        return true;
    }

    bool parse_error(size_t, const std::string&, const nlohmann::json::exception& error) {
        // Drop the library's own prefix, "[json.exception.parse_error.101] parse error at line 1, column 2: ".
        std::string_view reason = error.what();
        const size_t detail = reason.find(" - ");
        reason.remove_prefix(detail != std::string_view::npos ? detail + 3 : reason.find("] ") + 2);
        const std::string_view before = Trim(m_text.substr(0, m_lastRead - m_text.data()));
        if (before.ends_with(',') && (reason.starts_with("unexpected '}'") || reason.starts_with("unexpected ']'"))) {
            reason = "remove the comma before the closing bracket";
        }
        Fail("not valid JSON: " + Printable(reason.substr(0, 200)));
    }

private:
    [[noreturn]] void Fail(std::string_view message) {
        throw InputError(fmt::format("{}: {}", m_document.PlaceOf(Line()), message));
    }

    uint32_t Line() {
        for (; m_counted < m_lastRead; ++m_counted) m_line += *m_counted == '\n';
        return m_line;
    }

    Slice Store(const std::string& text) {
        const Slice slice{static_cast<uint32_t>(m_document.m_strings.size()), static_cast<uint32_t>(text.size())};
        m_document.m_strings += text;
        return slice;
    }

    Entry& Add(JsonKind kind) {
        auto& entries = m_document.m_entries;
        if (!m_open.empty()) ++entries[m_open.back()].size;
        Entry& entry = entries.emplace_back();
        entry.key = std::exchange(m_key, {});
        entry.end = ++m_count;
        entry.line = Line();
        entry.kind = kind;
        return entry;
    }

    bool AddNumber(JsonKind kind, double number) {
        Add(kind).number = number;
        return true;
    }

    bool Open(JsonKind kind) {
        if (m_open.size() == kMaxJsonDepth) Fail(fmt::format("nesting is deeper than the limit of {}", kMaxJsonDepth));
        // An open container temporarily extends to the end of the document, so that Place() can find the values inside
        // it.
        Add(kind).end = UINT32_MAX;
        m_open.push_back(m_count - 1);
        return true;
    }

    bool Close() {
        m_document.m_entries[m_open.back()].end = m_count;
        m_open.pop_back();
        return true;
    }

    void RefuseRepeatedKeys() {
        const auto& entries = m_document.m_entries;
        m_members.clear();
        for (uint32_t member = m_open.back() + 1; member < m_count; member = entries[member].end) {
            m_members.emplace_back(m_document.TextOf(entries[member].key), member);
        }
        std::ranges::sort(m_members);
        const auto repeated = std::ranges::adjacent_find(m_members, {}, &Member::first);
        if (repeated == m_members.end()) return;
        m_document.ValueAt(repeated[1].second)
            .Fail(fmt::format("the key {} is repeated; it is first on line {}", Quoted(repeated->first),
                              entries[repeated->second].line));
    }

    using Member = std::pair<std::string_view, uint32_t>;

    JsonDocument& m_document;
    std::string_view m_text;
    const char* m_counted;
    const char* m_lastRead;
    uint32_t m_line = 1;
    uint32_t m_count = 0;
    Slice m_key{};
    std::vector<uint32_t> m_open;
    std::vector<Member> m_members;
};

JsonDocument::JsonDocument(std::string_view text, std::string_view source, Lines lines)
    : m_source(Printable(source)), m_lines(lines) {
    Builder(*this, text).Parse();
}

}  // namespace chika::bench
