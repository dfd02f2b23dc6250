// Finding work for a thread that may run only what certain waits need.
#pragma once

#include "worker/long_jobs.hpp"

namespace chika::jobs::detail {

// Visits the entries in every queue without taking them, until `isWanted` has accepted some. A thread's newest entries
// are the likeliest to be wanted, so it looks at the newest few of each queue first, and then ever deeper.
template <class IsWanted>
void PeekAtQueues(Context& context, IsWanted isWanted) {
    Runtime& runtime = context.GetRuntime();
    context.Deques().DropStale(runtime);
    for (WorkDeque* deque : {&context.Deques().WorkerOnly(), &context.Deques().Low()}) {
        while (deque->Newest() != 0 && runtime.IsStale(deque->Newest())) deque->DropNewest();
    }
    if (const Entry newest = context.Deques().Ordinary().Newest(); newest != 0 && isWanted(newest)) return;
    Buffer<Entry> seen(runtime.Settings().allocator);
    const auto keep = [&](Entry entry) { static_cast<void>(seen.Add(entry)); };
    bool hasFound = false;
    for (size_t depth = 4, seenBefore = SIZE_MAX; !hasFound && seen.size() != seenBefore; depth *= 4) {
        seenBefore = seen.size();
        seen.Clear();
        runtime.Background().Peek(depth, keep);
        runtime.Queues().Peek(UINT32_MAX, depth, keep);
        for (const Context& other : runtime.ContextsInUse()) {
            for (const WorkDeque* deque :
                 {&other.Deques().Low(), &other.Deques().WorkerOnly(), &other.Deques().Ordinary()}) {
                deque->Peek(depth, keep);
            }
        }
        context.Counts().Add(Count::EntriesLookedAt, seen.size());
        for (const Entry entry : seen) hasFound |= !runtime.IsStale(entry) && isWanted(entry);
        if (seen.size() < depth) break;
    }
}

// Whether the thread could run what the entry names, if it were waiting for it.
inline bool MayRunEntry(const Context& context, Entry entry) {
    const JobStore& store = context.Store();
    const Slot& slot = store.Slots()[store.JobOf(entry).index];
    return context.MayRunAwaited(slot.GetTraits()) && !WouldOverrunDeadline(context, slot);
}

// Adds to `found` some entries that are needed and that this thread may run, the most promising last.
void FindNeededEntries(Context& context, NeedSearch& search, Buffer<Entry>& found);

// Returns one of the thread's woken stacks that is needed, or null.
Stack* TakeNeededStack(Context& context, NeedSearch& search);

// Waits a little for a thread that has found nothing that it may run, and for longer each time. A woken stack ends it.
void NapWhileRestricted(Context& context);
// Call this when the thread has found something.
void EndRestriction(Context& context);

}  // namespace chika::jobs::detail
