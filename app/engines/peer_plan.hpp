// What PeerEngine works out before the timing starts.
#pragma once

#include <string_view>
#include <vector>

#include "work/plan.hpp"
#include "work/task_graph.hpp"

namespace chika::bench {

struct PeerFeatures {
    bool prebuiltGraphs = true;
    // The fewest threads with which it takes jobs from outside threads, or 0 if it never does.
    uint32_t threadsForOutsideJobs = 1;
};

struct PeerLayout {
    std::vector<uint32_t> foreground;  // steps
    std::vector<uint32_t> background;
    TaskGraph order;                // among the foreground steps
    bool inSequence = true;         // each of them is after the one before
    std::vector<TaskGraph> graphs;  // for each step, among its own vertices
};

// Throws Unsupported.
PeerLayout LayOutForPeer(const Plan& plan, const PeerFeatures& features, uint32_t threads);

// The dependencies among one step's vertices, which are numbered from its first.
TaskGraph GraphOf(const Plan& plan, const PlanStep& step);

}  // namespace chika::bench
