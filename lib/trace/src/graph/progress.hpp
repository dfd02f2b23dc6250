#pragma once

#include "graph/work_graph.hpp"

#include <map>

namespace chika::trace::detail {

// Tracks which jobs and tasks can proceed while a work graph is executed. It knows nothing of time or threads.
class Progress {
public:
    class Listener {
    public:
        // The job's tasks may start. A job may have no tasks.
        virtual void OnReady(JobIndex job) = 0;
        // The task may continue, because the job that it waited for has ended or the hand-over has happened.
        virtual void OnResume(TaskIndex task) = 0;
        // The job's tasks and children have ended, so the given task that destroys its captures may start. Such tasks
        // run one after another.
        virtual void OnDestroy(JobIndex, uint32_t) {}
        // Called when the job ends, before anything that waits for it continues.
        virtual void OnEnd(JobIndex) {}

    protected:
        ~Listener() = default;
    };

    enum class Next : uint8_t { Step, Blocked, Ended };

    Progress(const Trace& trace, const WorkGraph& graph, Listener& listener);

    // Calls OnReady for the jobs that wait for nothing. Tasks that belong to no job can start without a call.
    void Start();
    // Returns kNone if the task's last step was a wait and it has now resumed. FinishStep then ends the task.
    StepIndex CurrentStep(TaskIndex task) const { return m_currentStep[task]; }
    Next FinishStep(TaskIndex task);
    // Whether the job can start as soon as the prerequisite's only task has ended, without waiting for the
    // prerequisite's children. Graph nodes behave this way in captures that do not mark them as nodes.
    bool NeedsOnlyTask(JobIndex job, JobIndex prerequisite) const {
        return !m_trace.jobs[job].isGraphNode && IsLaterNode(m_trace, job) &&
               m_graph.tasksOfJob[prerequisite].size() == 1;
    }
    // Call this when nothing can proceed. If the reason is a cycle in a damaged trace, it releases one waiter or job
    // and returns true.
    bool BreakCycle();

private:
    struct JobState {
        // The job is ready when this reaches 0. It counts prerequisites, the submission and signals, plus one for
        // Start.
        uint32_t gates = 1;
        // The job ends when this reaches 0. It counts tasks and children, plus one for becoming ready.
        uint32_t parts = 1;
        uint32_t destructionsBegun = 0;
        bool submitPending = false;
    };

    enum class Holds : uint8_t { Nothing, Start, End };

    Holds WhatIsHeld(JobIndex prerequisite, JobIndex dependent) const;
    bool HasEnded(JobIndex job) const { return !m_graph.takesPart[job] || m_jobs[job].parts == 0; }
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
    // The links whose hand-over has not happened yet. Each maps to the task that waits for it, or to kNone.
    std::map<uint32_t, TaskIndex> m_owedLinks;
    std::vector<JobIndex> m_readyJobs;   // a work list, like m_endedParts
    std::vector<JobIndex> m_endedParts;  // a work list, since chains of parents are too long for recursion
    JobIndex m_checkedForCycles = 0;
};

}  // namespace chika::trace::detail
