// A pump is a work source for the main thread. It runs only what is ready, and returns as soon as nothing is.
#pragma once

#include "worker/runtime.hpp"

#include <cstddef>

namespace chika::jobs::detail {

constexpr uint64_t kNoTimeout = UINT64_MAX;

inline bool HasMainThreadWork(const Context& context) {
    return !context.Thread().Woken().IsEmpty() || (context.GetRuntime().Queues().NonEmpty() & kMainQueues) != 0;
}

// For the main thread or an attached one. It starts no job once `timeout` ticks have passed. Returns how many jobs
// it ran.
size_t PumpJobs(Context& context, size_t maximumJobs, uint64_t timeout = kNoTimeout) noexcept;

// A Wait outside any job may find its own job ready, run it in place, and never reach the scheduling loop. So it calls
// this first, which resumes woken stacks and runs main-thread jobs for as long as `awaited` is unfinished.
void PumpBeforeWaiting(Context& context, JobHandle awaited) noexcept;

}  // namespace chika::jobs::detail
