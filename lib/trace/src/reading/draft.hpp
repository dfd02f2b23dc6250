// A trace while it is being read: in the file's order and on the file's clock.
#pragma once

#include <chika/trace/detail/assemble.hpp>

namespace chika::trace::detail {

// A "B" or "E" event.
struct SliceEdge {
    int64_t timeNs;
    ThreadIndex thread;
    SliceIndex begins;  // kNone for an end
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

struct Draft {
    Trace trace;
    std::vector<SliceEdge> sliceEdges;
    std::vector<FlowPoint> flowPoints;
    std::vector<Resumption> resumptions;
    std::vector<Dependency> dependencies;
    TimeRange span{INT64_MAX, INT64_MIN};  // of every time that was kept
};

Trace CompleteDraft(Draft draft);

// Adds a dependency for each link of each flow. After the slices are arranged and know their jobs.
void BindFlows(Draft& draft);

}  // namespace chika::trace::detail
