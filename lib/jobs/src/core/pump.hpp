// A pump is a mode of the main thread's scheduling loop: it takes only what is ready, and hands back when nothing is.
#pragma once

#include "core/runtime.hpp"

#include <cstddef>

namespace chika::jobs::detail {

inline bool HasMainThreadWork(const Context& context) {
    return !context.thread->woken.IsEmpty() || (context.runtime.lanes.NonEmpty() & kMainLanes) != 0;
}

size_t PumpJobs(Context& context, size_t maximumJobs) noexcept;

// For the start of a Wait outside any job, which may find its own job ready and never reach the scheduling loop.
// Resumes woken stacks, and runs main-thread jobs for as long as `awaited` is unfinished.
void PumpBeforeWaiting(Context& context, JobHandle awaited) noexcept;

// Puts back what the pump under way has kept for the next, which a nested pump or an isolated wait may need.
void RequeueDeferredJobs(Context& context);

// One turn of the loop. Null if it is to go on.
Stack* StepPump(Context& context);

}  // namespace chika::jobs::detail
