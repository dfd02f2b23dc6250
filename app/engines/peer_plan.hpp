// What PeerEngine works out before the timing starts.
#pragma once

#include <string>
#include <vector>

#include "work/plan.hpp"
#include "work/task_graph.hpp"

namespace chika::bench {

struct PeerFeatures {
    bool prebuiltGraphs = true;
    // The fewest threads with which it takes jobs from outside threads, or 0 if it never does.
    uint32_t threadsForOutsideJobs = 1;
    bool emulates = true;  // targets, priorities and failures, rather than skipping the scenario
};

// A step, unless only some of its nodes are for the main thread. It is then cut where the thread changes, into parts
// that follow each other.
struct PeerPart {
    uint32_t step = 0;
    std::vector<uint32_t> vertices;
    TaskGraph graph;   // among those
    bool last = true;  // of its step
    bool onMain = false;
    bool offMain = false;  // if it is in the background
    bool low = false;      // the same
};

// Parts that run side by side. What waits for the main thread, or it for them, is in a later phase.
struct PeerPhase {
    std::vector<uint32_t> mainParts;
    std::vector<uint32_t> parts;
    TaskGraph order;         // among `parts`
    bool inSequence = true;  // each of those is after the one before
};

struct PeerLayout {
    std::vector<PeerPart> parts;
    std::vector<PeerPhase> phases;     // of a frame
    std::vector<uint32_t> background;  // the first part of each such step
    std::vector<std::string> emulated;
};

// Throws Unsupported.
PeerLayout LayOutForPeer(const Plan& plan, const PeerFeatures& features, uint32_t threads);

}  // namespace chika::bench
