// From a request to a job that is queued, or held for its prerequisites.
#pragma once

#include "job/create.hpp"
#include "worker/push_entry.hpp"

namespace chika::jobs::detail {

// Returns a free slot. Returns null, with the refusal counted, if the system cannot take the job.
Slot* Reserve(Context& context, Traits traits = {});

// For a job that has been refused. Nobody looks at the handle of a detached one, so this fails its parent, or else
// tells the failure handler. It returns the handle that stands for a refusal.
JobHandle ReportIfDetached(Context& context, Label label, JobHandle parent = {});

Reservation RefillAndReserve(Context& context);

// The short path of Reserve. It returns nothing, and counts nothing, wherever Reserve would have to decide.
CHIKA_INLINE Reservation TryReserve(Context& context) {
    if (context.Store().Shutdown().GetPhase() != Phase::Running) [[unlikely]] {
        return {};
    }
    if (!context.HasCachedSlot()) [[unlikely]] {
        return RefillAndReserve(context);
    }
    return {&context, context.TakeCachedSlot().Callable()};
}

// Makes a job ready to start, and leaves it to the caller to push its entry. `recordMore` records whatever else a
// capture must hold before the job can start, and `recordFlags` are added to the value of its Submit event.
template <class RecordMore = DoNothing>
CHIKA_INLINE void MakeReady(Context& context, const NewJob& job, Traits traits, uint64_t recordFlags,
                            RecordMore recordMore = {}) {
    context.Counts().Add(Count::Submitted);
    if (traits.IsTimed()) [[unlikely]] {
        context.GetHooks().OnSubmit(*job.slot, job.handle, traits, true, recordFlags);
        recordMore();
    }
    job.slot->Start().Publish(StartState::Queued(job.handle.generation, QueueFor(context, traits)));
}

// Queues a job that is ready. `entry` is the job's own, or its first range's if it is a loop.
CHIKA_INLINE JobHandle Launch(Context& context, const NewJob& job, Entry entry, uint64_t recordFlags = 0) {
    const Traits traits = job.GetTraits();
    MakeReady(context, job, traits, recordFlags);
    Push(context, entry, traits);
    return job.handle;
}

// The same once the prerequisites have ended. If one of them is stale, it refuses the job and frees its slot.
JobHandle LaunchAfter(Context& context, NewJob job, Entry entry, Prerequisites prerequisites, uint64_t recordFlags = 0);

// Makes a reserved slot a child, and returns the parent's slot. If the parent takes no child, it recycles the slot,
// counts the refusal and returns null.
const Slot* MakeChild(Context& context, Slot& slot, JobHandle parent, Label& label);

// Reserves and fills a slot for a child. The slot is null if the child was refused.
NewJob FillChild(Context& context, JobHandle parent, SmallJobFunction& function, Label label);

JobHandle SubmitChild(Context& context, JobHandle parent, Prerequisites prerequisites, SmallJobFunction& function,
                      Label label);

}  // namespace chika::jobs::detail
