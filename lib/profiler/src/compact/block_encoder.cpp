#include "compact/block_encoder.hpp"

#include "compact/records.hpp"

#include <algorithm>

namespace chika::profiler::detail {
namespace {

// A key block repeats the events of unfinished work, so that decoding can start there. To bound the overhead, at most
// one event is repeated for this many new ones.
constexpr size_t kEventsForEachRepeated = 4;

// Returns the events that a reader needs without decoding the block: frames, losses, and time off the processor that
// began in an earlier block. The value of each Lost event is set to the length of the loss.
std::vector<Event> LandmarksOf(const ThreadEvents& thread, int64_t startNs, int64_t beforeNs) {
    std::vector<Event> landmarks;
    for (const Event& event : thread.events) {
        const bool isOffCpu = event.kind == EventKind::Blocked || event.kind == EventKind::Preempted;
        const auto gapNs = static_cast<uint64_t>(event.timeNs - beforeNs);
        if (event.kind == EventKind::Frame || event.kind == EventKind::FrameEnd) {
            landmarks.push_back({event.timeNs, event.kind, 0, 0, event.value});
        } else if (event.kind == EventKind::Lost) {
            landmarks.push_back({event.timeNs, event.kind, 0, 0, gapNs});
        } else if (isOffCpu && beforeNs < startNs) {
            landmarks.push_back({event.timeNs, event.kind, 0, 0, std::min(event.value, gapNs)});
        }
        beforeNs = event.timeNs;
    }
    return landmarks;
}

}  // namespace

void BlockEncoder::Encode(EventStretch& stretch, std::string& bytes) {
    size_t count = 0;
    bool hasAccesses = false;
    std::string sections[3];
    auto& [landmarks, repeated, events] = sections;
    std::map<uint32_t, int64_t> lastEventNs;
    for (ThreadEvents& thread : stretch.threads) {
        const int64_t beforeNs = std::max(m_lastEventNs[thread.id], thread.bornNs);
        int64_t& timeNs = lastEventNs[thread.id] = m_lastEventNs[thread.id];
        for (Event& event : thread.events) {
            event.timeNs = timeNs = std::max(event.timeNs, timeNs);
            hasAccesses |= event.kind == EventKind::Read || event.kind == EventKind::Write;
        }
        if (thread.events.empty()) continue;
        PutEvents(landmarks, thread.id, LandmarksOf(thread, m_endNs, std::min(beforeNs, thread.events[0].timeNs)));
        PutEvents(events, thread.id, thread.events);
        count += thread.events.size();
    }
    m_lastEventNs = std::move(lastEventNs);
    if (count == 0 && stretch.endNs <= m_endNs) return;

    size_t openCount = 0;
    for (const auto& [thread, open] : m_openWork.Events()) openCount += open.size();
    const bool isKey = openCount * kEventsForEachRepeated <= m_eventsSinceKey;
    for (const auto& [thread, open] : m_openWork.Events()) {
        if (isKey) PutEvents(repeated, thread, open);
    }
    m_eventsSinceKey = (isKey ? 0 : m_eventsSinceKey) + count;
    if (count != 0) m_openWork.Advance(stretch);

    bytes += static_cast<char>(RecordType::Block);
    PutNumber(bytes, static_cast<uint64_t>(m_endNs));
    PutNumber(bytes, static_cast<uint64_t>(m_endNs = std::max(m_endNs, stretch.endNs)));
    PutNumber(bytes, count);
    PutNumber(bytes, (isKey ? kIsKeyBlock : 0) | (hasAccesses ? kHasAccesses : 0));
    for (const std::string& section : sections) PutNumber(bytes, section.size());
    for (const std::string& section : sections) bytes += section;
}

}  // namespace chika::profiler::detail
