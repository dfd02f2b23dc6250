// From a request to a job in a slot.
#pragma once

#include "access.hpp"
#include "queues.hpp"

namespace chika::jobs::detail {

// A job that is in its slot, but that no other thread can start yet.
struct Draft {
    Slot* slot;
    JobHandle handle;
    Traits traits;
};

JobHandle Refuse(Context& context);
void RefuseForFullPool(Context& context);
bool AcceptsDuringShutdown(const Context& context);
uint32_t NextWeight(Context& context);

struct DoNothing {
    void operator()() const {}
};

// Null, with the refusal counted, if the job cannot be taken.
CHIKA_INLINE Slot* Reserve(Context& context) {
    Runtime& runtime = context.runtime;
    // An outside thread's lease and this load pair with Shutdown's store and AwaitVisitors.
    if (runtime.phase.load(kSeqCst) != Phase::Running && !AcceptsDuringShutdown(context)) [[unlikely]] {
        Refuse(context);
        return nullptr;
    }
    Slot* slot = runtime.slots.Take(context.freeSlots);
    if (slot == nullptr) [[unlikely]] {
        RefuseForFullPool(context);
    }
    return slot;
}

CHIKA_INLINE Draft Fill(Context& context, Slot& slot, SmallJobFunction& function, Traits traits) {
    Runtime& runtime = context.runtime;
    if (traits.Priority() == kInheritPriority) traits = traits.With(context.frame->traits.Priority());
    if (context.sampler.IsDue() || context.IsCapturing()) [[unlikely]] {
        traits = traits.WithWeight(NextWeight(context));
    }
    uint32_t generation = slot.Generation() + 1;
    if (generation == 0) generation = 1;

    const CallableOps* ops = Access::MoveInto(function, slot.callable);
    slot.ops = ops != nullptr ? ops : &OpsFor<DoNothing, false>::kOps;
    slot.traitBits.store(traits.Bits(), kRelease);
    slot.family.Reset(generation);
    slot.pumpEpoch.store(runtime.pumpEpoch.load(kRelaxed), kRelaxed);
    slot.end.Reset(EndState::Open(generation, traits.StartsDetached(), traits.Kind() == JobKind::Loop));
    return {&slot, {runtime.slots.IndexOf(slot), generation}, traits};
}

// `entry` is the job's own, or its first range's.
CHIKA_INLINE JobHandle Launch(Context& context, const Draft& job, Entry entry) {
    context.counters.Add(Count::Submitted);
    if (job.traits.Weight() != 0) [[unlikely]] {
        NoteSubmit(context, *job.slot, job.handle, job.traits, true);
    }
    job.slot->start.Publish(StartState::Queued(job.handle.generation, QueueFor(context, job.traits)));
    Push(context, entry, job.traits);
    return job.handle;
}

// Refuses, and gives the slot back, if a prerequisite is stale.
JobHandle LaunchAfter(Context& context, const Draft& job, Entry entry, Prerequisites prerequisites);

JobHandle SubmitChild(Context& context, JobHandle parent, Prerequisites prerequisites, SmallJobFunction& function,
                      Traits traits);

}  // namespace chika::jobs::detail
