#pragma once

#include <chika/jobs/job_handle.hpp>

#include <cstdint>
#include <string_view>

namespace chika::jobs {

struct ObservedJob {
    JobHandle handle;
    // Ends in a zero, and stays at this address for the life of the process.
    std::string_view name;
    // As JobSystem::ThreadIndex.
    uint32_t thread = 0;
};

// Feeds an engine's own profiler. Each call comes on the thread that it is about, so several come at once. None may
// throw or wait.
class JobObserver {
public:
    virtual ~JobObserver() = default;

    // Around a job, a graph's node, and each chunk of a loop. They nest on each stack, when a Wait runs a job in place.
    virtual void OnJobBegin(const ObservedJob& /*job*/) {}
    virtual void OnJobEnd(const ObservedJob& /*job*/) {}

    // For each job on a stack that is set aside, innermost first; and, outermost first, when it goes on. A profiler
    // that knows only threads ends the job's zone at the first and begins another at the second.
    virtual void OnPark(const ObservedJob& /*job*/) {}
    virtual void OnResume(const ObservedJob& /*job*/) {}

    // For a profiler that knows fibers: the thread now runs on this stack. 0 is its own, and the others are unique in
    // the process.
    virtual void OnStackEntered(uint32_t /*thread*/, uint64_t /*stack*/) {}

    // Around the time that a thread with no work is blocked.
    virtual void OnSleep(uint32_t /*thread*/) {}
    virtual void OnWake(uint32_t /*thread*/) {}
};

}  // namespace chika::jobs
