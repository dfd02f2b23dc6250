// How the threads learn that a shutdown is over: see "Shutdown" in PROTOCOL.md.
#pragma once

#include "core/runtime.hpp"

namespace chika::jobs::detail {

// For a thread that may have ended the last job: makes the main thread count again.
inline void RequestRecount(Runtime& runtime) {
    if (runtime.phase.load(kSeqCst) == Phase::Running) return;
    runtime.recountRequests.fetch_add(1, kSeqCst);
    runtime.sleepers.Wake(0);
}

// Whether a search should stop so that its thread can call ShutdownLetsGo.
inline bool ShutdownWants(const Context& context) {
    const Runtime& runtime = context.runtime;
    const Phase phase = runtime.phase.load(kSeqCst);
    if (context.role == Role::Worker) return phase == Phase::Stopped;
    return phase != Phase::Running && runtime.recountRequests.load(kSeqCst) != context.recountsSeen;
}

// Whether the thread is done with the scheduling loop. On the main thread it also does CancelPending's cancelling.
bool ShutdownLetsGo(Context& context);

inline bool IsOnLoopStack(const Context& context) {
    return context.thread != nullptr && context.thread->stacks.Current().user == &context;
}

// Whether a shutdown that began here would wait for its own caller.
inline bool IsInsideSystem(const Context& context) {
    return context.role == Role::Worker || context.HasFrames() || IsOnLoopStack(context) ||
           context.callbacksOutsideLoop != 0 || context.openCalls.load(kRelaxed) != 0;
}

}  // namespace chika::jobs::detail
