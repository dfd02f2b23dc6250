// Putting entries where threads will find them.
#pragma once

#include "core/observe.hpp"
#include "core/runtime.hpp"

namespace chika::jobs::detail {

void PushShared(Context& context, Entry entry, Traits traits);
// Wakes a thread, if one is needed, for entries that have been put in the lane or in a deque that overflows into it.
void NotifyOf(Runtime& runtime, Lane lane);
// Moves entries from a full deque to its lane until `entry` fits.
void SpillAndPush(Context& context, Lane lane, Entry entry);
bool IsStaleRange(const Runtime& runtime, Entry entry);
// The job or loop that an entry names. For a stale entry it may be any.
JobHandle JobOf(const Runtime& runtime, Entry entry);

void WakeForNewWork(Context& context);
// After a sequentially consistent write has published one more thing that any thread may run.
CHIKA_INLINE void NotifyOfNewWork(Context& context) {
    if (context.runtime.sleepers.AnyAsleep()) WakeForNewWork(context);
}

// The deque that overflows into that lane.
inline WorkDeque& DequeFor(Context& context, Lane lane) {
    CHIKA_ASSERT((lane & (kOverflowLane | kWorkerLane | kLowLane)) != 0);
    return lane == kOverflowLane ? context.deque : lane == kWorkerLane ? context.workerDeque : context.lowDeque;
}

// For the start word of a job that this thread is about to push.
inline uint32_t QueueFor(const Context& context, Traits traits) {
    return traits.IsOrdinary() ? context.index : kSharedQueue;
}

CHIKA_INLINE void Push(Context& context, Entry entry, Traits traits) {
    if (!traits.IsOrdinary()) [[unlikely]] {
        PushShared(context, entry, traits);
        return;
    }
    if (!context.deque.Push(entry)) [[unlikely]] {
        SpillAndPush(context, kOverflowLane, entry);
    }
    NotifyOfNewWork(context);
}

// A stale entry stays stale, so it can be dropped.
CHIKA_INLINE bool IsStale(const Runtime& runtime, Entry entry) {
    if (IsRange(entry)) [[unlikely]] {
        return IsStaleRange(runtime, entry);
    }
    const JobHandle job = Unpack(entry);
    return !runtime.slots[job.index].start.Load().Is(job.generation, StartState::kQueued);
}

// Claims in place leave entries behind.
CHIKA_INLINE void DropStaleEntries(Context& context) {
    for (Entry entry = context.deque.Newest(); entry != 0; entry = context.deque.Newest()) {
        if (!IsStale(context.runtime, entry)) return;
        context.deque.DropNewest();
    }
    context.hasBuriedEntries = false;
}

CHIKA_INLINE void CountClaim(Context& context, uint32_t queue) {
    if (queue == context.index) [[likely]] {
        context.counts.Add(Count::LocalPops);
    } else {
        context.counts.Add(queue <= context.runtime.workerCount ? Count::Steals : Count::InjectionPops);
    }
}

inline ChunkRange& RangeOf(const Runtime& runtime, Entry entry) {
    return runtime.ranges[Unpack(entry).index & ~kRangeBit];
}

}  // namespace chika::jobs::detail
