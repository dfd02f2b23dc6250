#pragma once

#include "graph/work_graph.hpp"

#include <map>

namespace chika::trace::detail {

// Keeps track of what may go on as a work graph is run. It knows nothing of time or threads.
class Progress {
public:
    class Listener {
    public:
        // Its tasks may start. It may have none.
        virtual void OnReady(JobIndex job) = 0;
        // The job that it waited for has ended, or the hand-over has come.
        virtual void OnResume(TaskIndex task) = 0;
        // Its tasks and children have ended, and this one of its destructions may start. They run one after another.
        virtual void OnDestroy(JobIndex, uint32_t) {}
        // Before anything that waits for it goes on.
        virtual void OnEnd(JobIndex) {}

    protected:
        ~Listener() = default;
    };

    enum class Next : uint8_t { Step, Blocked, Ended };

    Progress(const Trace& trace, const WorkGraph& graph, Listener& listener);

    // Reports the jobs that wait for nothing. The tasks that have no job need no report to start.
    void Start();
    // kNone once a task that waited as its last act has resumed: FinishStep then ends it.
    StepIndex CurrentStep(TaskIndex task) const { return m_currentStep[task]; }
    Next FinishStep(TaskIndex task);
    // Whether the job goes on when the prerequisite's one task has ended, whatever its children do. That is how nodes
    // ran in the captures that do not mark them as nodes.
    bool NeedsOnlyTask(JobIndex job, JobIndex prerequisite) const {
        return !m_trace.jobs[job].isGraphNode && IsLaterNode(m_trace, job) &&
               m_graph.tasksOfJob[prerequisite].size() == 1;
    }
    // For when nothing can go on. If that is because a damaged trace has a cycle, lets one thing go and returns true.
    bool BreakCycle();

private:
    struct JobState {
        uint32_t gates = 1;  // prerequisites, a submission, signals, and one for Start
        uint32_t parts = 1;  // tasks, children, and one for becoming ready
        uint32_t destructionsBegun = 0;
        bool submitPending = false;
    };

    enum class Holds : uint8_t { Nothing, Start, End };

    Holds WhatIsHeld(JobIndex prerequisite, JobIndex dependent) const;
    bool HasEnded(JobIndex job) const { return !m_graph.takesPart[job] || m_jobs[job].parts == 0; }
    // A node that no longer waits for a prerequisite still waits for all that this one does. A graph leaves such edges
    // out of its trace, because they follow from the others.
    bool WaitsUntilReady(JobIndex prerequisite, JobIndex dependent) const;
    bool WaitsForRunToStart(JobIndex job) const;
    void HandOver(uint32_t link);
    void OpenGate(JobIndex job);
    void EndTask(const Task& task);
    void Settle();
    void End(JobIndex job);

    const Trace& m_trace;
    const WorkGraph& m_graph;
    Listener& m_listener;
    std::vector<JobState> m_jobs;
    std::vector<StepIndex> m_currentStep;
    std::multimap<JobIndex, TaskIndex> m_waiters;
    std::map<uint32_t, TaskIndex>
        m_owedLinks;                     // whose hand-over is still to come, with the task that waits, if one does
    std::vector<JobIndex> m_readyJobs;   // a work list too
    std::vector<JobIndex> m_endedParts;  // a work list, since chains of parents are too long for recursion
    JobIndex m_checkedForCycles = 0;
};

}  // namespace chika::trace::detail
