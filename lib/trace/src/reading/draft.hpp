// A trace while it is being read: in the file's order and on the file's clock.
#pragma once

#include <chika/trace/detail/assemble.hpp>

namespace chika::trace::detail {

constexpr size_t kMostSlices = 200'000'000;
constexpr const char* kTooManySlices = "the trace has more slices or jobs than the limit of 200 million";
constexpr const char* kCutOffWarning = "the file is cut off or was never closed; what it holds was read";

// A "B" or "E" event.
struct SliceEdge {
    int64_t timeNs;
    ThreadIndex thread;
    SliceIndex begins;           // kNone for an end
    NameIndex name = 0;          // for an end, the name of the slice that it closes, if it gives one
    uint32_t arguments = kNone;  // that an end adds to its slice
};

struct FlowPoint {
    enum class Role : uint8_t { Start, Step, End };

    uint64_t flow;  // a hash of what identifies it
    int64_t timeNs;
    ThreadIndex thread;
    Role role;
    bool bindsToNext;  // to the slice that starts next, and not to the one around it
};

struct Resumption {
    ThreadIndex thread;
    int64_t startNs;
    int64_t earlierStartNs;
};

struct LockEvent {
    int64_t timeNs;
    LockIndex lock;
    ThreadIndex thread;
    bool acquires;
};

// Either end of an asynchronous span.
struct AsyncEdge {
    uint64_t id;  // a hash of what identifies it
    int64_t timeNs;
    NameIndex name;
    bool begins;
};

struct Draft {
    // Widens `span` to include that time, and returns the time. Every timestamp in the draft must pass through here.
    int64_t Keep(int64_t timeNs) {
        span = {std::min(span.startNs, timeNs), std::max(span.endNs, timeNs)};
        return timeNs;
    }

    Trace trace;
    std::string frameMark;  // as in ReadOptions
    std::vector<SliceEdge> sliceEdges;
    std::vector<FlowPoint> flowPoints;
    std::vector<Resumption> resumptions;
    std::vector<Dependency> dependencies;
    std::vector<LockEvent> lockEvents;
    std::vector<AsyncEdge> asyncEdges;
    TimeRange span{INT64_MAX, INT64_MIN};  // of every time that was kept
};

Trace CompleteDraft(Draft draft);

// Sorts the events that are not slices, and pairs the starts and ends of lock holds and asynchronous spans.
void ArrangeAnnotations(Draft& draft);

// Fills in the trace's links, from marks and by inference. It is the last step.
void LinkThreads(Trace& trace);

// Adds a dependency for each link of each flow. Call it after the slices have been arranged and given their jobs.
void BindFlows(Draft& draft);

}  // namespace chika::trace::detail
