#pragma once

#include "graph/work_graph.hpp"

#include <deque>
#include <queue>

namespace chika::trace::detail {

// A model of the scheduler's queues. Thread 0 is the main thread, and the others below `poolSize` are workers. The
// recorded threads come next, and one of those runs a job only if it is attached and waits for that job. The threads
// from `firstExtra` on run the jobs that target a background or attached thread.
//
// As in the real scheduler, a claimed job leaves a stale entry in its queue, one entry serves all the chunks of a loop,
// and the job with the longest remaining path starts first.
class ReadyQueues {
public:
    struct Taken {
        TaskIndex task = kNone;
        bool stolen = false;
    };

    ReadyQueues(const Trace& trace, const WorkGraph& graph, uint32_t poolSize, uint32_t firstExtra, size_t threads);

    void Push(JobIndex index, uint32_t thread);
    // A task of that job, if one is queued and the thread may run it.
    TaskIndex Claim(JobIndex index, uint32_t thread);
    Taken Take(uint32_t thread);

    uint64_t TasksForMain() const { return m_tasksForMain; }
    uint64_t TasksForWorkers() const { return m_tasksForWorkers; }
    uint64_t TasksForExtraThreads() const { return m_tasksForExtraThreads; }

private:
    using Queue = std::deque<JobIndex>;
    struct Placement {
        JobTarget target;
        JobPriority priority;
    };

    bool MainMayRun(Placement job) const;
    static bool IsExtra(Placement job) { return job.target >= JobTarget::Background; }
    static bool WorkersMayRun(Placement job) { return job.target != JobTarget::MainThread && !IsExtra(job); }
    bool MayRun(Placement job, uint32_t thread) const;
    Taken TakeLongestPath(uint32_t thread);
    TaskIndex TakeNewest(Queue& queue, uint32_t thread);
    TaskIndex TakeOldest(Queue& queue, uint32_t thread);
    TaskIndex Steal(uint32_t thief);
    void PushLocal(JobIndex job, uint32_t thread);

    const WorkGraph& m_graph;
    const uint32_t m_poolSize;
    const uint32_t m_firstExtra;
    std::vector<bool> m_isAttached;  // for each recorded thread
    std::vector<int64_t> m_pathsNs;  // for each job, or 0 if it is not ranked
    // Each entry holds the length of a job's path, the job, and the thread that queued it.
    std::priority_queue<std::tuple<int64_t, JobIndex, uint32_t>> m_ranked;
    std::vector<Placement> m_placements;  // for each job
    std::vector<uint32_t> m_unclaimed;    // for each job
    std::vector<Queue> m_local;
    std::deque<uint32_t> m_victims;  // every thread whose queue is not empty, once
    std::vector<bool> m_isVictim;
    Queue m_mainThread;
    Queue m_high;
    Queue m_workerOnly;
    Queue m_low;
    Queue m_extra;
    uint64_t m_tasksForExtraThreads = 0;
    uint64_t m_tasksForMain = 0;
    uint64_t m_tasksForWorkers = 0;
};

}  // namespace chika::trace::detail
