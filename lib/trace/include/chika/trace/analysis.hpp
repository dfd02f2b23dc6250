#pragma once

#include <chika/trace/trace.hpp>

#include <optional>

namespace chika::trace {

// Nearest-rank percentiles, so each is one of the measured values. All are 0 if there are no values.
struct Percentiles {
    uint64_t count = 0;
    int64_t p50Ns = 0;
    int64_t p90Ns = 0;
    int64_t p99Ns = 0;
    int64_t maxNs = 0;
};

Percentiles PercentilesOf(std::vector<int64_t> valuesNs);

// The times of all jobs and scopes that share one name. A "run" is one execution of a job, a chunk or a scope,
// excluding any time that it was parked.
struct NameTimes {
    NameIndex name = 0;
    // Both are set if a job and a scope share the name.
    bool namesJob = false;
    bool namesScope = false;
    int64_t totalNs = 0;  // a run inside another of the same name counts once
    int64_t ownNs = 0;    // self time, which excludes the jobs, scopes and waits nested inside
    // Parts of ownNs.
    int64_t blockedNs = 0;
    int64_t preemptedNs = 0;
    Percentiles runs;

    int64_t WorkNs() const { return ownNs - blockedNs - preemptedNs; }
};

// Returns the times of each name, sorted by ownNs with the largest first. It is cheap for a short range of a long
// trace.
std::vector<NameTimes> TimesByName(const Trace& trace, TimeRange range);

// How one thread spent its time. The pauses between frames are left out.
struct ThreadTimes {
    ThreadIndex thread = 0;
    int64_t runningNs = 0;  // in a job or a scope, and on the processor
    int64_t blockedNs = 0;  // in a job or a scope, or waiting for a known lock
    int64_t preemptedNs = 0;
    int64_t waitingNs = 0;    // in a Wait, awake, with nothing to run
    int64_t searchingNs = 0;  // a worker between jobs
    int64_t asleepNs = 0;
    int64_t outsideNs = 0;  // any other thread outside every slice: its own code, or idle
};

// The totals for all locks that share one name.
struct LockTimes {
    NameIndex name = 0;
    uint64_t holds = 0;
    uint64_t waits = 0;
    int64_t heldNs = 0;
    int64_t waitedNs = 0;  // includes the time that a job was parked while it waited
    std::string holder{};  // who held it longest
};

// How well the main thread and the workers were used. It covers only the time in which some job was running or queued,
// and leaves out the pauses between frames.
struct Load {
    int64_t activeNs = 0;
    int64_t capacityNs = 0;  // activeNs multiplied by the number of those threads
    int64_t runningNs = 0;
    int64_t starvedNs = 0;  // idle although a job was queued
    // The part of starvedNs that is due to queued jobs which only the main thread may run.
    int64_t starvedBehindMainNs = 0;
    int64_t outsideNs = 0;  // the main thread in its own code
};

// A part of the critical path: a job's work between two waits, or a scope outside any job.
struct PathStep {
    JobIndex job = kNone;
    NameIndex name = 0;
    SliceIndex slice = kNone;  // where it begins
    int64_t workNs = 0;
    int64_t startNs = 0;         // of that slice
    uint32_t jobNumber = kNone;  // the job's number in the file, or in its window of a long capture
};

struct Analysis {
    TimeRange range;
    int64_t wallNs = 0;  // the length of the range
    int64_t busyNs = 0;  // the same without the pauses between frames
    uint64_t jobs = 0;   // how many jobs ran in the range
    // Like `jobs`, but each chunk of a loop counts separately. Chunks that ran as one batch count once.
    uint64_t tasks = 0;
    uint64_t steals = 0;
    int64_t workNs = 0;  // processor time in jobs and scopes, excluding waits
    int64_t blockedNs = 0;
    // The part of blockedNs that was not spent waiting for a known lock. It occupies a thread just as work does, so it
    // counts towards the critical path.
    int64_t otherBlockedNs = 0;
    int64_t preemptedNs = 0;
    int64_t criticalPathNs = 0;  // the most work that had to be done one piece after another
    std::vector<PathStep> criticalPath;
    Load load;
    Percentiles queueWait;
    std::vector<ThreadTimes> threads;
    std::vector<NameTimes> names;
    std::vector<LockTimes> locks;  // sorted by waitedNs, largest first

    // How many threads the work could keep busy.
    double Parallelism() const {
        return criticalPathNs == 0 ? 0
                                   : static_cast<double>(workNs + otherBlockedNs) / static_cast<double>(criticalPathNs);
    }
};

// Says what the trace is missing and what to do about it, as in "lost 12 events: ...". Empty if its figures can be
// trusted to cover the whole run.
std::string WhyIncomplete(const Trace& trace);

// What was lost and how much of the run is left, in one sentence. Empty if the trace lost no event and is not cut off.
std::string LossSentence(const Trace& trace);

// Returns the range from the first activity in the trace to the last, narrowed to the part in which no events were
// dropped.
TimeRange DefaultRange(const Trace& trace);

Analysis Analyze(const Trace& trace, std::optional<TimeRange> range = {});

}  // namespace chika::trace
