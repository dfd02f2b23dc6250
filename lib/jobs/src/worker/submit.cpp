#include "worker/submit.hpp"

#include "diagnostics/messages.hpp"
#include "job/call.hpp"
#include "worker/dispatch.hpp"

namespace chika::jobs::detail {
namespace {

// While the main thread is in Shutdown, anything that a member schedules comes from a job, which Drain lets finish.
bool AcceptsJobs(const Context& context, Traits traits) {
    if (traits.AttachedNumber() != 0 && context.GetRuntime().AttachedHost(traits.AttachedNumber()) == nullptr)
        return false;
    // An outside thread's lease and this load pair with Shutdown's store of the phase and its AwaitOutsideCalls.
    const Phase phase = context.Store().Shutdown().GetPhase();
    return phase == Phase::Running ||
           (phase == Phase::Draining && (context.GetRole() != Role::Outside || traits.RunsNodes()));
}

CHIKA_NOINLINE JobHandle LinkRest(Context& context, NewJob job, Prerequisites rest) {
    const Linking linking = Link(context, job, rest);
    if (!linking.isRefused) {
        if (linking.ended != 0) CountOffPrerequisites(context, job.handle, linking.ended, linking.worst);
        return job.handle;
    }
    // If CancelPending has claimed the job meanwhile, it counts as accepted.
    if (!Withdraw(context, job)) return job.handle;
    const Label label{job.GetTraits(), job.slot->Name()};
    if (Slot* parent = Discard(context, *job.slot)) LeaveFamily(context, *parent, 1);
    Refuse(context);
    return ReportIfDetached(context, label);
}

CHIKA_INLINE JobHandle HoldAndLink(Context& context, NewJob job, Prerequisites prerequisites) {
    Hold(context, job, prerequisites.size());
    const SlotPool& slots = context.Store().Slots();
    for (const JobHandle *next = prerequisites.data(), *end = next + prerequisites.size(); next != end; ++next) {
        if (!TryLinkQuickly(context, slots, job.handle, *next))
            return LinkRest(context, job, {next, static_cast<size_t>(end - next)});
    }
    return job.handle;
}

// With no workers, the pump that runs a job also runs the children that the job makes for itself.
void KeepInParentsPump(const Context& context, const NewJob& child, const Slot& parent) {
    if (context.HasOwnSource() && context.Calls().Top().Job() == &parent && !child.GetTraits().IsForOneThread()) {
        child.slot->CopyPumpEpoch(parent);
    }
}

CHIKA_NOINLINE JobHandle CommitInFull(Reservation place, const CallableOps& ops, Label label,
                                      Prerequisites prerequisites) {
    Context& context = *place.context;
    const NewJob job = Open(context, Slot::Around(place.callable), ops, Complete(context, label));
    return LaunchAfter(context, job, Pack(job.handle), prerequisites);
}

CHIKA_NOINLINE void RefuseChild(Context& context, Slot& slot) {
    context.Recycle(slot);
    Refuse(context);
}

CHIKA_NOINLINE JobHandle NotifyAndReturn(Context& context, JobHandle job) {
    WakeForNewWork(context);
    return job;
}

}  // namespace

Slot* Reserve(Context& context, Traits traits) {
    if (!AcceptsJobs(context, traits)) [[unlikely]] {
        Refuse(context);
        return nullptr;
    }
    Slot* slot = context.TakeSlot(traits);
    if (slot == nullptr) [[unlikely]] {
        RefuseForFullPool(context);
    }
    return slot;
}

CHIKA_NOINLINE JobHandle ReportIfDetached(Context& context, Label label, JobHandle parent) {
    if (!label.traits.StartsDetached() || label.traits.IsInternal()) return kRefused;
    // CancelPending asks for work to be dropped, so that is no failure.
    const bool isCancelling = context.Store().Shutdown().IsCancelling();
    if (Slot* slot = TryHoldOpen(context, parent)) {
        isCancelling ? ReportOutcome(*slot, WaitResult::Cancelled)
                     : FailJob(context.Store(), *slot, Failure(Failure::kRefused));
        LeaveFamily(context, *slot, 1);
    } else if (!isCancelling) {
        const CallStack::Callback callback(context.Calls());
        ReportRefusal(&context.Store().Settings(), label.name);
    }
    return kRefused;
}

CHIKA_NOINLINE Reservation RefillAndReserve(Context& context) {
    Slot* slot = context.TakeSlotWithoutGrowing();
    return {&context, slot != nullptr ? slot->Callable() : nullptr};
}

JobHandle LaunchAfter(Context& context, NewJob job, Entry entry, Prerequisites prerequisites, uint64_t recordFlags) {
    if (prerequisites.empty()) return Launch(context, job, entry, recordFlags);
    if (Hooks& hooks = context.GetHooks(); hooks.IsCapturing()) {
        hooks.OnSubmit(*job.slot, job.handle, job.GetTraits(), false, recordFlags);
        hooks.OnDependencies(job.handle, prerequisites, job.slot->ReadyAt());
    }
    // More prerequisites than the start word can count are refused, in the same way as a stale one.
    if (prerequisites.size() > StartState::kMaximumNumber) return HoldAndLink(context, job, {kRefused});
    if (job.GetTraits().IsOrdinary()) return HoldAndLink(context, job, prerequisites);
    Hold(context, job, prerequisites.size());
    return LinkRest(context, job, prerequisites);
}

const Slot* MakeChild(Context& context, Slot& slot, JobHandle parent, Label& label) {
    const Slot* parentSlot = TryAdopt(context, slot, parent, label);
    if (parentSlot == nullptr) RefuseChild(context, slot);
    return parentSlot;
}

NewJob FillChild(Context& context, JobHandle parent, SmallJobFunction& function, Label label) {
    Slot* slot = Reserve(context, label.traits);
    const Slot* parentSlot = slot != nullptr ? MakeChild(context, *slot, parent, label) : nullptr;
    if (parentSlot == nullptr) return {nullptr, kRefused};
    const NewJob job = Fill(context, *slot, function, label);
    KeepInParentsPump(context, job, *parentSlot);
    return job;
}

JobHandle SubmitChild(Context& context, JobHandle parent, Prerequisites prerequisites, SmallJobFunction& function,
                      Label label) {
    const NewJob job = FillChild(context, parent, function, label);
    return job.slot != nullptr ? LaunchAfter(context, job, Pack(job.handle), prerequisites)
                               : ReportIfDetached(context, label, parent);
}

// Every call in here is a tail call, so for the usual job the compiler saves no register.
JobHandle Commit(Reservation place, const CallableOps& ops, Label label) {
    Context& context = *place.context;
    label.traits = label.traits.InheritingFrom(context.Calls().Top().GetTraits());
    if (!label.traits.IsOrdinary() || !context.Deques().Ordinary().HasRoom() || !TrySkipTiming(context, label))
        [[unlikely]] {
        return CommitInFull(place, ops, label, {});
    }
    const JobHandle job = Open(context, Slot::Around(place.callable), ops, label).handle;
    context.Counts().Add(Count::Submitted);
    Slot::Around(place.callable).Start().Publish(StartState::Queued(job.generation, context.Index()));
    context.Deques().Ordinary().PushIntoRoom(Pack(job));
    return context.GetRuntime().GetSleepers().AnyAsleep() ? NotifyAndReturn(context, job) : job;
}

JobHandle CommitAfter(Reservation place, const CallableOps& ops, Label label, Prerequisites prerequisites) {
    Context& context = *place.context;
    label.traits = label.traits.InheritingFrom(context.Calls().Top().GetTraits());
    if (prerequisites.empty() || prerequisites.size() > StartState::kMaximumNumber || !label.traits.IsOrdinary() ||
        !TrySkipTiming(context, label)) [[unlikely]] {
        return CommitInFull(place, ops, label, prerequisites);
    }
    return HoldAndLink(context, Open(context, Slot::Around(place.callable), ops, label), prerequisites);
}

JobHandle CommitChild(Reservation place, const CallableOps& ops, Label label, JobHandle parent) {
    Context& context = *place.context;
    Slot& slot = Slot::Around(place.callable);
    const Slot* parentSlot = TryAdopt(context, slot, parent, label);
    if (parentSlot == nullptr) [[unlikely]] {
        RefuseChild(context, slot);
        return ReportIfDetached(context, label);
    }
    // Children come in runs, and a thief has probably read the cache line that the next few entries go to.
    platform::PrefetchForWrite(context.Deques().Ordinary().CellAhead());
    if (!context.HasOwnSource()) return Commit(place, ops, label);
    const NewJob job = Open(context, slot, ops, Complete(context, label));
    KeepInParentsPump(context, job, *parentSlot);
    return Launch(context, job, Pack(job.handle));
}

}  // namespace chika::jobs::detail
