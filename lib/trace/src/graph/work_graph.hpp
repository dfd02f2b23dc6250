// The recorded program without its schedule: what each task does, in order, and what it has to wait for.
// The critical path, predictions and replay are three ways of running it.
#pragma once

#include <chika/trace/trace.hpp>

namespace chika::trace::detail {

using TaskIndex = uint32_t;
using StepIndex = uint32_t;

// Time passes, and then one thing is done.
struct Step {
    enum class Then : uint8_t { Nothing, Submit, Wait, BeginFrame, EndFrame };

    int64_t outsideNs = 0;  // first, in no job or scope
    int64_t workNs = 0;
    NameIndex name = 0;
    SliceIndex slice = kNone;  // where the work begins
    JobIndex job = kNone;      // submitted or awaited; a counter is submitted by the signal that ends it
    StepIndex next = kNone;
    Then then = Then::Nothing;
};

// A job, a chunk, or (with no job) all that a thread does outside jobs.
struct Task {
    JobIndex job = kNone;
    ThreadIndex thread = 0;
    StepIndex firstStep = 0;
    StepIndex lastStep = 0;
};

struct WorkGraph {
    std::vector<Step> steps;
    std::vector<Task> tasks;
    IndexLists tasksOfJob;
    std::vector<bool> takesPart;  // for each job; the others count as ended
    int64_t framePeriodNs = 0;    // if frames are paced
};

WorkGraph BuildWorkGraph(const Trace& trace, TimeRange range);

// Whether `consumer` really had to wait for its prerequisite to end. One that was cancelled first did not, and neither
// did a slice of another tool's that started while its source still ran.
bool HeldBack(const Trace& trace, JobIndex producer, JobIndex consumer);

}  // namespace chika::trace::detail
