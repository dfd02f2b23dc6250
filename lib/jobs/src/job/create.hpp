// Putting a new job into a slot, and linking it to its parent and its prerequisites. Nothing here queues a job.
#pragma once

#include "job/access.hpp"
#include "job/job_thread.hpp"

namespace chika::jobs::detail {

// A job that is in its slot, but that no other thread can start yet.
struct NewJob {
    Slot* const slot;
    const JobHandle handle;

    [[nodiscard]] Traits GetTraits() const { return slot->GetTraits(); }
};

struct DoNothing {
    void operator()() const {}
};

// Counts a refusal, and returns the handle that stands for one.
JobHandle Refuse(JobThread& thread);
// The same for a full pool. The first time, it also tells the user which jobs fill the pool.
void RefuseForFullPool(JobThread& thread);

// The callable is already in the slot, and the traits are final.
CHIKA_INLINE NewJob Open(JobThread& thread, Slot& slot, const CallableOps& ops, Label label, bool isLoop = false) {
    const JobStore& store = thread.Store();
    const uint32_t index = store.Slots().IndexOf(slot);
    return {&slot, {index, slot.Open(ops, label, store.PumpEpoch(), isLoop)}};
}

// Whether the job need not be timed, either to learn its name's cost or as a sample for the statistics.
CHIKA_INLINE bool TrySkipTiming(JobThread& thread, Label label) {
    return thread.Store().Costs().IsTrusted(label.name) && thread.GetHooks().TrySkipTiming();
}

// Settles the job's priority, whether its cost is measured, and whether it is a sample for the statistics.
CHIKA_INLINE Label Complete(JobThread& thread, Label label) {
    label.traits = label.traits.InheritingFrom(thread.Calls().Top().GetTraits());
    if (const NameCosts& costs = thread.Store().Costs(); !costs.IsTrusted(label.name) && !label.traits.RunsNodes())
        [[unlikely]] {
        label.traits = label.traits.AsMeasured();
        costs.NoteMeasuredSubmit(label.name);
        if (!thread.Calls().HasJobs()) thread.Rounds().NoteSubmit();
    }
    if (!thread.GetHooks().TrySkipTiming()) [[unlikely]] {
        label.traits = label.traits.WithWeight(thread.GetHooks().NextWeight());
    }
    return label;
}

// Moves the callable into the slot, and opens the job.
CHIKA_INLINE NewJob Fill(JobThread& thread, Slot& slot, SmallJobFunction& function, Label label) {
    const CallableOps* ops = Access::MoveInto(function, slot.Callable());
    slot.SetReadyAt(0);  // or an earlier job's virtual id could be taken for this one's: see Hooks::IdOf
    if (ops == nullptr) ops = &OpsFor<DoNothing, false>::kOps;
    if (ops->destroy != nullptr) label.traits = label.traits.WithDestructor();
    return Open(thread, slot, *ops, Complete(thread, label), label.traits.Kind() == JobKind::Loop);
}

CHIKA_INLINE bool JoinFamily(JobThread& thread, Slot& parent, uint32_t generation) {
    constexpr uint32_t kSpareReferences = 63;
    if (thread.Owed().TrySpend(parent, generation)) return true;
    // A job that makes its own children takes references for the next few too, and owes them meanwhile.
    const Activation& caller = thread.Calls().Top();
    const bool takesSpares =
        caller.Job() == &parent && caller.GetTraits().Kind() == JobKind::Plain && thread.Owed().MayOwe(parent);
    // If the second step fails, the parent is ending without looking at its family, so the references do no harm.
    if (!parent.Family().TryJoin(generation, takesSpares ? 1 + kSpareReferences : 1) ||
        !parent.End().AdmitChildren(generation)) {
        return false;
    }
    [[maybe_unused]] const bool isOwed = !takesSpares || thread.Owed().TryAdd(parent, kSpareReferences);
    CHIKA_ASSERT(isOwed);
    return true;
}

// Takes a reference in the job's family, as a child would, and returns the job's slot. Returns null if the job is stale
// or has ended.
CHIKA_INLINE Slot* TryHoldOpen(JobThread& thread, JobHandle job) {
    Slot* slot = thread.Store().Slots().Find(job);
    return slot != nullptr && job.IsValid() && JoinFamily(thread, *slot, job.generation) ? slot : nullptr;
}

// Makes a slot that is about to be opened a child of `parent`, and returns the parent's slot. Returns null if the
// parent is stale or has ended.
CHIKA_INLINE const Slot* TryAdopt(JobThread& thread, Slot& slot, JobHandle parent, Label& label) {
    const Slot* parentSlot = TryHoldOpen(thread, parent);
    if (parentSlot == nullptr) [[unlikely]] {
        return nullptr;
    }
    label.traits = label.traits.AsChildOf(parentSlot->GetTraits());
    slot.SetParentIndex(parent.index);
    return parentSlot;
}

// Counts a job that has prerequisites, and makes it wait for that many.
CHIKA_INLINE void Hold(JobThread& thread, NewJob job, size_t prerequisites) {
    thread.Counts().Add(Count::Submitted);
    thread.Counts().Add(Count::Held);
    job.slot->Start().Publish(StartState::Created(job.handle.generation, static_cast<uint32_t>(prerequisites)));
}

// `seen` is the prerequisite's last known state. Returns false, with `seen` brought up to date, if it has ended.
CHIKA_INLINE bool AddEdge(EdgeArena::Item item, Slot& prerequisite, uint32_t generation, Entry dependent,
                          EndState& seen) {
    Edge& edge = *item.record;
    edge.Fill(dependent);
    if (prerequisite.End().Link(generation, item.id, [&](uint32_t next) { edge.SetNext(next); }, seen)) return true;
    edge.Vacate();
    return false;
}

// Links an ordinary held job to a prerequisite in the usual case, which needs no call. Returns false in any other case.
CHIKA_INLINE bool TryLinkQuickly(JobThread& thread, const SlotPool& slots, JobHandle job, JobHandle prerequisite) {
    if (!slots.Contains(prerequisite) || !thread.HasCachedEdge()) [[unlikely]] {
        return false;
    }
    Slot& slot = slots[prerequisite.index];
    EndState seen = slot.End().Load();
    return seen.IsUnfinished(prerequisite.generation) && slot.GetTraits().IsOrdinaryAndNotBehind() &&
           AddEdge(thread.TakeCachedEdge(), slot, prerequisite.generation, Pack(job), seen);
}

// What linking found. The caller must count off the prerequisites that had already ended.
struct Linking {
    const bool isRefused;  // a prerequisite was stale, or there was no memory for an edge
    const uint32_t ended;
    const WaitResult worst;  // of those that had ended
};
Linking Link(JobThread& thread, NewJob job, Prerequisites prerequisites);

// Claims a held job that was refused while it was being linked, and takes it out of the counts. Returns false if
// CancelPending claimed it first.
bool Withdraw(JobThread& thread, NewJob job);
// Frees a withdrawn job as if it had never been scheduled. Returns its parent, in whose family the caller now holds the
// child's reference, or null.
Slot* Discard(JobThread& thread, Slot& slot) noexcept;

// Recycles a slot that has just become free and may have a failure stored. If `reports`, a failure that no parent or
// dependent took goes to the user's handler.
void RecycleFailed(JobThread& thread, Slot& slot, bool reports) noexcept;

}  // namespace chika::jobs::detail
