// When a worker may start a Low job. Such jobs may be long, and a parked stack resumes only on its own thread, so a
// worker with a more urgent job parked holds back for as long as anything else can make progress.
#pragma once

#include "worker/runtime.hpp"

namespace chika::jobs::detail {

// 0 if there is none that this thread may start. A worker then holds one of the tokens that cap Low work.
Entry TakeLowEntry(Context& context, const Context** victim = nullptr);

// Other than the main thread's own.
bool HasLowJobs(const Runtime& runtime);

enum class LowWork { None, Available, HeldBack };

// For a thread about to sleep. One that holds back passes the work on if it can, and must look again by and by.
LowWork LookForLowWork(Context& context);

// Whether a worker that is willing could start one.
inline bool IsLowWorkOnOffer(const Runtime& runtime) {
    return runtime.GetLowTokens().AnyFree() && HasLowJobs(runtime);
}

void ReturnLowTokenNow(Context& context);
inline void ReturnLowToken(Context& context) {
    if (context.LowToken()) ReturnLowTokenNow(context);
}

}  // namespace chika::jobs::detail
