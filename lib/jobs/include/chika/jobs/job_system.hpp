// Runs small callables on a fixed set of threads.
//
// Jobs finish if their waits, prerequisites and parent-child links form no cycle, provided that counters get signalled,
// the main thread keeps waiting or pumping, and jobs block on each other only through this library.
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
#include <chika/jobs/job_result.hpp>
#include <chika/jobs/statistics.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace chika::jobs {

class JobSystem;

namespace detail {
class Context;

JobResult<> WaitForResult(JobSystem& jobs, JobHandle handle) noexcept;

template <class F>
CHIKA_INLINE Label LabelFor(JobName name, JobOptions options, JobKind kind = JobKind::Plain) {
    return {Traits(options, kind), name.Id<std::decay_t<F>>()};
}

// A free slot, for a callable to be built in and then committed.
struct Reservation {
    Context* context;
    void* callable;
};
JobHandle Commit(Reservation place, const CallableOps& ops, Label label);
JobHandle CommitAfter(Reservation place, const CallableOps& ops, Label label, Prerequisites prerequisites);
JobHandle CommitChild(Reservation place, const CallableOps& ops, Label label, JobHandle parent);
}  // namespace detail

enum class JobShutdownPolicy {
    Drain,          // refuse outside submissions, accept those of running jobs, and finish everything
    CancelPending,  // refuse all submissions, cancel what has not started, and let running jobs end
};

// Any thread may call any function, except that Initialize and Shutdown belong to the main thread.
class JobSystem {
public:
    JobSystem();
    ~JobSystem();  // drains: see "In the host process" in the manual for exit, and for a job that destroys its system
    JobSystem(const JobSystem&) = delete;
    JobSystem& operator=(const JobSystem&) = delete;

    // The calling thread becomes the main thread. False, with the reason on stderr, if the system is already running,
    // a setting is out of range or a thread cannot be started.
    bool Initialize(const JobSystemCreateInfo& createInfo = {});
    // Afterwards every handle is stale. Throws JobUsageError in a job or on another thread than the main one.
    void Shutdown(JobShutdownPolicy policy = JobShutdownPolicy::Drain);
    // False where Shutdown throws.
    [[nodiscard]] bool TryShutdown(JobShutdownPolicy policy = JobShutdownPolicy::Drain) noexcept;

    // Each of these refuses, with an invalid handle, if the pool is full, the system is shutting down, a
    // prerequisite is stale, or the parent has ended. The caller must Release or Detach any other handle.
    [[nodiscard]] JobHandle Schedule(JobDesc desc) { return Submit(desc.function, LabelOf(desc)); }
    template <class F>
    [[nodiscard]] CHIKA_INLINE JobHandle Schedule(JobName name, F&& callable, JobOptions options) {
        const detail::Label label = detail::LabelFor<F>(name, options);
        if constexpr (kBuildsInSlot<F>) {
            if (const detail::Reservation place = TryReserve(options); place.callable != nullptr) [[likely]] {
                return detail::Commit(place, BuildIn(place, std::forward<F>(callable)), label);
            }
        }
        SmallJobFunction function(std::forward<F>(callable));
        return Submit(function, label);
    }
    template <class F>
    [[nodiscard]] CHIKA_INLINE JobHandle Schedule(JobName name, F&& callable, JobTarget target = JobTarget::AnyWorker) {
        return Schedule(name, std::forward<F>(callable), JobOptions{target});
    }

    // The job becomes ready when all the prerequisites have ended. A default JobHandle{} is one that has completed.
    [[nodiscard]] JobHandle ScheduleAfter(Prerequisites prerequisites, JobDesc desc) {
        return SubmitAfter(prerequisites, desc.function, LabelOf(desc));
    }
    template <class F>
    [[nodiscard]] CHIKA_INLINE JobHandle ScheduleAfter(Prerequisites prerequisites, JobName name, F&& callable,
                                                       JobOptions options) {
        const detail::Label label = detail::LabelFor<F>(name, options);
        if constexpr (kBuildsInSlot<F>) {
            if (const detail::Reservation place = TryReserve(options); place.callable != nullptr) [[likely]] {
                return detail::CommitAfter(place, BuildIn(place, std::forward<F>(callable)), label, prerequisites);
            }
        }
        SmallJobFunction function(std::forward<F>(callable));
        return SubmitAfter(prerequisites, function, label);
    }
    template <class F>
    [[nodiscard]] CHIKA_INLINE JobHandle ScheduleAfter(Prerequisites prerequisites, JobName name, F&& callable,
                                                       JobFailurePolicy policy = JobFailurePolicy::Cancel) {
        return ScheduleAfter(prerequisites, name, std::forward<F>(callable), JobOptions{.failurePolicy = policy});
    }

    // The parent ends after its children. The first of them to fail fails it; otherwise a cancelled one cancels it.
    [[nodiscard]] JobHandle ScheduleChild(JobHandle parent, JobDesc desc) {
        return SubmitChild(parent, desc.function, LabelOf(desc));
    }
    template <class F>
    [[nodiscard]] CHIKA_INLINE JobHandle ScheduleChild(JobHandle parent, JobName name, F&& callable,
                                                       JobOptions options) {
        const detail::Label label = detail::LabelFor<F>(name, options);
        if constexpr (kBuildsInSlot<F>) {
            if (const detail::Reservation place = TryReserve(options); place.callable != nullptr) [[likely]] {
                return detail::CommitChild(place, BuildIn(place, std::forward<F>(callable)), label, parent);
            }
        }
        SmallJobFunction function(std::forward<F>(callable));
        return SubmitChild(parent, function, label);
    }
    template <class F>
    [[nodiscard]] CHIKA_INLINE JobHandle ScheduleChild(JobHandle parent, JobName name, F&& callable,
                                                       JobTarget target = JobTarget::AnyWorker) {
        return ScheduleChild(parent, name, std::forward<F>(callable), JobOptions{target});
    }

