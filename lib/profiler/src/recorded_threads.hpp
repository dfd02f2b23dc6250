#pragma once

#include <chika/profiler/detail/capture_cursor.hpp>

#include "thread_log.hpp"

namespace chika::profiler::detail {

// What all threads have recorded between two moments. It shares their blocks, so making one costs little.
class RecordedThreads {
public:
    RecordedThreads(const CaptureCursor& cursor, uint64_t endTicks);

    // Adds the thread's events after the cursor, but only the newest `mostHeld`, and moves the cursor past them.
    // `recorded` counts all of its events.
    void Add(const ThreadLog& log, uint64_t recorded, uint64_t mostHeld, CaptureCursor& cursor);
    // Notes that whole threads are missing up to that time.
    void AddForgotten(uint64_t untilTicks);

    int64_t EndNs() const { return m_endNs; }
    // Unpacks the events one stretch at a time, so that few are in memory at once. Each stretch copies its statistics
    // and its count of dropped events from `about`.
    void ForEachStretch(const EventStretch& about, const StretchVisitor& visit) const;

private:
    // Events with none missing between them.
    struct Run {
        std::shared_ptr<const EventBlock> block;
        uint64_t first;
        uint64_t end;
        bool followsLoss;
    };
    struct Thread {
        ThreadEvents about;
        std::vector<Run> runs;
        int64_t beforeNs = 0;  // the time of the event before these
        bool endsInLoss = false;
    };
    class Unpacker;

    int64_t TimeOf(uint64_t ticks) const;
    Event Unpack(const Run& run, uint64_t number) const;
    uint64_t DropEventsAfterEnd(Thread& thread) const;

    uint64_t m_startTicks;
    double m_nanosecondsPerTick;
    int64_t m_endNs;
    std::vector<Thread> m_threads;
};

}  // namespace chika::profiler::detail
