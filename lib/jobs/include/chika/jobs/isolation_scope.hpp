#pragma once

#include <chika/jobs/job_system.hpp>

#include <cstddef>

namespace chika::jobs {

// While this lives, every wait on the calling thread is isolated, as WaitIsolated is. That includes the waits inside
// ScopedJob, ParallelReduce and the blocking calls. Make one after taking a lock that other jobs take, and before
// scheduling the work: other threads are then careful from the moment that they can first start any of it.
//
//     const std::lock_guard lock(cacheMutex);
//     const IsolationScope isolated(jobs);
//     ParallelForAndWait(jobs, count, "Rebuild", rebuild);
//
// It must be a local variable, and must not live across a co_await.
class IsolationScope {
public:
    explicit IsolationScope(JobSystem& jobs);
    IsolationScope(const IsolationScope&) = delete;
    IsolationScope& operator=(const IsolationScope&) = delete;
    ~IsolationScope();

private:
    alignas(void*) std::byte m_state[640];
};

}  // namespace chika::jobs
