// A snapshot's events as slices and instants: what the JSON spells, and what a Trace is built from. Not for programs:
// it changes without notice.
#pragma once

#include <chika/profiler/capture.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace chika::profiler::detail {

// Jobs are numbered from 1, since the scheduler's ids are too wide for JSON's numbers. 0 is no job.
using JobNumber = uint32_t;

struct Item {
    enum class Kind : uint8_t {
        // Slices.
        Job,
        NeverRan,
        Wait,
        Sleep,
        Scope,
        LockWait,
        // Instants.
        Submit,
        Enqueue,
        Steal,
        Fail,
        Cancel,
        CountDown,
        Frame,
        FrameEnd,
        Blocked,
        Preempted,
        Plot,
        Note,
        Read,
        Write,
        LockAcquire,
        LockRelease,
    };

    Kind kind = Kind::Job;
    bool cutStart = false;  // it began before what was recorded
    bool cutEnd = false;
    bool parked = false;
    uint32_t name = 0;
    JobNumber job = 0;  // of a wait: the one awaited; of a scope: the one whose captures are destroyed in it
    JobNumber parkedFor = 0;
    uint64_t value = 0;  // the event's; of a plot, its bits; of a note or an access, its place in the timeline's list
    int64_t startNs = 0;
    int64_t endNs = 0;
    int64_t resumesNs = -1;  // the start of the stretch that this one continues

    bool IsSlice() const { return kind <= Kind::LockWait; }
};

struct JobFacts {
    uint32_t name = 0;
    JobNumber parent = 0;
    JobNumber scheduledBy = 0;
    uint32_t submitThread = 0;  // 0 if the submission was not recorded
    uint32_t submitValue = 0;
    bool readyAtOnce = false;
    bool ran = false;
    int64_t submitNs = 0;
    const Item* first = nullptr;  // the slice that starts first
    const Item* last = nullptr;   // the slice that ends last

    // A job's first slice describes it. Until it has one, its submission does.
    bool IsDescribedBy(const Item& item, uint32_t thread) const {
        return first != nullptr ? first == &item : submitThread == thread && submitNs == item.startNs;
    }
};

struct Lane {
    const ThreadEvents* thread = nullptr;
    std::vector<Item> items;  // by start, which no two share
};

struct Edge {
    JobNumber producer;
    JobNumber consumer;
};

// Edges in order of one of their ends.
class EdgeIndex {
public:
    EdgeIndex(const std::vector<Edge>& edges, JobNumber Edge::* end);
    // Their places in the list.
    std::span<const uint32_t> Of(JobNumber job) const;

private:
    std::vector<uint32_t> m_starts;
    std::vector<uint32_t> m_edges;
};

struct ItemRange {
    uint64_t begin;
    uint64_t count;  // 0 for all
};

struct Timeline {
    std::vector<Lane> lanes;
    std::vector<JobFacts> jobs;  // by number
    std::vector<Edge> edges;
    std::vector<std::string> notes;
    std::vector<ItemRange> accesses;
    int64_t durationNs = 0;
    // The longest stretch in which no thread has lost an event.
    int64_t completeFromNs = 0;
    int64_t completeUntilNs = 0;

    // A flow needs a slice at each end, and cannot point back in time, as it would to a job that was cancelled early.
    bool IsFlow(const Edge& edge) const {
        const Item* from = jobs[edge.producer].last;
        const Item* to = jobs[edge.consumer].first;
        return from != nullptr && to != nullptr && from->startNs + 1 < to->startNs;
    }
};

// It points into the snapshot. A switch of stacks cuts all that is open in two, so a few events can make many items:
// past `mostCuts` of those there is no timeline.
std::optional<Timeline> BuildTimeline(const CaptureSnapshot& snapshot, uint64_t mostCuts = UINT64_MAX);

// Calls `visit(item, lane's index)` in order of time.
template <class Visit>
void ForEachItemByStart(const Timeline& timeline, Visit&& visit) {
    struct Cursor {
        const Item* next;
        const Item* end;
        uint32_t lane;
    };
    const auto later = [](const Cursor& a, const Cursor& b) {
        return std::pair(a.next->startNs, a.lane) > std::pair(b.next->startNs, b.lane);
    };
    std::vector<Cursor> cursors;
    for (uint32_t lane = 0; lane < timeline.lanes.size(); ++lane) {
        const std::vector<Item>& items = timeline.lanes[lane].items;
        if (!items.empty()) cursors.push_back({items.data(), items.data() + items.size(), lane});
    }
    std::make_heap(cursors.begin(), cursors.end(), later);
    while (!cursors.empty()) {
        std::pop_heap(cursors.begin(), cursors.end(), later);
        Cursor& cursor = cursors.back();
        do {
            visit(*cursor.next, cursor.lane);
        } while (++cursor.next != cursor.end && !later(cursor, cursors.front()));
        if (cursor.next == cursor.end) {
            cursors.pop_back();
        } else {
            std::push_heap(cursors.begin(), cursors.end(), later);
        }
    }
}

// Drops what lies after the snapshot's duration.
void CutAtDuration(CaptureSnapshot& snapshot);

// The text behind an event's name, and behind the value of a Fail event.
std::string_view NameIn(const CaptureSnapshot& snapshot, uint32_t id) noexcept;
std::string_view FailureTextIn(const CaptureSnapshot& snapshot, uint64_t id) noexcept;
// Its own, or else "Main" or "Thread 3".
std::string NameOfThread(const ThreadEvents& thread);

}  // namespace chika::profiler::detail
