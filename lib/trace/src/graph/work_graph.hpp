// The recorded program without its schedule: what each task does, in order, and what it has to wait for.
// The critical path, predictions, replay and the search for races are four ways of running it.
#pragma once

#include <chika/trace/trace.hpp>

#include <set>

namespace chika::trace::detail {

using TaskIndex = uint32_t;
using StepIndex = uint32_t;

// How far a coarse clock, or two cores' clocks, may put two events out of order.
constexpr int64_t kClockSlackNs = 1000;

// Time passes, and then one thing is done.
struct Step {
    // A counter is submitted by the signal that ends it. Follow is only for races.
    enum class Then : uint8_t {
        Nothing,
        Submit,
        Signal,
        Wait,
        WaitForAll,
        Lock,
        Unlock,
        Access,
        Follow,
        HandOver,
        Await,
        BeginFrame,
        EndFrame
    };

    int64_t outsideNs = 0;  // first, in no job or scope
    int64_t workNs = 0;     // with blocked time that was for no known lock
    int64_t atNs = 0;       // when it ended in the record
    NameIndex name = 0;
    SliceIndex slice = kNone;  // where the work begins
    uint32_t object = kNone;   // the job, the lock hold, the access, the task to follow, or the link
    StepIndex next = kNone;
    Then then = Then::Nothing;
    bool isPump = false;  // a Wait that stands for a job which the thread pumped
};

// A job, a chunk, or (with no job) all that a thread does outside jobs.
struct Task {
    JobIndex job = kNone;
    ThreadIndex thread = 0;
    StepIndex firstStep = 0;
    StepIndex lastStep = 0;
    bool destroysCaptures = false;  // only for races: it comes after the job's other tasks and its children
};

// A replay has no threads of the program's own, so it leaves their hand-overs out. Races go only by marked ones.
enum class Purpose : uint8_t { Timing, Replay, Races };

struct WorkGraph {
    std::vector<Step> steps;
    std::vector<Task> tasks;
    IndexLists tasksOfJob;
    IndexLists destructionsOfJob;
    std::vector<bool> cancelledByCall;  // for each job: before it ran, and not for a prerequisite's failure
    std::vector<bool> takesPart;        // for each job; the others count as ended
    Purpose purpose = Purpose::Timing;
    int64_t framePeriodNs = 0;  // if frames are paced
    int64_t otherBlockedNs = 0;

    // What a question changes. Dependencies go by the names of their ends.
    using NamePairs = std::set<std::pair<NameIndex, NameIndex>>;
    NamePairs dropped;
    NamePairs movedToEnd;  // the dependent may start at once, but what follows it waits for both
    std::map<JobIndex, std::pair<JobTarget, JobPriority>> placements;
    NameIndex freeLock = kNone;  // nobody waits for the locks of this name
};

// A task for each job and for each slice of a loop, as they ran.
WorkGraph BuildRecordedGraph(const Trace& trace, TimeRange range, Purpose purpose);
// Chunks that ran as one batch or range would have been shared out if more threads had been idle. This makes them
// tasks of equal length.
void SplitMergedChunks(const Trace& trace, WorkGraph& graph);
// Both of those.
WorkGraph BuildWorkGraph(const Trace& trace, TimeRange range, Purpose purpose = Purpose::Replay);

// Fills in tasksOfJob, destructionsOfJob and takesPart.
void IndexTasks(const Trace& trace, WorkGraph& graph);

// For each lock hold: whether its task waits for a job, or ends, before the lock is released.
std::vector<bool> HoldsKeptAcrossWaits(const Trace& trace, const WorkGraph& graph);

// Whether `consumer` really had to wait for its prerequisite to end. One that was cancelled first did not, and neither
// did a slice of another tool's that started while its source still ran.
bool HeldBack(const Trace& trace, const WorkGraph& graph, JobIndex producer, JobIndex consumer);

// A JobGraph's node that is submitted by the scheduler, once the nodes before it have ended.
bool IsLaterNode(const Trace& trace, JobIndex index);
// The same, or one of a graph's first nodes that a thread kept for itself and ran after other nodes.
bool IsSubmittedForRun(const Trace& trace, JobIndex index);

}  // namespace chika::trace::detail
