// Putting entries where threads will find them, and waking a thread for them.
#pragma once

#include "worker/runtime.hpp"

#include <array>

namespace chika::jobs::detail {

// For a job with a target or a priority, or whose cost decides its queue.
// A graph ranks its nodes itself, and gives the ticks of work that lie ahead of the job, or 0 not to rank it.
void PushShared(Context& context, Entry entry, Traits traits, float nodePath = 0);
// Queues a job for the workers that are free for long jobs. Other threads take it only if their waits need it.
void LeaveToFreeWorkers(Context& context, Entry entry, Traits traits);
// Returns false if none is asleep.
bool WakeFreeWorker(const Runtime& runtime);
// Does what a BackgroundQueue has asked for.
void Answer(Context& context, BackgroundQueue::Call call);
// Moves the oldest entries of a full deque to its shared queue, until `entry` fits.
void SpillAndPush(Context& context, SharedQueue queue, Entry entry);
// Wakes a thread, if one is needed, for entries that were put in that queue or in a deque that overflows into it.
void NotifyOf(Runtime& runtime, SharedQueue queue);

void WakeForNewWork(Context& context);
// Call this after a sequentially consistent write has published one more thing that any thread may run.
CHIKA_INLINE void NotifyOfNewWork(Context& context) {
    if (context.GetRuntime().GetSleepers().AnyAsleep()) WakeForNewWork(context);
}

// The same for a part that has just been offered.
CHIKA_INLINE void NotifyOfOffer(Context& context) {
    if (context.Offers().ConfirmIfAnyAsleep(context.GetRuntime().GetSleepers())) WakeForNewWork(context);
}

// Wakes as many workers as the thread's last search found work for.
inline void WakeHelpers(Context& context) {
    while (context.GetThief().TrySpendWakeUp() && context.GetRuntime().GetSleepers().WakeWorker()) {
    }
    context.GetThief().GrantWakeUps(0);
}

CHIKA_INLINE void Push(Context& context, Entry entry, Traits traits) {
    if (!traits.GoesStraightToDeque()) [[unlikely]] {
        PushShared(context, entry, traits);
        return;
    }
    if (!context.Deques().Ordinary().Push(entry)) [[unlikely]] {
        SpillAndPush(context, kOverflowQueue, entry);
    }
    NotifyOfNewWork(context);
}

// Pushes a long run of entries in batches. If they were pushed one by one, many idle threads could take them as fast as
// they came. Every push would then fight those threads for the deque's cache line, and the owner would never get ahead.
// The owner must not run a job or park while it has one of these.
class PushBatcher {
public:
    // `expected` is the most entries that will come.
    PushBatcher(Context& context, size_t expected) : m_context(context), m_isBatching(expected > 2 * kSize) {}
    PushBatcher(const PushBatcher&) = delete;
    PushBatcher& operator=(const PushBatcher&) = delete;
    CHIKA_INLINE ~PushBatcher() {
        if (m_count != 0) Flush();
    }

    CHIKA_INLINE void Add(Entry entry, Traits traits) {
        if (!m_isBatching || !traits.GoesStraightToDeque()) return Push(m_context, entry, traits);
        m_entries[kSize - ++m_count] = entry;
        if (m_count == kSize) Flush();
    }

private:
    static constexpr size_t kSize = 32;

    void Flush();

    Context& m_context;
    const bool m_isBatching;
    size_t m_count = 0;
    // It is filled from the end, so that the newest entry is popped first, as it is without batches.
    std::array<Entry, kSize> m_entries;  // NOLINT(cppcoreguidelines-pro-type-member-init): only m_count are read
};

// For an entry that this thread has taken and may not run after all.
inline void PutBack(Context& context, Entry entry) {
    const JobStore& store = context.Store();
    const Traits traits = store.Slots()[store.JobOf(entry).index].GetTraits();
    if (!store.IsStale(entry)) Push(context, entry, traits);
}

// What the start word is to say about where this thread is going to push a job.
inline uint32_t QueueFor(const Context& context, Traits traits) {
    return traits.IsOrdinary() ? context.Index() : context.Index() + kFromSharedQueue;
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
