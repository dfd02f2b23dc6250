// The layout that PeerEngine computes before timing starts: steps are split into parts, and parts are grouped in
// phases.
#pragma once

#include <string>
#include <vector>

#include "work/plan.hpp"
#include "work/task_graph.hpp"

namespace chika::bench {

struct PeerFeatures {
    bool prebuiltGraphs = true;
    // The fewest threads that the peer needs to accept jobs from outside threads, or 0 if it never accepts them.
    uint32_t threadsForOutsideJobs = 1;
    // The fewest threads that the peer needs to run tasks for one of the program's own threads.
    uint32_t threadsForOwnThreads = 1;
    bool emulates = true;  // if false, a scenario with targets, priorities or failures is skipped
};

// Which threads run a part.
enum class PeerPlace : uint8_t { MainThread, BackgroundThreads, Scheduler };

// The vertices of a step that run together in one place. Most steps are a single part. A step whose nodes run in
// different places is split into several parts, which run one after another.
struct PeerPart {
    uint32_t step = 0;
    std::vector<uint32_t> vertices;
    TaskGraph graph;   // the dependencies among `vertices`
    bool last = true;  // whether it is the last part of its step
    PeerPlace place = PeerPlace::Scheduler;
    bool offMain = false;  // it should stay off the main thread; only for background steps
    bool low = false;      // it has low priority; only for background steps

    bool IsOnMain() const { return place == PeerPlace::MainThread; }
};

// Parts that may run concurrently. If a main-thread part depends on another kind of part, or the reverse, the dependent
// goes into a later phase.
struct PeerPhase {
    // The step `dependent` waits for `step`, which runs on one of the program's own threads.
    struct Wait {
        uint32_t dependent;
        uint32_t step;
        uint32_t framesBack;  // 0 or 1
    };

    std::vector<Wait> waits;  // the main thread blocks on these first
    std::vector<uint32_t> mainParts;
    std::vector<uint32_t> parts;
    TaskGraph order;         // among `parts`
    bool inSequence = true;  // whether `parts` form a chain, and so need no graph
};

struct PeerLayout {
    std::vector<PeerPart> parts;
    std::vector<uint32_t> firstParts;  // for each step; one extra entry holds the number of parts
    std::vector<PeerPhase> phases;     // of a frame
    std::vector<uint32_t> background;  // the first part of each background step
    std::vector<std::string> emulated;

    bool HasBackgroundPartIn(PeerPlace place, const Plan& plan) const;
};

// Throws Unsupported.
PeerLayout LayOutForPeer(const Plan& plan, const PeerFeatures& features, uint32_t threads);

}  // namespace chika::bench
