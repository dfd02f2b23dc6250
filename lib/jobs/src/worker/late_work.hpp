// The work that a thread takes only when it has found no other: jobs that were left to free workers, and then Low jobs.
// Both may be long, so a thread that must stay responsive holds back from them.
#pragma once

#include "worker/runtime.hpp"

namespace chika::jobs::detail {

// Returns 0 if there is none that this thread may start. With a Low job, a worker holds one of the tokens that cap
// those.
Entry TakeLateEntry(Context& context, const Context** victim = nullptr);

// For a thread that holds back. Returns an entry that it should run all the same, or 0. This searches the queues, and
// so is for when the thread has nothing else to do.
Entry FindNeededLateEntry(Context& context);

// Whether any is queued, other than the main thread's own Low jobs.
bool HasLateWork(const Runtime& runtime);
// Whether a worker that is free could start some.
bool IsLateWorkOnOffer(const Runtime& runtime);

enum class LateWork { None, Available, HeldBack };

// For a thread that is about to sleep. One that holds back passes the work on if it can, and must look again later.
LateWork LookForLateWork(Context& context);

void ReturnLowTokenNow(Context& context);
inline void ReturnLowToken(Context& context) {
    if (context.LowToken()) ReturnLowTokenNow(context);
}

}  // namespace chika::jobs::detail
