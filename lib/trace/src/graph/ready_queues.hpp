#pragma once

#include "graph/work_graph.hpp"

#include <deque>

namespace chika::trace::detail {

// A model of the scheduler's queues. Thread 0 is the main thread, those below `poolSize` are workers, and the rest
// only submit. As in the scheduler, a claimed job leaves a stale entry behind, and a loop's entry serves all its
// chunks.
class ReadyQueues {
public:
    struct Taken {
        TaskIndex task = kNone;
        bool stolen = false;
    };

    ReadyQueues(const Trace& trace, const WorkGraph& graph, uint32_t poolSize, size_t threads);

    void Push(JobIndex index, uint32_t thread);
    // A task of that job, if one is queued and the thread may run it.
    TaskIndex Claim(JobIndex index, uint32_t thread);
    Taken Take(uint32_t thread);

    uint64_t TasksForMain() const { return m_tasksForMain; }
    uint64_t TasksForWorkers() const { return m_tasksForWorkers; }

private:
    using Queue = std::deque<JobIndex>;
    struct Placement {
        JobTarget target;
        JobPriority priority;
    };

    bool MainMayRun(Placement job) const;
    static bool WorkersMayRun(Placement job) { return job.target != JobTarget::MainThread; }
    TaskIndex TakeNewest(Queue& queue, uint32_t thread);
    TaskIndex TakeOldest(Queue& queue, uint32_t thread);
    TaskIndex Steal(uint32_t thief);
    void PushLocal(JobIndex job, uint32_t thread);

    const WorkGraph& m_graph;
    const uint32_t m_poolSize;
    std::vector<Placement> m_placements;  // for each job
    std::vector<uint32_t> m_unclaimed;    // for each job
    std::vector<Queue> m_local;
    std::deque<uint32_t> m_victims;  // every thread whose queue is not empty, once
    std::vector<bool> m_isVictim;
    Queue m_mainThread;
    Queue m_high;
    Queue m_workerOnly;
    Queue m_low;
    uint64_t m_tasksForMain = 0;
    uint64_t m_tasksForWorkers = 0;
};

}  // namespace chika::trace::detail
