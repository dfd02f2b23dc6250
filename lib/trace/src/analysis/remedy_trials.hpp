#pragma once

#include "analysis/frame_list.hpp"
#include "graph/simulation.hpp"
#include "graph/what_if.hpp"

#include <functional>

namespace chika::trace::detail {

struct Gain {
    int64_t beforeNs = 0;  // the median of the frames in question, simulated as they were
    int64_t ns = 0;
    size_t frames = 0;

    bool IsAtLeast(double share) const {
        return ns > 0 && static_cast<double>(ns) >= static_cast<double>(beforeNs) * share;
    }
};

// Simulates a range as it was and with a remedy, on the threads that it had.
class RemedyTrials {
public:
    using FrameSet = std::set<uint32_t>;

    RemedyTrials(const Trace& recorded, TimeRange range, const SchedulerCosts& costs);

    // Without frames, the whole range stands for each. `spillFrames` later ones count against the remedy if it slows
    // them.
    Gain Try(const FrameSet& inQuestion, const std::function<void(WorkGraph&)>& remedy, uint32_t spillFrames = 0);
    // Those that lie in the range.
    bool HasFrames() const { return firstFrame < endFrame; }
    // The frame of the range in which the job started, or kNone.
    uint32_t FrameOf(JobIndex job) const;
    FrameSet FramesOf(std::span<const JobIndex> jobs) const;

    const Trace& trace;
    const FrameList frames;
    uint32_t firstFrame = 0;
    uint32_t endFrame = 0;
    uint32_t threads = 0;
    WorkGraph graph;
    BackgroundJobs background;

private:
    SchedulerCosts m_costs;
    std::optional<SimulatedRun> m_asItWas;
};

}  // namespace chika::trace::detail
