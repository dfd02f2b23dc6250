// Runs small callables on a fixed set of threads.
//
// Jobs finish if their waits, prerequisites and parent-child links form no cycle, provided that counters get signalled,
// the main thread keeps waiting or pumping, jobs block on each other only through Wait, and maxStacks is not reached.
//
//     chika::jobs::JobSystem jobs;
//     jobs.Initialize();
//     auto load = jobs.Schedule("Load", [&] { Load(level); });
//     auto parse = jobs.ScheduleAfter({load}, "Parse", [&] { Parse(level); });
//     jobs.Detach(load);
//     jobs.Wait(parse);
//     jobs.Release(parse);
#pragma once

#include <chika/jobs/create_info.hpp>
#include <chika/jobs/detail/traits.hpp>
#include <chika/jobs/errors.hpp>
#include <chika/jobs/job_desc.hpp>
#include <chika/jobs/job_handle.hpp>
#include <chika/jobs/job_name.hpp>
#include <chika/jobs/statistics.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

namespace chika::jobs {

namespace detail {
class Gate;

template <class F>
CHIKA_INLINE Traits TraitsFor(JobName name, JobOptions options, JobKind kind = JobKind::Plain) {
    return {name.Id<std::decay_t<F>>(), options, kind};
}
}  // namespace detail

enum class JobShutdownPolicy {
    Drain,          // refuse outside submissions, accept those of running jobs, and finish everything
    CancelPending,  // refuse all submissions, cancel what has not started, and let running jobs end
};

// Any thread may call any function, except that Initialize and Shutdown belong to the main thread.
class JobSystem {
public:
    JobSystem();
    ~JobSystem();  // drains
    JobSystem(const JobSystem&) = delete;
    JobSystem& operator=(const JobSystem&) = delete;

    // The calling thread becomes the main thread. False, with the reason on stderr, if the system is already running,
    // a setting is out of range or a thread cannot be started.
    bool Initialize(const JobSystemCreateInfo& createInfo = {});
    // Afterwards every handle is stale. Throws JobUsageError in a job or on another thread than the main one.
    void Shutdown(JobShutdownPolicy policy = JobShutdownPolicy::Drain);

    // Each of these refuses, with an invalid handle, if the pool is full, the system is shutting down, or a
    // prerequisite or the parent is stale. The caller must Release or Detach any other handle.
    [[nodiscard]] JobHandle Schedule(JobDesc desc) { return Submit(desc.function, TraitsOf(desc)); }
    template <class F>
    [[nodiscard]] CHIKA_INLINE JobHandle Schedule(JobName name, F&& callable, JobOptions options) {
        SmallJobFunction function(std::forward<F>(callable));
        return Submit(function, detail::TraitsFor<F>(name, options));
    }
    template <class F>
    [[nodiscard]] CHIKA_INLINE JobHandle Schedule(JobName name, F&& callable, JobTarget target = JobTarget::AnyWorker) {
        return Schedule(name, std::forward<F>(callable), JobOptions{target});
    }

    // The job becomes ready when all the prerequisites have ended. A default JobHandle{} is one that has completed.
    [[nodiscard]] JobHandle ScheduleAfter(Prerequisites prerequisites, JobDesc desc) {
        return SubmitAfter(prerequisites, desc.function, TraitsOf(desc));
    }
    template <class F>
    [[nodiscard]] CHIKA_INLINE JobHandle ScheduleAfter(Prerequisites prerequisites, JobName name, F&& callable,
                                                       JobOptions options) {
        SmallJobFunction function(std::forward<F>(callable));
        return SubmitAfter(prerequisites, function, detail::TraitsFor<F>(name, options));
    }
    template <class F>
    [[nodiscard]] CHIKA_INLINE JobHandle ScheduleAfter(Prerequisites prerequisites, JobName name, F&& callable,
                                                       JobFailurePolicy policy = JobFailurePolicy::Cancel,
                                                       JobTarget target = JobTarget::AnyWorker) {
        return ScheduleAfter(prerequisites, name, std::forward<F>(callable), JobOptions{target, policy});
    }

    // The parent ends after its children. The first of them to fail fails it; otherwise a cancelled one cancels it.
    [[nodiscard]] JobHandle ScheduleChild(JobHandle parent, JobDesc desc) {
        return SubmitChild(parent, desc.function, TraitsOf(desc));
    }
    template <class F>
    [[nodiscard]] CHIKA_INLINE JobHandle ScheduleChild(JobHandle parent, JobName name, F&& callable,
                                                       JobOptions options) {
        SmallJobFunction function(std::forward<F>(callable));
        return SubmitChild(parent, function, detail::TraitsFor<F>(name, options));
    }
    template <class F>
    [[nodiscard]] CHIKA_INLINE JobHandle ScheduleChild(JobHandle parent, JobName name, F&& callable,
                                                       JobTarget target = JobTarget::AnyWorker) {
        return ScheduleChild(parent, name, std::forward<F>(callable), JobOptions{target});
    }

    // Returns when the job has completed; rethrows its exception, or throws JobCancelledError. Meanwhile a worker or
    // the main thread runs other jobs, and any other thread sleeps. It does not release the job.
    void Wait(JobHandle handle);
    // The same, but this thread runs only what the job needs, so the caller may hold a lock that other jobs take.
    // It is for work that the caller has scheduled since its last ordinary Wait.
    void WaitIsolated(JobHandle handle);

    // Frees a finished job's slot. False if the job is unfinished or the handle is stale.
    bool Release(JobHandle handle);
    // Frees the slot when the job ends. The handle must not be used again.
    bool Detach(JobHandle handle);
    // True if the job had not started, and then it never does. A running job is asked to stop, and the result is false.
    bool Cancel(JobHandle handle);

    // True if the job has completed, failed or been cancelled.
    [[nodiscard]] bool IsComplete(JobHandle handle) const;
    [[nodiscard]] JobState GetState(JobHandle handle) const;
    // Invalid outside a job.
    [[nodiscard]] JobHandle CurrentJob() const;
    // For a running job to poll: true once Cancel was called on it, or CancelPending has begun.
    [[nodiscard]] bool IsCancellationRequested() const;

    // Runs the main-thread jobs that were scheduled before this call and are ready, and returns how many. With no
    // workers it runs all other jobs too. On any other thread it does nothing.
    size_t PumpMainThreadJobs(size_t maximumJobs = SIZE_MAX);

    [[nodiscard]] bool IsInitialized() const;
    [[nodiscard]] bool IsAcceptingJobs() const;
    [[nodiscard]] bool IsMainThread() const;
    [[nodiscard]] uint32_t GetWorkerCount() const;
    [[nodiscard]] JobSystemStatistics GetStatistics() const;

private:
    friend struct detail::Access;

    static detail::Traits TraitsOf(const JobDesc& desc) {
        return {desc.nameId, {desc.target, desc.failurePolicy, desc.priority}};
    }

    // Each takes the callable out of `function` if it accepts the job.
    JobHandle Submit(SmallJobFunction& function, detail::Traits traits);
    JobHandle SubmitAfter(Prerequisites prerequisites, SmallJobFunction& function, detail::Traits traits);
    JobHandle SubmitChild(JobHandle parent, SmallJobFunction& function, detail::Traits traits);

    std::unique_ptr<detail::Gate> m_gate;
};

}  // namespace chika::jobs
