#include <chika/profiler/detail/names.hpp>
#include <chika/profiler/detail/timeline.hpp>

#include "compact/records.hpp"

#include <algorithm>

namespace chika::profiler::detail {
namespace {

constexpr uint64_t kLatestNs = uint64_t{1} << 60;  // 36 years
constexpr size_t kMostThreads = 100'000;
constexpr size_t kMostTexts = kMaximumNames * size_t{2};
constexpr uint64_t kMostStatistics = 256;
constexpr uint64_t kMostEventsHeld = 1'000'000'000;

}  // namespace

// Reads one record's fields. Once the bytes have run out or a field is wrong, all are 0 and none may be kept.
class CompactDecoder::Input {
public:
    explicit Input(std::string_view bytes) : m_next(bytes.data()), m_end(bytes.data() + bytes.size()) {}

    bool IsGood() const { return !m_short && m_problem == nullptr; }
    const char* Problem() const { return m_problem; }
    const char* Position() const { return m_next; }

    void Refuse(const char* problem) {
        if (IsGood()) m_problem = problem;
    }

    uint8_t Byte() {
        if (m_next != m_end) return static_cast<uint8_t>(*m_next++);
        m_short = true;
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

    std::string_view Bytes(size_t size) {
        if (size > static_cast<size_t>(m_end - m_next)) m_short = true;
        return IsGood() ? std::string_view(std::exchange(m_next, m_next + size), size) : std::string_view();
    }

    std::string_view Text() {
        return Bytes(static_cast<size_t>(Number(kMaximumNameSize, "a text is over the limit of 1,024 bytes")));
    }

    uint64_t Job(uint64_t before) {
        const auto low = static_cast<uint32_t>(before + UnfoldSign(static_cast<uint32_t>(Number(UINT32_MAX))));
        return ((before >> 32) + UnfoldSign(static_cast<uint32_t>(Number(UINT32_MAX)))) << 32 | low;
    }

private:
    const char* m_next;
    const char* m_end;
    const char* m_problem = nullptr;
    bool m_short = false;
};

CompactDecoder::CompactDecoder(uint64_t expectedBytes) : m_expectedBytes(expectedBytes) {
    m_snapshot.texts = {"(unnamed)"};
}

std::string_view CompactDecoder::Decode(std::string_view bytes) {
    if (!m_error.empty()) return {};
    m_bytesBefore += m_decoded;
    m_pending.erase(0, std::exchange(m_decoded, 0)).append(bytes);
    Input input(m_pending);
    while (m_decoded < m_pending.size()) {
        if (m_ended) input.Refuse("more follows the end of the capture");
        m_begun ? ReadRecord(input) : ReadHeader(input);
        if (!input.IsGood() || !m_error.empty()) break;
        m_decoded = static_cast<size_t>(input.Position() - m_pending.data());
    }
    if (input.Problem() != nullptr) {
        m_error =
            "the capture is damaged at byte " + std::to_string(m_bytesBefore + m_decoded) + ": " + input.Problem();
    }
    return std::string_view(m_pending).substr(0, m_decoded);
}

void CompactDecoder::ReadHeader(Input& input) {
    const std::string_view start = std::string_view(m_pending).substr(0, kCompactSignature.size());
    if (!kCompactSignature.starts_with(start)) {
        const bool converted = start.starts_with(kCompactSignature.substr(0, kCompactSignature.find('\r')));
        m_error =
            converted ? "its line ends were converted; copy a capture as binary" : "it is not a ChikaJobs capture";
        return;
    }
    input.Bytes(kCompactSignature.size());
    const uint64_t version = input.Number();
    if (!input.IsGood()) return;
    m_begun = version == kCompactVersion;
    if (m_begun) return;
    m_error = "the capture has format version " + std::to_string(version) + ", and this program reads " +
              std::to_string(kCompactVersion) + "; use a newer ChikaJobs";
}

void CompactDecoder::ReadRecord(Input& input) {
    const uint8_t type = input.Byte();
    if (type <= static_cast<uint8_t>(kLastEventKind)) return ReadEvent(input, static_cast<EventKind>(type));
    switch (static_cast<RecordType>(type)) {
        case RecordType::Text:
            if (m_snapshot.texts.size() == kMostTexts) input.Refuse("it has more texts than the limit of 2,097,152");
            if (const std::string_view text = input.Text(); input.IsGood()) m_snapshot.texts.emplace_back(text);
            return;
        case RecordType::Thread: return ReadThread(input);
        case RecordType::Select: {
            const auto place = m_threadPlaces.find(input.Number());
            if (place == m_threadPlaces.end()) return input.Refuse("it selects a thread that it has not described");
            if (input.IsGood()) m_current = place->second;
            return;
        }
        case RecordType::Progress:
            if (const int64_t timeNs = input.Time(); input.IsGood())
                m_snapshot.durationNs = std::max(DurationNs(), timeNs);
            return;
        case RecordType::Totals: return ReadTotals(input);
        case RecordType::End: m_ended = true; return;
    }
    input.Refuse("a record is of no known type");
}

void CompactDecoder::ReadEvent(Input& input, EventKind kind) {
    if (m_current == SIZE_MAX) return input.Refuse("an event belongs to no thread");
    if (m_eventsHeld == kMostEventsHeld) return input.Refuse("it has more events than the limit of 1,000 million");
    CompactHistory& history = m_histories[m_current];
    const auto place = static_cast<size_t>(kind);
    const uint64_t head = input.Number();
    const uint64_t timeNs = static_cast<uint64_t>(history.timeNs) + (head >> kEventFieldBits);
    if (timeNs > kLatestNs) return input.Refuse("a time is past the limit of 36 years");

    Event event{static_cast<int64_t>(timeNs), kind, history.names[place], IsAboutJob(kind) ? history.job : 0};
    constexpr const char* kUnknownText = "an event names a text that has not been given";
    if ((head & kJobFollows) != 0) event.job = input.Job(event.job);
    if ((head & kNameFollows) != 0)
        event.name = static_cast<uint32_t>(input.Number(m_snapshot.texts.size() - 1, kUnknownText));
    event.value = HasJobAsValue(kind) ? event.job : history.values[place];
    if ((head & kValueFollows) != 0) {
        event.value = HasJobAsValue(kind) ? input.Job(event.value) : event.value + UnfoldSign(input.Number());
    }
    if (kind == EventKind::Fail && event.value >= m_snapshot.texts.size()) input.Refuse(kUnknownText);
    if (!input.IsGood()) return;

    history.timeNs = event.timeNs;
    history.names[place] = event.name;
    history.values[place] = event.value;
    if (IsAboutJob(kind)) history.job = event.job;
    std::vector<Event>& events = m_snapshot.threads[m_current].events;
    if (events.size() == events.capacity()) {
        const uint64_t growth = m_expectedBytes / (m_bytesBefore + m_decoded) * 5 / 4;
        events.reserve(events.size() * static_cast<size_t>(std::clamp<uint64_t>(growth, 2, 32)));
    }
    events.push_back(event);
    ++m_eventsHeld;
}

void CompactDecoder::ReadThread(Input& input) {
    const auto id = static_cast<uint32_t>(input.Number(UINT32_MAX));
    const auto role = static_cast<ThreadRole>(
        input.Number(static_cast<uint64_t>(ThreadRole::Background), "a thread has no known role"));
    const int64_t bornNs = input.Time();
    const int64_t afterExitNs = input.Time();
    const std::string_view name = input.Text();
    if (m_snapshot.threads.size() == kMostThreads) input.Refuse("it has more threads than the limit of 100,000");
    if (!input.IsGood()) return;

    const auto [place, isNew] = m_threadPlaces.try_emplace(id, m_snapshot.threads.size());
    if (isNew) {
        m_snapshot.threads.emplace_back().id = id;
        m_histories.emplace_back();
    }
    ThreadEvents& thread = m_snapshot.threads[place->second];
    thread.name = name;
    thread.role = role;
    thread.bornNs = bornNs;
    thread.exitedNs = afterExitNs == 0 ? INT64_MAX : afterExitNs - 1;
}

void CompactDecoder::ReadTotals(Input& input) {
    const uint64_t dropped = input.Number();
    Statistics statistics(
        static_cast<size_t>(input.Number(kMostStatistics, "it has more statistics than the limit of 256")));
    for (auto& [name, value] : statistics) {
        name = input.Text();
        value = input.Number();
    }
    if (!input.IsGood()) return;
    m_snapshot.droppedEvents = dropped;
    m_snapshot.statistics = std::move(statistics);
}

CaptureSnapshot CompactDecoder::Copy() const {
    CaptureSnapshot snapshot = m_snapshot;
    CutAtDuration(snapshot);
    return snapshot;
}

CaptureSnapshot CompactDecoder::Take() && {
    CutAtDuration(m_snapshot);
    return std::move(m_snapshot);
}

void CompactDecoder::ForgetBefore(int64_t timeNs) {
    std::vector<ThreadEvents>& threads = m_snapshot.threads;
    size_t kept = 0;
    m_threadPlaces.clear();
    m_eventsHeld = 0;
    for (size_t index = 0; index < threads.size(); ++index) {
        if (threads[index].exitedNs < timeNs && index != m_current) continue;
        std::vector<Event>& events = threads[index].events;
        const auto first = std::ranges::lower_bound(events, timeNs, {}, &Event::timeNs);
        if (first != events.begin()) {
            first[-1] = {.timeNs = timeNs, .kind = EventKind::Lost};
            events.erase(events.begin(), first - 1);
        }
        m_eventsHeld += events.size();
        m_threadPlaces[threads[index].id] = kept;
        if (index == m_current) m_current = kept;
        std::swap(threads[kept], threads[index]);
        m_histories[kept++] = m_histories[index];
    }
    threads.resize(kept);
    m_histories.resize(kept);
}

}  // namespace chika::profiler::detail
