// From a request to a job in a slot.
#pragma once

#include "core/access.hpp"
#include "core/push_entry.hpp"

namespace chika::jobs::detail {

// A job that is in its slot, but that no other thread can start yet.
struct NewJob {
    Slot* slot;
    JobHandle handle;

    [[nodiscard]] Traits GetTraits() const { return slot->GetTraits(); }
};

JobHandle Refuse(Context& context);
void RefuseForFullPool(Context& context);
bool AcceptsDuringShutdown(const Context& context);
uint32_t NextWeight(Context& context);

struct DoNothing {
    void operator()() const {}
};

// Null, with the refusal counted, if the job cannot be taken.
CHIKA_INLINE Slot* Reserve(Context& context, Traits traits = {}) {
    Runtime& runtime = context.runtime;
    // An outside thread's lease and this load pair with Shutdown's store and AwaitVisitors.
    if (runtime.phase.load(kSeqCst) != Phase::Running && !AcceptsDuringShutdown(context)) [[unlikely]] {
        Refuse(context);
        return nullptr;
    }
    Slot* slot = traits.IsResumption() ? runtime.slots.forResumptions.Take(context.freeResumptions)
                                       : runtime.slots.forJobs.Take(context.freeSlots);
    if (slot == nullptr) [[unlikely]] {
        RefuseForFullPool(context);
    }
    return slot;
}

Reservation RefillAndReserve(Context& context);

CHIKA_INLINE Reservation TryReserve(Context& context) {
    if (context.runtime.phase.load(kSeqCst) != Phase::Running) [[unlikely]] {
        return {};
    }
    if (context.freeSlots.size == 0) [[unlikely]] {
        return RefillAndReserve(context);
    }
    return {&context, FreeSlots::TakeCached(context.freeSlots).callable};
}

// The callable is in the slot, and the traits are final.
CHIKA_INLINE NewJob Open(Context& context, Slot& slot, const CallableOps& ops, Label label, bool isLoop = false) {
    const Runtime& runtime = context.runtime;
    const uint32_t index = runtime.slots.IndexOf(slot);
    const uint32_t epoch = runtime.pumpEpoch.load(kRelaxed);
    uint32_t generation = slot.Generation() + 1;
    if (generation == 0) generation = 1;

    const Traits traits = label.traits;
    slot.ops = &ops;
    slot.traitBits.store(traits.Bits(), kRelease);  // pairs with GetTraits
    slot.name.store(label.name, kRelaxed);
    slot.pumpEpoch.store(epoch, kRelaxed);
    slot.family.Reset(generation);
    slot.end.Reset(EndState::Open(generation, traits.StartsDetached(), isLoop));
    return {&slot, {index, generation}};
}

// Settles the priority, and whether the job is timed.
CHIKA_INLINE Label Complete(Context& context, Label label) {
    label.traits = label.traits.InheritingFrom(context.frame->traits);
    if (context.IsCapturing() || !context.sampler.TrySkip()) [[unlikely]] {
        label.traits = label.traits.WithWeight(NextWeight(context));
    }
    return label;
}

CHIKA_INLINE const CallableOps& MoveIntoSlot(SmallJobFunction& function, Slot& slot, Label& label) {
    const CallableOps* ops = Access::MoveInto(function, slot.callable);
    if (ops == nullptr) return OpsFor<DoNothing, false>::kOps;
    if (ops->destroy != nullptr) label.traits = label.traits.WithDestructor();
    return *ops;
}

CHIKA_INLINE NewJob Fill(Context& context, Slot& slot, SmallJobFunction& function, Label label) {
    const CallableOps& ops = MoveIntoSlot(function, slot, label);
    return Open(context, slot, ops, Complete(context, label), label.traits.Kind() == JobKind::Loop);
}

// `entry` is the job's own, or its first range's. `noteMore` records what a capture must hold before the job can start.
template <class NoteMore = DoNothing>
CHIKA_INLINE JobHandle Launch(Context& context, const NewJob& job, Entry entry, NoteMore noteMore = {}) {
    const Traits traits = job.GetTraits();
    context.counts.Add(Count::Submitted);
    if (traits.Weight() != 0) [[unlikely]] {
        NoteSubmit(context, *job.slot, job.handle, traits, true);
        noteMore();
    }
    job.slot->start.Publish(StartState::Queued(job.handle.generation, QueueFor(context, traits)));
    Push(context, entry, traits);
    return job.handle;
}

// Refuses, and gives the slot back, if a prerequisite is stale.
JobHandle LaunchAfter(Context& context, NewJob job, Entry entry, Prerequisites prerequisites);

// Makes a reserved slot a child, and gives the parent. Null, with the slot recycled and the refusal counted, if the
// parent takes no child.
const Slot* MakeChild(Context& context, Slot& slot, JobHandle parent, Label& label);

// Its slot is null if it was refused.
NewJob FillChild(Context& context, JobHandle parent, SmallJobFunction& function, Label label);

JobHandle SubmitChild(Context& context, JobHandle parent, Prerequisites prerequisites, SmallJobFunction& function,
                      Label label);

}  // namespace chika::jobs::detail
