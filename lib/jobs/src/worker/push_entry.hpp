// Putting entries where threads will find them, and waking a thread for them.
#pragma once

#include "worker/runtime.hpp"

namespace chika::jobs::detail {

// For a job with a target or a priority.
void PushShared(Context& context, Entry entry, Traits traits);
// Moves the oldest entries of a full deque to its shared queue, until `entry` fits.
void SpillAndPush(Context& context, SharedQueue queue, Entry entry);
// Wakes a thread, if one is needed, for entries that were put in that queue or in a deque that overflows into it.
void NotifyOf(Runtime& runtime, SharedQueue queue);

void WakeForNewWork(Context& context);
// Call this after a sequentially consistent write has published one more thing that any thread may run.
CHIKA_INLINE void NotifyOfNewWork(Context& context) {
    if (context.GetRuntime().GetSleepers().AnyAsleep()) WakeForNewWork(context);
}

CHIKA_INLINE void Push(Context& context, Entry entry, Traits traits) {
    if (!traits.IsOrdinary()) [[unlikely]] {
        PushShared(context, entry, traits);
        return;
    }
    if (!context.Deques().Ordinary().Push(entry)) [[unlikely]] {
        SpillAndPush(context, kOverflowQueue, entry);
    }
    NotifyOfNewWork(context);
}

// What the start word is to say about where this thread is going to push a job.
inline uint32_t QueueFor(const Context& context, Traits traits) {
    return traits.IsOrdinary() ? context.Index() : kFromSharedQueue;
}

// Counts the claim of a job whose start word named that queue.
CHIKA_INLINE void CountClaim(Context& context, uint32_t queue) {
    if (queue == context.Index()) [[likely]] {
        context.Counts().Add(Count::LocalPops);
    } else {
        context.Counts().Add(queue <= context.GetRuntime().WorkerCount() ? Count::Steals : Count::InjectionPops);
    }
}

}  // namespace chika::jobs::detail
