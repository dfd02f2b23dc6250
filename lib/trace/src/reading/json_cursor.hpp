#pragma once

#include "reading/byte_source.hpp"

#include <string>
#include <string_view>

namespace chika::trace::detail {

// Thrown where the text stops in the middle of the document.
struct EndOfText {};

// A pull parser that reads JSON from a stream in constant memory, and keeps what it has read if the file is truncated.
// Traces have their own parser because they need both. Numbers stay text, because a double cannot hold nanoseconds
// since the epoch exactly. Comments, trailing commas, NaN and Infinity are accepted, because some tools write them.
class JsonCursor {
public:
    // Longer strings are cut.
    static constexpr size_t kMaximumText = 4096;

    explicit JsonCursor(ByteSource& source);

    // The next character that is not white space.
    char Peek() { return m_next != m_end && *m_next > '/' ? *m_next : SkipSpace(); }
    bool AtEnd();

    // Calls `onMember(key)` for each member, which must read its value. The key is valid until it does.
    template <class OnMember>
    void ReadObject(OnMember&& onMember) {
        Expect('{');
        for (bool more = !Accept('}'); more; more = HasAnother('}')) onMember(ReadKey());
    }

    template <class OnElement>
    void ReadArray(OnElement&& onElement) {
        Expect('[');
        for (bool more = !Accept(']'); more; more = HasAnother(']')) onElement();
    }

    // A string's contents, or a number or word as written. An object or array is skipped and, like null, gives
    // nothing. Valid until the next call.
    std::string_view ReadScalar();
    void SkipValue() { ReadScalar(); }

    [[noreturn]] void Fail(std::string_view problem) const;

private:
    bool Accept(char c) {
        if (Peek() != c) return false;
        ++m_next;
        return true;
    }
    void Expect(char c) {
        if (!Accept(c)) FailExpecting({'\'', c, '\''});
    }
    bool HasAnother(char closer) {
        if (Accept(',')) return !Accept(closer);
        if (!Accept(closer)) FailExpecting(std::string("',' or '") + closer + "'");
        return false;
    }
    char Take() {
        if (m_next == m_end && !Refill()) throw EndOfText{};
        return *m_next++;
    }

    [[noreturn]] void FailExpecting(const std::string& what) const;
    bool Refill();
    char SkipSpace();
    void SkipComment();
    void SkipContainer();
    std::string_view ReadKey();
    std::string_view ReadString();
    std::string_view ReadEscapedString();
    std::string_view ReadWord();
    uint32_t ReadHex();

    ByteSource& m_source;
    const char* m_next = nullptr;
    const char* m_end = nullptr;
    uint64_t m_line = 1;
    std::string m_text;
    std::string m_key;
};

}  // namespace chika::trace::detail
