#pragma once

#include "compact/block_encoder.hpp"
#include "compact/records.hpp"

#include <algorithm>

namespace chika::profiler::detail {

// Version 1 of the format has no blocks. Its events are mixed in with the other records, and decoding one needs all
// earlier events of its thread. This class collects the events and converts them to blocks.
class Version1Reader {
public:
    using Threads = std::map<uint32_t, ThreadEvents>;

    // Returns false for a record that both versions have.
    bool TryRead(uint8_t type, RecordInput& input, const Threads& threads, size_t texts) {
        if (type == static_cast<uint8_t>(RecordType::Select)) {
            const auto id = static_cast<uint32_t>(input.Number(UINT32_MAX));
            if (!threads.contains(id)) input.Refuse("it selects a thread that it has not described");
            if (input.IsGood()) m_selected = &m_threads[id];
        } else if (type == static_cast<uint8_t>(RecordType::Progress)) {
            m_progressNs = std::max(m_progressNs, input.Time());
        } else if (type <= static_cast<uint8_t>(EventKind::Lost)) {
            if (m_selected == nullptr) input.Refuse("an event belongs to no thread");
            Event event = input.IsGood() ? input.ReadEvent(type, m_selected->history, texts) : Event();
            // Version 1 has a slice for each chunk, and repeats the chunk's number where version 2 has a count.
            if (event.kind == EventKind::Complete) event.value = 0;
            if (input.IsGood()) m_selected->events.push_back(event);
            ++m_eventsSinceBlock;
        } else {
            return false;
        }
        return true;
    }

    bool HasEnoughForBlock() const { return m_eventsSinceBlock >= kEventsInBlock && m_progressNs > m_blockEndNs; }

    // Returns a block record that holds the events up to the last progress record, or an empty string if there is
    // nothing new.
    std::string MakeBlock(const Threads& threads) {
        EventStretch stretch;
        stretch.endNs = m_progressNs;
        for (auto& [id, thread] : m_threads) {
            std::vector<Event>& events = thread.events;
            if (events.empty() && threads.at(id).exitedNs < m_blockEndNs) continue;
            const auto later = std::ranges::upper_bound(events, m_progressNs, {}, &Event::timeNs);
            std::vector<Event>& taken = stretch.threads.emplace_back(threads.at(id)).events;
            taken.assign(events.begin(), later);
            // A loss that is still going on is recorded now, in case the file ends here.
            if (later != events.end() && later->kind == EventKind::Lost && m_progressNs > m_blockEndNs)
                taken.push_back({.timeNs = m_progressNs, .kind = EventKind::Lost});
            events.erase(events.begin(), later);
        }
        m_eventsSinceBlock = 0;
        m_blockEndNs = m_progressNs;
        std::string bytes;
        m_encoder.Encode(stretch, bytes);
        return bytes;
    }

private:
    static constexpr size_t kEventsInBlock = 16'384;

    struct Thread {
        EventHistory history;
        std::vector<Event> events;  // those that are not in a block yet
    };

    std::map<uint32_t, Thread> m_threads;
    Thread* m_selected = nullptr;
    int64_t m_progressNs = 0;  // the events of all threads have been read up to this time
    int64_t m_blockEndNs = 0;
    size_t m_eventsSinceBlock = 0;
    BlockEncoder m_encoder;
};

}  // namespace chika::profiler::detail
