// How the threads learn that a shutdown is over: see "Shutdown" in PROTOCOL.md.
#pragma once

#include "worker/runtime.hpp"

namespace chika::jobs::detail {

// Whether the thread may leave the scheduling loop for good. On the main thread, this also cancels the jobs that
// CancelPending is to cancel.
bool MayLeaveForShutdown(Context& context);

// Whether a shutdown that began here would have to wait for its own caller.
inline bool IsInsideSystem(const Context& context) {
    const CallStack& calls = context.Calls();
    return context.GetRole() != Role::Main || calls.HasJobs() || calls.RunsSchedulingLoop() || calls.IsInCallback() ||
           context.OpenCalls() != 0;
}

}  // namespace chika::jobs::detail
