#include <chika/profiler/detail/names.hpp>
#include <chika/profiler/detail/timeline.hpp>

#include "compact/records.hpp"

#include <queue>
#include <tuple>

namespace chika::profiler::detail {
namespace {

// Threads take turns in order of time, so a file that is cut short holds all of them up to the cut.
constexpr size_t kEventsInTurn = 32;

void PutNumber(std::string& bytes, uint64_t number) {
    for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
    bytes += static_cast<char>(number);
}

void PutText(std::string& bytes, std::string_view text) {
    text = text.substr(0, kMaximumNameSize);
    PutNumber(bytes, text.size());
    bytes += text;
}

void PutRecord(std::string& bytes, RecordType type, uint64_t firstNumber) {
    bytes += static_cast<char>(type);
    PutNumber(bytes, firstNumber);
}

// A scheduler's id is an index and a generation, so each half is near that of the id before.
void PutJob(std::string& bytes, uint64_t job, uint64_t before) {
    PutNumber(bytes, FoldSign(static_cast<uint32_t>(job - before)));
    PutNumber(bytes, FoldSign(static_cast<uint32_t>((job >> 32) - (before >> 32))));
}

uint32_t& GrownTo(std::vector<uint32_t>& numbers, uint32_t id) {
    if (id >= numbers.size()) numbers.resize(id + size_t{1});
    return numbers[id];
}

}  // namespace

void CompactEncoder::Encode(const CaptureSnapshot& piece, const Sink& sink) {
    if (!std::exchange(m_begun, true)) {
        m_bytes = kCompactSignature;
        PutNumber(m_bytes, kCompactVersion);
    }
    DescribeThreads(piece);
    WriteTotals(piece);

    using Turn = std::tuple<int64_t, size_t, size_t>;  // the time of a thread's next event, the thread, the event
    std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
    for (size_t index = 0; index < piece.threads.size(); ++index) {
        const ThreadEvents& thread = piece.threads[index];
        // A loss at the beginning is told first, since it reaches back before every event.
        if (thread.lostBeginning || thread.lostEnd || !thread.events.empty()) {
            turns.emplace(thread.lostBeginning || thread.events.empty() ? 0 : thread.events[0].timeNs, index, 0);
        }
    }
    while (!turns.empty()) {
        const auto [timeNs, index, first] = turns.top();
        turns.pop();
        const ThreadEvents& thread = piece.threads[index];
        const size_t end = std::min(first + kEventsInTurn, thread.events.size());
        if (timeNs > 0)
            PutRecord(m_bytes, RecordType::Progress, static_cast<uint64_t>(std::min(timeNs - 1, piece.durationNs)));
        WriteRun(piece, thread, first, end);
        if (end < thread.events.size()) turns.emplace(thread.events[end].timeNs, index, end);
        if (m_bytes.size() >= size_t{1} << 16) sink(std::exchange(m_bytes, {}));
    }
    PutRecord(m_bytes, RecordType::Progress, static_cast<uint64_t>(piece.durationNs));
    sink(std::exchange(m_bytes, {}));
}

void CompactEncoder::DescribeThreads(const CaptureSnapshot& piece) {
    std::map<uint32_t, ThreadState> threads;
    for (const ThreadEvents& thread : piece.threads) {
        ThreadState& state = threads[thread.id] = std::move(m_threads[thread.id]);
        std::string description;
        PutRecord(description, RecordType::Thread, thread.id);
        PutNumber(description, static_cast<uint64_t>(thread.role));
        PutNumber(description, static_cast<uint64_t>(thread.bornNs));
        PutNumber(description, thread.exitedNs == INT64_MAX ? 0 : static_cast<uint64_t>(thread.exitedNs) + 1);
        PutText(description, thread.name);
        if (description != state.description) m_bytes += state.description = std::move(description);
    }
    m_threads = std::move(threads);
}

void CompactEncoder::WriteTotals(const CaptureSnapshot& piece) {
    PutRecord(m_bytes, RecordType::Totals, m_droppedEvents += piece.droppedEvents);
    PutNumber(m_bytes, piece.statistics.size());
    for (const auto& [name, value] : piece.statistics) {
        PutText(m_bytes, name);
        PutNumber(m_bytes, value);
    }
}

void CompactEncoder::WriteRun(const CaptureSnapshot& piece, const ThreadEvents& thread, size_t first, size_t end) {
    CompactHistory& history = m_threads[thread.id].history;
    const auto lostUntil = [&](int64_t timeNs) {
        WriteEvent(piece, {.timeNs = timeNs, .kind = EventKind::Lost}, history);
    };
    PutRecord(m_bytes, RecordType::Select, thread.id);
    if (first == 0 && thread.lostBeginning)
        lostUntil(thread.events.empty() ? piece.durationNs : thread.events[0].timeNs);
    for (size_t index = first; index < end; ++index) WriteEvent(piece, thread.events[index], history);
    if (end == thread.events.size() && thread.lostEnd) lostUntil(piece.durationNs);
}

void CompactEncoder::WriteEvent(const CaptureSnapshot& piece, const Event& event, CompactHistory& history) {
    const auto kind = static_cast<size_t>(event.kind);
    const uint32_t name =
        event.name == 0 ? 0 : NumberOfText(GrownTo(m_nameNumbers, event.name), NameIn(piece, event.name));
    uint64_t value = event.value;
    if (event.kind == EventKind::Fail && value != 0) {
        value = NumberOfText(GrownTo(m_failureNumbers, static_cast<uint32_t>(value)), FailureTextIn(piece, value));
    }
    const uint64_t jobBefore = IsAboutJob(event.kind) ? std::exchange(history.job, event.job) : 0;
    const uint64_t valueBefore = HasJobAsValue(event.kind) ? event.job : std::exchange(history.values[kind], value);
    const bool renamed = std::exchange(history.names[kind], name) != name;
    const int64_t laterNs = std::max<int64_t>(event.timeNs - history.timeNs, 0);
    history.timeNs += laterNs;

    m_bytes += static_cast<char>(kind);
    PutNumber(m_bytes, static_cast<uint64_t>(laterNs) << kEventFieldBits | (event.job != jobBefore ? kJobFollows : 0) |
                           (renamed ? kNameFollows : 0) | (value != valueBefore ? kValueFollows : 0));
    if (event.job != jobBefore) PutJob(m_bytes, event.job, jobBefore);
    if (renamed) PutNumber(m_bytes, name);
    if (value == valueBefore) return;
    HasJobAsValue(event.kind) ? PutJob(m_bytes, value, valueBefore) : PutNumber(m_bytes, FoldSign(value - valueBefore));
}

uint32_t CompactEncoder::NumberOfText(uint32_t& number, std::string_view text) {
    if (number != 0) return number;
    m_bytes += static_cast<char>(RecordType::Text);
    PutText(m_bytes, text);
    return number = ++m_textsWritten;
}

std::string_view CompactEnding() {
    static constexpr char kEnding = static_cast<char>(RecordType::End);
    return {&kEnding, 1};
}

}  // namespace chika::profiler::detail
