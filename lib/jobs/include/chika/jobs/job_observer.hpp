#pragma once

#include <chika/jobs/current_stack.hpp>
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

// A thread's move from one stack to another.
struct StackSwitch {
    uint32_t thread = 0;
    // The part of the old stack that stays in use until the thread comes back, saved registers included. It is empty if
    // nothing is left on that stack.
    StackBounds parked;
    // All of the new stack.
    StackBounds entered;
};

// Feeds an engine's own profiler or garbage collector. Each call comes on the thread that it is about, so several come
// at once. None may throw or wait.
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

    // These two come just before and just after each switch of stacks. `stack` is 0 for the thread's own stack, and
    // otherwise unique in the process.
    virtual void OnStackSwitch(const StackSwitch& /*move*/) {}
    virtual void OnStackEntered(uint32_t /*thread*/, uint64_t /*stack*/) {}

    // Around the time that a thread with no work is blocked.
    virtual void OnSleep(uint32_t /*thread*/) {}
    virtual void OnWake(uint32_t /*thread*/) {}
};

}  // namespace chika::jobs