    // Returns when the job has completed; rethrows its exception, or throws JobCancelledError. Meanwhile a worker or
    // the main thread runs other jobs, but avoids long ones that it does not expect to wait for. An attached thread
    // runs only what the wait needs, and any other thread sleeps. It does not release the job.
    void Wait(JobHandle handle);
    // The same, but the caller may hold a lock that other jobs take. This thread runs only what the job needs, and so
    // does any other thread on which some of that work is parked. See also IsolationScope.
    void WaitIsolated(JobHandle handle);
    // The same two, with a result in place of an exception.
    WaitResult TryWait(JobHandle handle) noexcept;
    WaitResult TryWaitIsolated(JobHandle handle) noexcept;
    // Returns TimedOut if the job has not ended by then. Meanwhile the thread runs only jobs that are known to be
    // short, or that no other thread could run.
    WaitResult TryWaitFor(JobHandle handle, std::chrono::nanoseconds timeout) noexcept;

    // The running job ends Failed when it returns, as if it had thrown JobFailedError. So does a graph's node, and a
    // part of a call that blocks. The first reason stays. Outside a job it does nothing.
    void FailCurrentJob(std::string_view reason) noexcept;
    // That reason, or the text of what was thrown. Empty unless the job has failed and is not yet released.
    [[nodiscard]] std::string FailureReason(JobHandle handle) const;

    // Frees a finished job's slot. False if the job is unfinished or the handle is stale.
    bool Release(JobHandle handle);
    // Frees the slot when the job ends. The handle must not be used again.
    bool Detach(JobHandle handle);
    // True if the job had not started, and then it never does. A running job is asked to stop, and the result is false.
    bool Cancel(JobHandle handle);

    // True if the job has completed, failed or been cancelled.
    [[nodiscard]] bool IsComplete(JobHandle handle) const;
    [[nodiscard]] JobState GetState(JobHandle handle) const;
    // Free where GetState throws.
    [[nodiscard]] JobState TryGetState(JobHandle handle) const noexcept;
    // Invalid outside a job.
    [[nodiscard]] JobHandle CurrentJob() const;
    // For a running job to poll: true once Cancel was called on it or an ancestor, or CancelPending has begun.
    [[nodiscard]] bool IsCancellationRequested() const;

    // Runs the main-thread jobs that were scheduled before this call and are ready, and returns how many. With no
    // workers it runs all other jobs too. On any other thread it does nothing.
    size_t PumpMainThreadJobs(size_t maximumJobs = SIZE_MAX);
    // The same, but it starts no job once that time has passed.
    size_t PumpMainThreadJobsFor(std::chrono::nanoseconds budget);

    [[nodiscard]] bool IsInitialized() const;
    [[nodiscard]] bool IsAcceptingJobs() const;
    [[nodiscard]] bool IsMainThread() const;
    [[nodiscard]] uint32_t GetWorkerCount() const;
    // 0 on the main thread, 1 to GetWorkerCount() on the workers, a higher number on background and attached threads,
    // and otherwise kNoThreadIndex. A job keeps its index across a Wait, but other jobs use the same one meanwhile.
    [[nodiscard]] uint32_t ThreadIndex() const;
    // Every ThreadIndex is below this. It stays the same until Shutdown, so it can size an array of scratch data.
    [[nodiscard]] uint32_t ThreadCount() const;
    [[nodiscard]] JobSystemStatistics GetStatistics() const;
    // Who waits for whom, by name, down to the causes. Empty if nothing waits or is unfinished.
    [[nodiscard]] std::string DescribeWaits() const;

private:
    friend struct detail::Access;

    static detail::Label LabelOf(const JobDesc& desc) {
        return {detail::Traits({desc.target, desc.failurePolicy, desc.priority}), desc.nameId};
    }

    // The short path, for callables that run none of the user's code until they are called.
    template <class F>
    static constexpr bool kBuildsInSlot =
        std::is_trivially_constructible_v<std::decay_t<F>, F> && std::is_trivially_destructible_v<std::decay_t<F>>;
    // Empty, with nothing done, if the long path has to decide.
    detail::Reservation TryReserve();
    CHIKA_INLINE detail::Reservation TryReserve(JobOptions options) {
        return options.thread == nullptr ? TryReserve() : detail::Reservation{};
    }
    template <class F>
    CHIKA_INLINE static const detail::CallableOps& BuildIn(detail::Reservation place, F&& callable) {
        ::new (place.callable) std::decay_t<F>(std::forward<F>(callable));
        return detail::OpsFor<std::decay_t<F>, false>::kOps;
    }

    // Each takes the callable out of `function` if it accepts the job.
    JobHandle Submit(SmallJobFunction& function, detail::Label label);
    JobHandle SubmitAfter(Prerequisites prerequisites, SmallJobFunction& function, detail::Label label);
    JobHandle SubmitChild(JobHandle parent, SmallJobFunction& function, detail::Label label);

    // A RuntimeHolder. In the object, so that it needs no allocator, and other threads may still use it during exit.
    alignas(void*) mutable std::byte m_holder[2560];
};

}  // namespace chika::jobs
