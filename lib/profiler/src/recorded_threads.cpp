#include "recorded_threads.hpp"

#include <algorithm>

namespace chika::profiler::detail {
namespace {

// A stretch ends where its busiest thread has about this many events.
constexpr uint64_t kEventsInStretch = 8192;

}  // namespace

// Goes through one thread's events.
class RecordedThreads::Unpacker {
public:
    Unpacker(const RecordedThreads& all, const Thread& thread)
        : m_all(all),
          m_thread(thread),
          m_number(thread.runs.empty() ? 0 : thread.runs[0].first),
          m_timeNs(thread.beforeNs),
          m_isInLoss(!thread.runs.empty() && thread.runs[0].followsLoss) {}

    // The time of an event about that far ahead, or INT64_MAX if there are not so many.
    int64_t TimeAhead(uint64_t events) const {
        for (size_t index = m_run; index < m_thread.runs.size(); ++index) {
            const Run& run = m_thread.runs[index];
            uint64_t number = index == m_run ? m_number : run.first;
            const uint64_t skipped = std::min(events, run.end - number);
            events -= skipped;
            for (number += skipped; number < run.end; ++number) {
                if (const Event event = m_all.Unpack(run, number); IsTimed(event.kind)) return event.timeNs;
            }
        }
        return INT64_MAX;
    }

    void UnpackUntil(int64_t endNs, std::vector<Event>& events) {
        while (m_run < m_thread.runs.size()) {
            const Run& run = m_thread.runs[m_run];
            for (; m_number < run.end; ++m_number) {
                Event event = m_all.Unpack(run, m_number);
                if (event.timeNs > endNs) return;
                // The first event after a loss needs a timestamp, because it marks the end of the loss.
                if (m_isInLoss && !IsTimed(event.kind)) continue;
                event.timeNs = m_timeNs = std::max(m_timeNs, event.timeNs);
                if (std::exchange(m_isInLoss, false)) events.push_back({.timeNs = m_timeNs, .kind = EventKind::Lost});
                events.push_back(event);
            }
            if (++m_run == m_thread.runs.size()) break;
            m_number = m_thread.runs[m_run].first;
            m_isInLoss |= m_thread.runs[m_run].followsLoss;
        }
        const int64_t lastNs = std::min(m_all.m_endNs, m_thread.about.exitedNs);
        if (endNs >= lastNs && (m_isInLoss || m_thread.endsInLoss))
            events.push_back({.timeNs = std::max(lastNs, m_timeNs), .kind = EventKind::Lost});
    }

    const ThreadEvents& About() const { return m_thread.about; }

private:
    const RecordedThreads& m_all;
    const Thread& m_thread;
    size_t m_run = 0;
    uint64_t m_number;
    int64_t m_timeNs;
    bool m_isInLoss;
};

RecordedThreads::RecordedThreads(const CaptureCursor& cursor, uint64_t endTicks)
    : m_startTicks(cursor.startTicks), m_nanosecondsPerTick(cursor.nanosecondsPerTick), m_endNs(TimeOf(endTicks) + 1) {}

int64_t RecordedThreads::TimeOf(uint64_t ticks) const {
    const int64_t sinceStart = std::max<int64_t>(static_cast<int64_t>(ticks - m_startTicks), 0);
    return static_cast<int64_t>(static_cast<double>(sinceStart) * m_nanosecondsPerTick);
}

Event RecordedThreads::Unpack(const Run& run, uint64_t number) const {
    return (*run.block)[number].Unpack(m_startTicks, m_nanosecondsPerTick);
}

// Threads keep recording while they are read one after another, but all of them must be cut off at the same moment.
// Returns the number of the first event that is left for the next read, or UINT64_MAX if there is none.
uint64_t RecordedThreads::DropEventsAfterEnd(Thread& thread) const {
    uint64_t firstLeft = UINT64_MAX;
    for (size_t index = thread.runs.size(); index-- > 0;) {
        Run& run = thread.runs[index];
        for (uint64_t number = run.end; number-- > run.first;) {
            const Event event = Unpack(run, number);
            if (event.timeNs > m_endNs) {
                firstLeft = run.end = number;
                thread.runs.erase(thread.runs.begin() + static_cast<ptrdiff_t>(index) + 1, thread.runs.end());
            } else if (IsTimed(event.kind)) {
                return firstLeft;
            }
        }
    }
    return firstLeft;
}

void RecordedThreads::Add(const ThreadLog& log, uint64_t recorded, uint64_t mostHeld, CaptureCursor& cursor) {
    if (TimeOf(log.bornTicks) > m_endNs) return;
    CaptureCursor::Position& position = cursor.threads[log.id];
    Thread& thread = m_threads.emplace_back();
    thread.about = {log.id, log.name, log.role, TimeOf(log.bornTicks), INT64_MAX, {}};
    if (log.exitTicks != 0) thread.about.exitedNs = TimeOf(log.exitTicks);
    thread.beforeNs = position.timeNs;

    const uint64_t oldestHeld = std::max(position.events, recorded - std::min(recorded, mostHeld));
    uint64_t next = position.events;
    for (const ThreadLog::HeldBlock& held : log.blocks) {
        const uint64_t first = std::max(held.block->First(), oldestHeld);
        const uint64_t end = std::min(held.block->End(), recorded);
        if (first >= end) continue;
        thread.runs.push_back({held.block, first, end, first != next});
        next = end;
    }
    const uint64_t end = std::min(DropEventsAfterEnd(thread), recorded);
    thread.endsInLoss = end > next;
    cursor.droppedEvents += end - position.events;
    for (const Run& run : thread.runs) cursor.droppedEvents -= run.end - run.first;
    position.events = end;
    if (!thread.runs.empty() && thread.runs.back().first != thread.runs.back().end)
        position.timeNs = std::max(position.timeNs, Unpack(thread.runs.back(), thread.runs.back().end - 1).timeNs);
}

void RecordedThreads::AddForgotten(uint64_t untilTicks) {
    // No real thread has the id 0.
    m_threads.push_back({.about = {0, "(forgotten threads)", ThreadRole::Other, 0, TimeOf(untilTicks), {}},
                         .runs = {},
                         .endsInLoss = true});
}

void RecordedThreads::ForEachStretch(const EventStretch& about, const StretchVisitor& visit) const {
    std::vector<std::unique_ptr<Unpacker>> left;
    left.reserve(m_threads.size());
    for (const Thread& thread : m_threads) left.push_back(std::make_unique<Unpacker>(*this, thread));
    for (EventStretch stretch = about; stretch.endNs < m_endNs;) {
        int64_t endNs = m_endNs;
        for (const auto& each : left) endNs = std::min(endNs, each->TimeAhead(kEventsInStretch));
        stretch.endNs = std::max(endNs, stretch.endNs + 1);
        stretch.threads.clear();
        for (const auto& each : left) {
            if (each->About().bornNs > stretch.endNs) continue;
            each->UnpackUntil(stretch.endNs, stretch.threads.emplace_back(each->About()).events);
        }
        visit(stretch);
        std::erase_if(left, [&](const auto& each) { return each->About().exitedNs <= stretch.endNs; });
    }
}

std::string NameOfThread(const ThreadEvents& thread) {
    if (!thread.name.empty()) return thread.name;
    return thread.role == ThreadRole::Main ? "Main" : "Thread " + std::to_string(thread.id);
}

}  // namespace chika::profiler::detail
