#include "compact/records.hpp"

#include <chika/profiler/detail/compact_encoder.hpp>
#include <chika/profiler/detail/names.hpp>

#include <algorithm>

namespace chika::profiler::detail {
namespace {

// These flags are the low bits of an event's first number, and say which fields follow. A field that is left out has
// the value that EventHistory predicts.
enum EventField : uint8_t { kJobFollows = 1, kNameFollows = 2, kValueFollows = 4 };
constexpr int kEventFieldBits = 3;
constexpr size_t kMostBytesInNumber = 10;
constexpr size_t kMostBytesInEvent = 1 + 6 * kMostBytesInNumber;

// For these kinds the value is a job's id too, and is usually close to the event's own `job`.
constexpr bool HasJobAsValue(EventKind kind) {
    return kind == EventKind::Dependency || kind == EventKind::Parent;
}

// A difference of either sign as a small number: 0, -1, 1, -2 become 0, 1, 2, 3.
template <class Unsigned>
constexpr Unsigned ZigZag(Unsigned difference) {
    return static_cast<Unsigned>(difference << 1) ^ (Unsigned{0} - (difference >> (sizeof(Unsigned) * 8 - 1)));
}

template <class Unsigned>
constexpr Unsigned UndoZigZag(Unsigned number) {
    return number >> 1 ^ (Unsigned{0} - (number & 1));
}

void WriteNumber(char*& out, uint64_t number) {
    for (; number >= 0x80; number >>= 7) *out++ = static_cast<char>(number | 0x80);
    *out++ = static_cast<char>(number);
}

// A job's id consists of an index and a generation. Each half is close to that of the previous id, so the halves are
// delta-encoded separately.
void WriteJob(char*& out, uint64_t job, uint64_t before) {
    WriteNumber(out, ZigZag(static_cast<uint32_t>(job - before)));
    WriteNumber(out, ZigZag(static_cast<uint32_t>((job >> 32) - (before >> 32))));
}

void WriteEvent(char*& out, const Event& event, EventHistory& history) {
    const auto kind = static_cast<size_t>(event.kind);
    const uint64_t jobBefore = IsAboutJob(event.kind) ? std::exchange(history.job, event.job) : 0;
    const uint64_t valueBefore =
        HasJobAsValue(event.kind) ? event.job : std::exchange(history.values[kind], event.value);
    const bool isRenamed = std::exchange(history.names[kind], event.name) != event.name;
    const int64_t laterNs = std::max<int64_t>(event.timeNs - history.timeNs, 0);
    history.timeNs += laterNs;

    *out++ = static_cast<char>(kind);
    WriteNumber(out, static_cast<uint64_t>(laterNs) << kEventFieldBits | (event.job != jobBefore ? kJobFollows : 0) |
                         (isRenamed ? kNameFollows : 0) | (event.value != valueBefore ? kValueFollows : 0));
    if (event.job != jobBefore) WriteJob(out, event.job, jobBefore);
    if (isRenamed) WriteNumber(out, event.name);
    if (event.value == valueBefore) return;
    HasJobAsValue(event.kind) ? WriteJob(out, event.value, valueBefore)
                              : WriteNumber(out, ZigZag(event.value - valueBefore));
}

void PutSized(std::string& bytes, std::string_view text) {
    text = text.substr(0, kMaximumNameSize);
    PutNumber(bytes, text.size());
    bytes += text;
}

}  // namespace

void PutNumber(std::string& bytes, uint64_t number) {
    char digits[kMostBytesInNumber];
    char* end = digits;
    WriteNumber(end, number);
    bytes.append(digits, end);
}

void PutHeader(std::string& bytes) {
    bytes += kCompactSignature;
    PutNumber(bytes, kCompactVersion);
}

void PutText(std::string& bytes, const RecordedText& text) {
    bytes += static_cast<char>(text.file == 0 ? RecordType::Text : RecordType::PlacedText);
    PutSized(bytes, text.text);
    if (text.file == 0) return;
    PutNumber(bytes, text.file);
    PutNumber(bytes, text.line);
}

void PutThread(std::string& bytes, const ThreadEvents& thread) {
    bytes += static_cast<char>(RecordType::Thread);
    PutNumber(bytes, thread.id);
    PutNumber(bytes, static_cast<uint64_t>(thread.role));
    PutNumber(bytes, static_cast<uint64_t>(thread.bornNs));
    PutNumber(bytes, thread.exitedNs == INT64_MAX ? 0 : static_cast<uint64_t>(thread.exitedNs) + 1);
    PutSized(bytes, thread.name);
}

void PutTotals(std::string& bytes, uint64_t droppedEvents, const Statistics& statistics) {
    bytes += static_cast<char>(RecordType::Totals);
    PutNumber(bytes, droppedEvents);
    PutNumber(bytes, statistics.size());
    for (const auto& [name, value] : statistics) {
        PutSized(bytes, name);
        PutNumber(bytes, value);
    }
}

void PutEvents(std::string& bytes, uint32_t thread, std::span<const Event> events) {
    if (events.empty()) return;
    PutNumber(bytes, thread);
    PutNumber(bytes, events.size());
    EventHistory history;
    char buffer[4096];
    char* out = buffer;
    for (const Event& event : events) {
        WriteEvent(out, event, history);
        if (out + kMostBytesInEvent > std::end(buffer)) bytes.append(buffer, std::exchange(out, buffer));
    }
    bytes.append(buffer, out);
}

std::string_view RecordInput::Bytes(size_t size) {
    if (size > BytesLeft()) m_isShort = true;
    return IsGood() ? std::string_view(std::exchange(m_next, m_next + size), size) : std::string_view();
}

std::string_view RecordInput::Text() {
    return Bytes(static_cast<size_t>(Number(kMaximumNameSize, "a text is over the limit of 1,024 bytes")));
}

inline uint64_t RecordInput::Job(uint64_t before) {
    const auto low = static_cast<uint32_t>(before + UndoZigZag(static_cast<uint32_t>(Number(UINT32_MAX))));
    return ((before >> 32) + UndoZigZag(static_cast<uint32_t>(Number(UINT32_MAX)))) << 32 | low;
}

Event RecordInput::ReadEvent(uint8_t kindByte, EventHistory& history, size_t texts) {
    constexpr const char* kUnknownText = "an event names a text that has not been given";
    if (kindByte > static_cast<uint8_t>(kLastEventKind)) {
        Refuse("an event is of no known kind");
        return {};
    }
    const auto kind = static_cast<EventKind>(kindByte);
    const uint64_t head = Number();
    const uint64_t timeNs = static_cast<uint64_t>(history.timeNs) + (head >> kEventFieldBits);
    if (timeNs > kLatestNs) Refuse("a time is past the limit of 36 years");

    Event event{static_cast<int64_t>(timeNs), kind, history.names[kindByte], IsAboutJob(kind) ? history.job : 0};
    if ((head & kJobFollows) != 0) event.job = Job(event.job);
    if ((head & kNameFollows) != 0) event.name = static_cast<uint32_t>(Number(texts - 1, kUnknownText));
    event.value = HasJobAsValue(kind) ? event.job : history.values[kindByte];
    if ((head & kValueFollows) != 0)
        event.value = HasJobAsValue(kind) ? Job(event.value) : event.value + UndoZigZag(Number());
    if (kind == EventKind::Fail && event.value >= texts) Refuse(kUnknownText);
    if (!IsGood()) return {};

    history.timeNs = event.timeNs;
    history.names[kindByte] = event.name;
    history.values[kindByte] = event.value;
    if (IsAboutJob(kind)) history.job = event.job;
    return event;
}

void RecordInput::ReadEvents(size_t texts, std::vector<Event>& events) {
    const uint64_t count = Number(BytesLeft(), "a block has fewer events than it says");
    const int64_t beforeNs = events.empty() ? 0 : events.back().timeNs;
    EventHistory history;
    for (uint64_t index = 0; index < count; ++index) {
        Event event = ReadEvent(Byte(), history, texts);
        if (!IsGood()) return;
        event.timeNs = std::max(event.timeNs, beforeNs);
        events.push_back(event);
    }
}

}  // namespace chika::profiler::detail
