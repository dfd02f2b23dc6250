#include "reading/json_cursor.hpp"

#include "reading/unicode_escape.hpp"

namespace chika::trace::detail {
namespace {

constexpr size_t kMaximumNesting = 1000;

bool IsDigit(char c) {
    return c >= '0' && c <= '9';
}

bool IsWordCharacter(char c) {
    return IsDigit(c) || c == '.' || c == '-' || c == '+' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

}  // namespace

JsonCursor::JsonCursor(ByteSource& source) : m_source(source) {
    Refill();
    const std::string_view start(m_next, static_cast<size_t>(m_end - m_next));
    if (start.starts_with("\xef\xbb\xbf")) m_next += 3;
    if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
        throw TraceError("the text is UTF-16; save it as UTF-8");
    }
}

bool JsonCursor::AtEnd() {
    try {
        Peek();
        return false;
    } catch (const EndOfText&) {
        return true;
    }
}

std::string_view JsonCursor::ReadScalar() {
    const char first = Peek();
    if (first == '"') return ReadString();
    if (first == '{' || first == '[') {
        SkipContainer();
        return {};
    }
    if (!IsWordCharacter(first)) FailExpecting("a value");
    const std::string_view word = ReadWord();
    if (IsDigit(first) || first == '-' || word == "true" || word == "false") return word;
    if (word != "null" && word != "NaN" && word != "Infinity") Fail("\"" + std::string(word) + "\" needs quotes");
    return {};
}

void JsonCursor::Fail(std::string_view problem) const {
    throw TraceError("line " + std::to_string(m_line) + ": " + std::string(problem));
}

void JsonCursor::FailExpecting(const std::string& what) const {
    const bool printable = *m_next > ' ' && *m_next < 0x7f;
    Fail("expected " + what + ", found " + (printable ? std::string{'\'', *m_next, '\''} : "a byte that is not JSON"));
}

bool JsonCursor::Refill() {
    const std::string_view block = m_source.NextBlock();
    m_next = block.data();
    m_end = m_next + block.size();
    return !block.empty();
}

char JsonCursor::SkipSpace() {
    for (;;) {
        const char c = Take();
        if (c == '\n') {
            ++m_line;
        } else if (c == '/') {
            SkipComment();
        } else if (c != ' ' && c != '\t' && c != '\r') {
            return *--m_next;
        }
    }
}

void JsonCursor::SkipComment() {
    const char style = Take();
    if (style != '/' && style != '*') Fail("a stray '/'");
    for (char previous = 0, c = Take();; previous = std::exchange(c, Take())) {
        if (c == '\n') ++m_line;
        if (style == '/' ? c == '\n' : previous == '*' && c == '/') return;
    }
}

void JsonCursor::SkipContainer() {
    std::string closers;
    do {
        const char c = Peek();
        if (c == '"') {
            ReadString();
            continue;
        }
        if (c == '{' || c == '[') {
            if (closers.size() == kMaximumNesting) Fail("values are nested deeper than the limit of 1,000");
            closers += c == '{' ? '}' : ']';
        } else if (c == '}' || c == ']') {
            if (c != closers.back()) FailExpecting({'\'', closers.back(), '\''});
            closers.pop_back();
        }
        ++m_next;
    } while (!closers.empty());
}

std::string_view JsonCursor::ReadKey() {
    if (Peek() != '"') FailExpecting("a key in double quotes");
    const std::string_view key = ReadString();
    if (m_next != m_end && *m_next == ':') {
        ++m_next;
        return key;
    }
    // Looking for the colon may replace the block that the key lies in.
    m_key = key;
    Expect(':');
    return m_key;
}

std::string_view JsonCursor::ReadString() {
    const char* const start = ++m_next;
    const char* stop = start;
    while (stop != m_end && *stop != '"' && *stop != '\\') ++stop;
    if (stop == m_end || *stop == '\\') return ReadEscapedString();
    m_next = stop + 1;
    return {start, std::min(static_cast<size_t>(stop - start), kMaximumText)};
}

std::string_view JsonCursor::ReadEscapedString() {
    constexpr std::string_view kEscapes = "\"\\/bfnrt";
    constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
    m_text.clear();
    for (char c = Take(); c != '"'; c = Take()) {
        if (c != '\\') {
            m_text += c;
        } else if (const char escape = Take(); escape == 'u') {
            AppendUtf16Unit(m_text, ReadHex());
        } else if (const size_t known = kEscapes.find(escape); known != std::string_view::npos) {
            m_text += kMeanings[known];
        } else {
            Fail("a backslash in a string must be doubled");
        }
        if (m_text.size() > kMaximumText) m_text.resize(kMaximumText);
    }
    return m_text;
}

uint32_t JsonCursor::ReadHex() {
    uint32_t unit = 0;
    for (int place = 0; place < 4; ++place) {
        const size_t digit = std::string_view("0123456789abcdefABCDEF").find(Take());
        if (digit == std::string_view::npos) Fail("\\u needs four hexadecimal digits");
        unit = unit * 16 + static_cast<uint32_t>(digit < 16 ? digit : digit - 6);
    }
    return unit;
}

std::string_view JsonCursor::ReadWord() {
    const char* const start = m_next;
    const char* const stop = std::find_if_not(start, m_end, [](char c) { return IsWordCharacter(c); });
    if (stop != m_end && static_cast<size_t>(stop - start) <= kMaximumText) {
        m_next = stop;
        return {start, static_cast<size_t>(stop - start)};
    }
    m_text.clear();
    for (char c = Take(); IsWordCharacter(c); c = Take()) {
        if (m_text.size() == kMaximumText) Fail("a number is longer than the limit of 4,096 characters");
        m_text += c;
    }
    --m_next;
    return m_text;
}

}  // namespace chika::trace::detail
