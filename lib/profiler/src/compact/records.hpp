// The fields and records of a .chika file, as docs/traces.md describes them.
#pragma once

#include <chika/profiler/detail/event_stretch.hpp>

#include <array>
#include <span>

namespace chika::profiler::detail {

constexpr uint64_t kCompactVersion = 2;
constexpr uint64_t kLatestNs = uint64_t{1} << 60;  // 36 years

// A record's first byte. Select and Progress occur only in version 1. In that version, a byte below 0x80 starts an
// event.
enum class RecordType : uint8_t { Text = 0x80, Thread, Select, Progress, Totals, End, Block, PlacedText, Part };

// A block's flags.
constexpr uint64_t kIsKeyBlock = 1;
constexpr uint64_t kHasAccesses = 2;

// The previous values, against which a thread's next event is delta-encoded.
struct EventHistory {
    int64_t timeNs = 0;
    uint64_t job = 0;
    std::array<uint32_t, static_cast<size_t>(kLastEventKind) + 1> names{};  // for each kind
    std::array<uint64_t, static_cast<size_t>(kLastEventKind) + 1> values{};
};

void PutNumber(std::string& bytes, uint64_t number);
void PutHeader(std::string& bytes);
void PutText(std::string& bytes, const RecordedText& text);
void PutThread(std::string& bytes, const ThreadEvents& thread);
void PutTotals(std::string& bytes, uint64_t droppedEvents, const Statistics& statistics);
// Adds one thread's events to a section of a block. It adds nothing if there are none.
void PutEvents(std::string& bytes, uint32_t thread, std::span<const Event> events);

// Reads the fields of records. Once the input has run out or a field is invalid, IsGood() is false, and the caller must
// discard what it reads.
class RecordInput {
public:
    explicit RecordInput(std::string_view bytes) : m_next(bytes.data()), m_end(bytes.data() + bytes.size()) {}

    bool IsGood() const { return !m_isShort && m_problem == nullptr; }
    const char* Problem() const { return m_problem; }
    const char* Position() const { return m_next; }
    size_t BytesLeft() const { return static_cast<size_t>(m_end - m_next); }

    void Refuse(const char* problem) {
        if (IsGood()) m_problem = problem;
    }

    uint8_t Byte() {
        if (m_next != m_end) return static_cast<uint8_t>(*m_next++);
        m_isShort = true;
        return 0;
    }

    uint64_t Number(uint64_t most = UINT64_MAX, const char* problem = "a number is too large") {
        uint64_t number = 0;
        for (int shift = 0; shift < 64; shift += 7) {
            const uint8_t byte = Byte();
            number |= uint64_t{byte & 0x7fU} << shift;
            if (byte >= 0x80) continue;
            if (number <= most) return number;
            break;
        }
        Refuse(problem);
        return 0;
    }

    int64_t Time() { return static_cast<int64_t>(Number(kLatestNs, "a time is past the limit of 36 years")); }
    std::string_view Bytes(size_t size);
    std::string_view Text();
    // Reads the rest of an event after its first byte. `texts` is the number of texts that the file has defined so far,
    // including text 0.
    Event ReadEvent(uint8_t kind, EventHistory& history, size_t texts);

    // Reads a whole section, and appends each thread's events to the vector that `listOf(id)` points to. `listOf`
    // returns null for an unknown thread, which is an error.
    template <class ListOf>
    void ReadSection(size_t texts, ListOf listOf) {
        while (IsGood() && BytesLeft() != 0) {
            std::vector<Event>* events = listOf(static_cast<uint32_t>(Number(UINT32_MAX)));
            if (events == nullptr) return Refuse("it has events of a thread that it has not described");
            ReadEvents(texts, *events);
        }
        if (m_isShort && m_problem == nullptr) m_problem = "a block ends within an event";
    }

private:
    uint64_t Job(uint64_t before);
    void ReadEvents(size_t texts, std::vector<Event>& events);

    const char* m_next;
    const char* m_end;
    const char* m_problem = nullptr;
    bool m_isShort = false;
};

}  // namespace chika::profiler::detail
