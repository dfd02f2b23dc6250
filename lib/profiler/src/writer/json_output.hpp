#pragma once

#include <chika/profiler/detail/compact_encoder.hpp>

#include <charconv>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace chika::profiler::detail {

// `text` as a JSON string, with its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string QuoteJson(std::string_view text);

// The shortest text that reads back as `value`, or null.
std::string JsonNumber(double value);

struct Microseconds {
    int64_t ns;
};

// Gathers small pieces of text into large ones. Numbers ignore the locale.
class JsonOutput {
public:
    explicit JsonOutput(const ByteSink& sink) : m_sink(sink) {}

    JsonOutput& operator<<(std::string_view text) {
        m_pending += text;
        return *this;
    }

    JsonOutput& operator<<(uint64_t number) {
        char digits[20];
        m_pending.append(digits, static_cast<size_t>(std::to_chars(digits, std::end(digits), number).ptr - digits));
        return *this;
    }

    JsonOutput& operator<<(Microseconds time);

    void FlushIfLarge() {
        if (m_pending.size() >= size_t{1} << 16) Flush();
    }

    void Flush() {
        m_sink(m_pending);
        m_pending.clear();
    }

private:
    const ByteSink& m_sink;
    std::string m_pending;
};

}  // namespace chika::profiler::detail
