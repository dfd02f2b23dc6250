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

// One step of a task: some time passes, and then the task performs one action.
struct Step {
    // The action. A counter counts as submitted by the signal that ends it. Follow makes this task come after another
    // one, and is used only in the search for races.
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

    int64_t outsideNs = 0;  // time outside any job or scope, which comes before workNs
    int64_t workNs = 0;     // includes blocked time, unless that was for a known lock
    int64_t atNs = 0;       // when it ended in the record
    NameIndex name = 0;
    SliceIndex slice = kNone;  // where the work begins
    uint32_t object = kNone;   // the job, the lock hold, the access, the task to follow, or the link
    StepIndex next = kNone;
    Then then = Then::Nothing;
    bool isPump = false;      // a Wait that stands for a job which the thread pumped
    bool foundEnded = false;  // a Wait whose job had already ended. IsComplete is recorded as one when it returns true
};

// A job, a chunk, or (with no job) all that a thread does outside jobs.
struct Task {
    JobIndex job = kNone;
    ThreadIndex thread = 0;
    StepIndex firstStep = 0;
    StepIndex lastStep = 0;
    bool destroysCaptures = false;  // only for races: it comes after the job's other tasks and its children
};

// The purpose decides which hand-overs between threads the graph contains. Timing uses all of them. Replay uses none,
// because a replay does not have the program's own threads. Races uses only those that the program marked.
enum class Purpose : uint8_t { Timing, Replay, Races };

struct WorkGraph {
    std::vector<Step> steps;
    std::vector<Task> tasks;
    IndexLists tasksOfJob;
    IndexLists destructionsOfJob;
    // For each job, whether a call to Cancel stopped it before it ran, as opposed to a prerequisite's failure.
    std::vector<bool> cancelledByCall;
    std::vector<bool> takesPart;  // for each job; one that does not take part counts as ended
    Purpose purpose = Purpose::Timing;
    int64_t framePeriodNs = 0;  // if frames are paced
    int64_t otherBlockedNs = 0;

    // The remaining fields hold the hypothetical changes of a prediction. A dependency is identified by the names of
    // its prerequisite and its dependent.
    using NamePair = std::pair<NameIndex, NameIndex>;
    using NamePairs = std::set<NamePair>;
    NamePairs dropped;
    NamePairs movedToEnd;                     // the dependent may start at once, but what follows it waits for both
    std::multimap<JobIndex, JobIndex> added;  // from a prerequisite to its new dependent
    std::map<JobIndex, std::pair<JobTarget, JobPriority>> placements;
    NameIndex freeLock = kNone;  // nobody waits for the locks of this name
};

// A task for each job and for each slice of a loop, as they ran.
WorkGraph BuildRecordedGraph(const Trace& trace, TimeRange range, Purpose purpose);
// Splits chunks that ran as one batch or range into tasks of equal length, because they would have been shared out if
// more threads had been idle.
void SplitMergedChunks(const Trace& trace, WorkGraph& graph);
// Calls BuildRecordedGraph and then SplitMergedChunks.
WorkGraph BuildWorkGraph(const Trace& trace, TimeRange range, Purpose purpose = Purpose::Replay);

// Fills in tasksOfJob, destructionsOfJob and takesPart.
void IndexTasks(const Trace& trace, WorkGraph& graph);

// For each lock hold: whether its task waits for a job, or ends, before the lock is released.
std::vector<bool> HoldsKeptAcrossWaits(const Trace& trace, const WorkGraph& graph);

// Whether `consumer` really had to wait for its prerequisite to end. It did not if it was cancelled first or, in a
// trace from another tool, if it started while the producer was still running.
bool HeldBack(const Trace& trace, const WorkGraph& graph, JobIndex producer, JobIndex consumer);

// Whether the job is a JobGraph node that the scheduler submitted once its prerequisites had ended.
bool IsLaterNode(const Trace& trace, JobIndex index);
// True if IsLaterNode is, and also for one of a graph's first nodes that a thread kept for itself and ran after other
// nodes.
bool IsSubmittedForRun(const Trace& trace, JobIndex index);

}  // namespace chika::trace::detail
