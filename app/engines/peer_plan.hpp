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
    // The fewest threads with which a thread of the program's own can have it run tasks.
    uint32_t threadsForOwnThreads = 1;
    bool emulates = true;  // targets, priorities and failures, rather than skipping the scenario
};

// Which threads run a part.
enum class PeerPlace : uint8_t { MainThread, BackgroundThreads, Scheduler };

// A step, unless its nodes are for different places. It is then cut where the place changes, into parts that follow
// each other.
struct PeerPart {
    uint32_t step = 0;
    std::vector<uint32_t> vertices;
    TaskGraph graph;   // among those
    bool last = true;  // of its step
    PeerPlace place = PeerPlace::Scheduler;
    bool offMain = false;  // if it is in the background
    bool low = false;      // the same

    bool IsOnMain() const { return place == PeerPlace::MainThread; }
};

// Parts that run side by side. What waits for the main thread, or it for them, is in a later phase.
struct PeerPhase {
    // `dependent` comes after a step of one of the program's own threads.
    struct Wait {
        uint32_t dependent;
        uint32_t step;
        uint32_t framesBack;  // 0 or 1
    };

    std::vector<Wait> waits;  // the main thread blocks on these first
    std::vector<uint32_t> mainParts;
    std::vector<uint32_t> parts;
    TaskGraph order;         // among `parts`
    bool inSequence = true;  // each of those is after the one before
};

struct PeerLayout {
    std::vector<PeerPart> parts;
    std::vector<uint32_t> firstParts;  // for each step, and then the number of parts
    std::vector<PeerPhase> phases;     // of a frame
    std::vector<uint32_t> background;  // the first part of each such step
    std::vector<std::string> emulated;

    bool HasBackgroundPartIn(PeerPlace place, const Plan& plan) const;
};

// Throws Unsupported.
PeerLayout LayOutForPeer(const Plan& plan, const PeerFeatures& features, uint32_t threads);

}  // namespace chika::bench
