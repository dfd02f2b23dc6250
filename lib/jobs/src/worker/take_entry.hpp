// The order in which a thread looks for work, without waiting for any.
#pragma once

#include "worker/runtime.hpp"

namespace chika::jobs::detail {

// The slots of stolen jobs were written by another core, so they are fetched this many jobs ahead.
constexpr uint32_t kPrefetchedJobs = 4;

CHIKA_INLINE void PrefetchJob(const Runtime& runtime, Entry entry) {
    if (entry != 0 && !IsRange(entry)) platform::PrefetchForWrite(&runtime.Slots()[Unpack(entry).index]);
}

Entry TakeHighPriorityEntry(Context& context);
// The same, but on the main thread it also takes main-thread jobs of Normal priority.
Entry TakeHighEntry(Context& context);
Entry TakeNeglectedEntry(Context& context);
Entry TakeSharedEntry(Context& context);

// Visits a bounded number of other deques. What it steals beyond the entry returned goes in its own.
Entry StealEntry(Context& context, const Context** victim = nullptr);

// For a worker: the context to which it should go for a Low job, or null. If that is the worker's own context, the job
// may also be in the shared queue.
Context* FindLowJobs(Context& context);
Entry TakeLowEntryFrom(Context& context, Context& owner);

// Looks at every source but those of Low jobs and of long jobs left to free workers, and takes nothing.
bool AnyWorkIsVisible(const Context& context);

// Takes a High job, or else one from the thread's own deques, or else one from the shared queues. It does not steal.
CHIKA_INLINE Entry TakeNearbyEntry(Context& context) {
    const uint32_t queues = context.GetRuntime().Queues().NonEmpty();
    Entry entry = 0;
    if ((queues & context.UrgentQueues()) != 0) [[unlikely]] {
        entry = TakeHighEntry(context);
    }
    if (entry == 0 && !context.Turns().TryCountJob()) [[unlikely]] {
        entry = TakeNeglectedEntry(context);
    }
    if (entry == 0) entry = context.Deques().Ordinary().Pop();
    if (entry == 0 && context.GetRole() == Role::Worker) entry = context.Deques().WorkerOnly().Pop();
    if (entry == 0 && (queues & context.NormalQueues()) != 0) entry = TakeSharedEntry(context);
    return entry;
}

}  // namespace chika::jobs::detail
