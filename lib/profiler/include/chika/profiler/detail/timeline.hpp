// Events turned into slices and instants. Both the JSON writer and the builder of a Trace start from this form. Not for
// programs: it changes without notice.
#pragma once

#include <chika/profiler/detail/event_stretch.hpp>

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
        Await,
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
        HandOver,
    };

    Kind kind = Kind::Job;
    bool cutStart = false;  // it began before the recorded events do
    bool cutEnd = false;
    bool parked = false;
    uint32_t name = 0;
    // For a wait, the job awaited. For a scope, the job whose lambda captures are destroyed in it.
    JobNumber job = 0;
    JobNumber parkedFor = 0;
    // Usually the event's value. For a plot it holds the bits of the double, and for a note an index into
    // Timeline::notes. For an access it is the first item, and for a hand-over or an await it is the item's number.
    uint64_t value = 0;
    uint64_t count = 0;  // of a loop's chunks or items, or of the items of an access; 0 if it was not given
    int64_t startNs = 0;
    int64_t endNs = 0;
    int64_t resumesNs = -1;  // if it resumes after being parked, the start of its previous slice

    bool IsSlice() const { return kind <= Kind::LockWait; }
};

// How each kind of item is written in JSON. kItemForms is in the order of Item::Kind.
struct ItemForm {
    char phase;
    std::string_view category;
    std::string_view name;  // empty if it has a name of its own
};
constexpr ItemForm kItemForms[] = {
    {'X', "job", ""},
    {'X', "job", ""},
    {'X', "wait", "Jobs.Wait"},
    {'X', "sleep", "Jobs.Sleep"},
    {'X', "scope", ""},
    {'X', "await", ""},
    {'X', "lock", ""},
    {'i', "scheduler", "Jobs.Submit"},
    {'i', "scheduler", "Jobs.Enqueue"},
    {'i', "scheduler", "Jobs.Steal"},
    {'i', "scheduler", "Jobs.Fail"},
    {'i', "scheduler", "Jobs.Cancel"},
    {'i', "scheduler", "Jobs.CountDown"},
    {'i', "frame", "Frame"},
    {'i', "frame", "FrameEnd"},
    {'i', "cpu", "Blocked"},
    {'i', "cpu", "Preempted"},
    {'C', "plot", ""},
    {'i', "note", ""},
    {'i', "read", ""},
    {'i', "write", ""},
    {'i', "lock", ""},
    {'i', "lock", ""},
    {'i', "signal", ""},
};
static_assert(std::size(kItemForms) == static_cast<size_t>(Item::Kind::HandOver) + 1);

// The words for the bytes of a SubmitValue, and for a thread's role.
constexpr std::string_view kQueueWords[] = {"local", "injection", "mainThread", "workerOnly",    "high",
                                            "low",   "direct",    "background", "attachedThread"};
constexpr std::string_view kKindWords[] = {"plain", "loop", "counter"};
constexpr std::string_view kTargetWords[] = {"anyWorker", "mainThread", "workerOnly", "background", "attachedThread"};
constexpr std::string_view kPriorityWords[] = {"high", "normal", "low"};
constexpr std::string_view kRoleWords[] = {"", "main", "worker", "background"};

struct JobFacts {
    uint64_t id = 0;  // the scheduler's
    uint32_t name = 0;
    JobNumber parent = 0;
    JobNumber scheduledBy = 0;
    uint32_t submitThread = 0;  // 0 if the submission was not recorded
    uint64_t submitValue = 0;
    bool readyAtOnce = false;
    bool ran = false;
    int64_t submitNs = 0;
    const Item* first = nullptr;  // the slice that starts first
    const Item* last = nullptr;   // the slice that ends last
    uint32_t lastThread = 0;

    // Whether this item is the one that carries the job's details. That is the job's first slice, or its submission if
    // it has no slice.
    bool IsDescribedBy(const Item& item, uint32_t thread) const {
        return first != nullptr ? first == &item : submitThread == thread && submitNs == item.startNs;
    }
};

struct Lane {
    const ThreadEvents* thread = nullptr;
    std::vector<Item> items;  // sorted by start time; no two start at the same time
};

struct Edge {
    JobNumber producer;
    JobNumber consumer;
};

// Finds edges by their producer or by their consumer, whichever `end` selects.
class EdgeIndex {
public:
    EdgeIndex(const std::vector<Edge>& edges, JobNumber Edge::* end);
    // Returns the indices of that job's edges.
    std::span<const uint32_t> Of(JobNumber job) const;

private:
    std::vector<uint32_t> m_starts;
    std::vector<uint32_t> m_edges;
};

struct Timeline {
    std::vector<Lane> lanes;
    std::vector<JobFacts> jobs;  // by number
    std::vector<Edge> edges;
    std::vector<std::string> notes;
    int64_t durationNs = 0;

    // Whether the edge can be drawn as a flow arrow. A flow needs a slice at each end. It also cannot point back in
    // time, as it would for a job that was cancelled before its prerequisite ran.
    bool IsFlow(const Edge& edge) const {
        const Item* from = jobs[edge.producer].last;
        const Item* to = jobs[edge.consumer].first;
        return from != nullptr && to != nullptr && from->startNs + 1 < to->startNs;
    }
};

// The timeline points into `stretch`, which must outlive it. Each stack switch splits every open slice in two, so a few
// events can produce very many items. Returns nothing if there are too many such splits.
std::optional<Timeline> BuildTimeline(const EventStretch& stretch);
constexpr const char* kTooManyCuts = "its switches of stack cut more slices than the limit of 64 for each event";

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

}  // namespace chika::profiler::detail
