// Jobs in the style of Unity's engine code, on the system given to SetDefaultJobSystem.
//
//     JobFence fence;
//     ScheduleJob(fence, Simulate, &world);
//     DoSomethingElse();
//     SyncFence(fence);
//
// Scheduling into a busy fence syncs it first. A job that is refused, or has no system, runs in place once its
// prerequisites have. A failure passes through dependent fences and comes out of SyncFence.
#pragma once

#include <chika/jobs/parallel_for.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>

namespace chika::jobs {

using JobFunc = void(void* userData);

// Sync all fences before changing it. A system stops being the default when it is destroyed.
void SetDefaultJobSystem(JobSystem* jobs);
inline void SetDefaultJobSystem(JobSystem& jobs) {
    SetDefaultJobSystem(&jobs);
}
[[nodiscard]] JobSystem* GetDefaultJobSystem();

namespace detail {
class FenceScheduler;
}

// One thread uses a fence at a time. An empty or synced one is done. A destroyed one detaches its job.
class JobFence {
public:
    JobFence() = default;
    JobFence(JobFence&& other) noexcept { *this = std::move(other); }
    JobFence& operator=(JobFence&& other) noexcept;
    ~JobFence();

    [[nodiscard]] bool IsDone() const;
    // For use as a prerequisite. With no job it is the default handle, which is one already met.
    [[nodiscard]] JobHandle Handle() const { return m_handle; }

private:
    friend class detail::FenceScheduler;

    JobHandle m_handle;
    detail::Failure m_failure;  // of a job that ran in place
};

// Waits for the fence's job, empties the fence, and rethrows the job's exception.
void SyncFence(JobFence& fence);
JobResult<> TrySyncFence(JobFence& fence) noexcept;

namespace detail {

class FenceScheduler {
public:
    // `item(i)` is called for each i below `count`. It is copied, so that it is still there after a refusal.
    template <class Item>
    static void Schedule(JobFence& fence, std::span<const JobFence> dependencies, uint32_t count, JobPriority priority,
                         const Item& item) {
        const auto submit = [&](JobSystem& jobs, Prerequisites prerequisites) {
            const JobOptions options{.failurePolicy = JobFailurePolicy::Propagate, .priority = priority};
            if (count == 1) return jobs.ScheduleAfter(prerequisites, "Fence", [item] { item(0); }, options);
            const auto chunk = [item](ParallelForRange range) { item(range.begin); };
            return ParallelFor(jobs, prerequisites, count, 1, "Fence", chunk, options);
        };
        const auto runInPlace = [&] {
            for (uint32_t i = 0; i < count; ++i) item(i);
        };
        Schedule(fence, dependencies, kHasExceptions, std::ref(submit), std::ref(runInPlace));
    }

    // A negative count is none. Throws std::length_error from 2^32.
    template <std::integral Count>
    static uint32_t CheckedCount(Count count) {
        if (std::cmp_greater(count, UINT32_MAX)) ThrowTooManyItems();
        return count > 0 ? static_cast<uint32_t>(count) : 0;
    }

    static JobResult<> Sync(JobFence& fence) noexcept;

private:
    [[noreturn]] static void ThrowTooManyItems();
    static void Schedule(JobFence& fence, std::span<const JobFence> dependencies, bool throws,
                         const std::function<JobHandle(JobSystem&, Prerequisites)>& submit,
                         const std::function<void()>& runInPlace);
};

}  // namespace detail

// Calls `function(data)` after all `dependencyCount` fences. `data` is a pointer.
template <class Data, std::invocable<Data> Function, std::integral Count>
void ScheduleJobMultipleDependencies(JobFence& fence, Function function, Data data, const JobFence* dependencies,
                                     Count dependencyCount, JobPriority priority = kInheritPriority) {
    detail::FenceScheduler::Schedule(fence, {dependencies, detail::FenceScheduler::CheckedCount(dependencyCount)}, 1,
                                     priority,
                                     [function, data](uint32_t /*index*/) { detail::CallAndDiscard(function, data); });
}

template <class Data, std::invocable<Data> Function>
void ScheduleJobDepends(JobFence& fence, Function function, Data data, const JobFence& dependency,
                        JobPriority priority = kInheritPriority) {
    ScheduleJobMultipleDependencies(fence, function, data, &dependency, 1, priority);
}

template <class Data, std::invocable<Data> Function>
void ScheduleJob(JobFence& fence, Function function, Data data, JobPriority priority = kInheritPriority) {
    ScheduleJobMultipleDependencies(fence, function, data, nullptr, 0, priority);
}

// Calls `function(&array[i])` for each i, side by side.
template <class Data, std::invocable<Data*> Function, std::integral Count>
void ScheduleJob(JobFence& fence, Function function, Data* array, Count count,
                 JobPriority priority = kInheritPriority) {
    detail::FenceScheduler::Schedule(
        fence, {}, detail::FenceScheduler::CheckedCount(count), priority,
        [function, array](uint32_t index) { detail::CallAndDiscard(function, &array[index]); });
}

}  // namespace chika::jobs
