// Records a run on a scheduler that knows nothing of our profiler, so that its trace reads like one of ChikaJobs.
//
// When and where each task ran is measured. The rest follows from the plan: a frame's jobs count as submitted when the
// frame begins, and as ready when their last prerequisite ends. A burst or a fork-join is recorded as a loop, with a
// chunk for each task. Queues, steals and sleeps cannot be seen from outside the scheduler, so they are missing.
#pragma once

#include <atomic>
#include <string_view>
#include <vector>

#include "work/workload.hpp"

namespace chika::bench {

// A thread that runs a task is recorded as a worker, unless it is the main thread or has called one of these.
void NameOwnThread(std::string_view name);
void NameBackgroundThread(uint32_t number);

// Records a single repetition.
class TaskRecorder final : public TaskObserver {
public:
    // Call this on the workload's main thread.
    explicit TaskRecorder(const Workload& workload);

    void OnFrameBegin(uint32_t frame) override;
    void OnFrameEnd(uint32_t frame) override;
    void OnStart(uint32_t frame, uint32_t vertex, uint32_t task) override;
    void OnEnd(uint32_t frame, uint32_t vertex, uint32_t task, uint32_t count) override;

private:
    struct Job;

    struct Dependent {
        Job* job;
        bool sharesFailure;
    };

    // One run of a vertex, in one frame.
    struct Job {
        const Vertex* vertex = nullptr;
        std::vector<Dependent> dependents;
        std::atomic<uint32_t> unmet = 1;  // unfinished prerequisites, plus one until the job is submitted
        std::atomic<uint32_t> unfinishedTasks = 0;
        std::atomic<bool> isSkipped = false;
    };

    Job& JobAt(uint32_t frame, uint32_t vertex);
    uint64_t IdOf(const Job& job) const { return &job - m_jobs.data() + 1; }
    template <class Visit>
    void ForEachJob(uint32_t frame, const Visit& visit);
    template <class Visit>
    void ForEachPrerequisite(uint32_t frame, const Vertex& vertex, const Visit& visit);
    bool MeetOneCondition(Job& job) const;
    void ReleaseDependents(const Job& job) const;

    const Workload& m_workload;
    const Plan& m_plan;
    std::vector<uint32_t> m_names;
    std::vector<size_t> m_firstJobs;  // for each step of each frame
    std::vector<Job> m_jobs;
    std::vector<uint64_t> m_awaited;  // the jobs that the main thread waits for in this frame
    std::atomic<uint32_t> m_workers = 0;
};

}  // namespace chika::bench
