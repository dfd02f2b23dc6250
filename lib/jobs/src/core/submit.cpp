#include "core/submit.hpp"

#include "core/edges.hpp"
#include "core/finish.hpp"
#include "core/messages.hpp"

#include <algorithm>

namespace chika::jobs::detail {
namespace {

constexpr uint32_t kSpareShares = 63;

enum class LinkResult { Linked, Ended, Stale, NoMemory };

CHIKA_NOINLINE LinkResult TakeOverFailure(Runtime& runtime, NewJob job, Slot& failed, uint32_t generation) {
    const Failure failure = runtime.failures.Read(failed, generation, true);
    if (!failure) return LinkResult::Stale;
    if (job.GetTraits().Policy() == JobFailurePolicy::Propagate) {
        runtime.failures.OfferIfCreated(*job.slot, job.handle.generation, failure);
    }
    return LinkResult::Ended;
}

// `worst` takes in the outcome of a prerequisite that has ended.
CHIKA_INLINE LinkResult LinkTo(Context& context, NewJob job, JobHandle prerequisite, Outcome& worst) {
    if (prerequisite == JobHandle{}) return LinkResult::Ended;
    Slot* slot = context.runtime.slots.Find(prerequisite);
    if (slot == nullptr) return LinkResult::Stale;
    EndState seen = slot->end.Load();
    if (seen.IsUnfinished(prerequisite.generation)) {
        const EdgeArena::Item edge = context.edges.Take(context.runtime.edges);
        if (edge.record == nullptr) return LinkResult::NoMemory;
        if (AddEdge(edge, *slot, prerequisite.generation, Pack(job.handle), seen)) return LinkResult::Linked;
    }
    if (!seen.HasEnded(prerequisite.generation)) return LinkResult::Stale;
    worst = std::max(worst, seen.Result());
    if (seen.Result() != Outcome::Failed) return LinkResult::Ended;
    return TakeOverFailure(context.runtime, job, *slot, prerequisite.generation);
}

void NoteHeld(Context& context, NewJob job, Prerequisites prerequisites) {
    NoteSubmit(context, *job.slot, job.handle, job.GetTraits(), false);
    for (const JobHandle prerequisite : prerequisites) {
        if (prerequisite.IsValid()) Record(EventKind::Dependency, Pack(job.handle), 0, Pack(prerequisite));
    }
}

// Takes back a job whose count of prerequisites cannot reach zero. The edges that it has left are now stale.
CHIKA_NOINLINE JobHandle Withdraw(Context& context, NewJob job) {
    Slot& slot = *job.slot;
    const uint32_t generation = job.handle.generation;
    for (StartState seen = slot.start.Load(); seen.Is(generation, StartState::kCreated);) {
        if (!slot.start.Replace(seen, StartState::Skipped(generation, Outcome::Cancelled))) continue;
        context.counts.Subtract(Count::Held);
        context.counts.Subtract(Count::Submitted);
        if (context.IsCapturing()) NoteUnusualEnd(slot, job.handle, Outcome::Cancelled, {});
        NoteDeadEdges(context.runtime, seen.Number());
        Discard(context, slot);
        return Refuse(context);
    }
    return job.handle;  // CancelPending got there first, so it counts as accepted
}

CHIKA_NOINLINE JobHandle LinkRest(Context& context, NewJob job, Prerequisites rest) {
    uint32_t met = 0;
    Outcome worst = Outcome::Completed;
    for (const JobHandle prerequisite : rest) {
        const LinkResult result = LinkTo(context, job, prerequisite, worst);
        // A task that awaits a stale handle learns of it once the others have ended.
        const bool isRefused = result == LinkResult::Stale && !job.GetTraits().IsResumption();
        if (isRefused || result == LinkResult::NoMemory) return Withdraw(context, job);
        met += result != LinkResult::Linked ? 1 : 0;
    }
    if (met != 0) CountOffPrerequisites(context, job.handle, met, worst);
    return job.handle;
}

CHIKA_INLINE JobHandle Hold(Context& context, NewJob job, Prerequisites prerequisites) {
    context.counts.Add(Count::Submitted);
    context.counts.Add(Count::Held);
    job.slot->start.Publish(StartState::Created(job.handle.generation, static_cast<uint32_t>(prerequisites.size())));

    // Unfinished prerequisites are linked here, with no call to make the compiler save registers.
    const SlotPool& slots = context.runtime.slots;
    for (const JobHandle *next = prerequisites.data(), *end = next + prerequisites.size(); next != end; ++next) {
        if (slots.Contains(*next) && context.edges.HasVacantNext()) [[likely]] {
            Slot& slot = slots[next->index];
            EndState seen = slot.end.Load();
            if (seen.IsUnfinished(next->generation) &&
                AddEdge(context.edges.TakeNext(), slot, next->generation, Pack(job.handle), seen)) {
                continue;
            }
        }
        return LinkRest(context, job, {next, static_cast<size_t>(end - next)});
    }
    return job.handle;
}

CHIKA_INLINE bool JoinFamily(Context& context, Slot& parent, uint32_t generation) {
    if (context.owed.TrySpend(parent, generation)) return true;
    // A job that makes its own children takes shares for the next few too, and owes them meanwhile.
    const bool takesSpares =
        context.frame->slot == &parent && context.frame->traits.Kind() == JobKind::Plain && context.owed.MayOwe(parent);
    // If the second step fails, the parent is ending without looking at its family.
    if (!parent.family.TryJoin(generation, takesSpares ? 1 + kSpareShares : 1) ||
        !parent.end.AdmitChildren(generation)) {
        return false;
    }
    [[maybe_unused]] const bool isOwed = !takesSpares || context.owed.TryAdd(parent, kSpareShares);
    CHIKA_ASSERT(isOwed);
    return true;
}

CHIKA_INLINE const Slot* Adopt(Context& context, Slot& slot, JobHandle parent, Label& label) {
    Slot* parentSlot = context.runtime.slots.Find(parent);
    if (parentSlot == nullptr || !parent.IsValid() || !JoinFamily(context, *parentSlot, parent.generation))
        [[unlikely]] {
        Recycle(context, slot, label.traits);
        Refuse(context);
        return nullptr;
    }
    label.traits = label.traits.InheritingFrom(parentSlot->GetTraits()).WithParent();
    slot.parent.store(parent.index, kRelease);  // pairs with ForEachFollower
    return parentSlot;
}

// With no workers, the pump that runs a job also runs the children that it makes for itself.
void SharePump(const Context& context, const NewJob& child, const Slot& parent) {
    if (context.pump != nullptr && context.frame->slot == &parent &&
        child.GetTraits().Target() != JobTarget::MainThread) {
        child.slot->pumpEpoch.store(parent.pumpEpoch.load(kRelaxed), kRelaxed);
    }
}

CHIKA_NOINLINE JobHandle CommitInFull(Reservation place, const CallableOps& ops, Label label,
                                      Prerequisites prerequisites) {
    Context& context = *place.context;
    const NewJob job = Open(context, Slot::Around(place.callable), ops, Complete(context, label));
    if (prerequisites.empty()) return Launch(context, job, Pack(job.handle));
    return LaunchAfter(context, job, Pack(job.handle), prerequisites);
}

CHIKA_NOINLINE JobHandle NotifyAndReturn(Context& context, JobHandle job) {
    WakeForNewWork(context);
    return job;
}

}  // namespace

JobHandle Refuse(Context& context) {
    context.counts.Add(Count::Rejected);
    return kRefused;
}

void RefuseForFullPool(Context& context) {
    Refuse(context);
    Runtime& runtime = context.runtime;
    if (runtime.reportedFullPool.load(kRelaxed) || runtime.reportedFullPool.exchange(true, kRelaxed)) return;
    Buffer<uint32_t> names(runtime.settings.allocator);
    for (const Slot& slot : runtime.slots.forJobs.Used()) {
        if (!slot.end.Load().IsFree() && !names.Add(slot.Name())) break;
    }
    std::sort(names.begin(), names.end());
    std::span<const uint32_t> commonest;
    for (uint32_t *first = names.begin(), *last = first; first != names.end(); first = last) {
        last = std::upper_bound(first, names.end(), *first);
        if (last - first > std::ssize(commonest)) commonest = {first, last};
    }
    const UserCallback callback(context);
    ReportPoolFull(runtime.settings, commonest.empty() ? 0 : commonest[0], static_cast<uint32_t>(commonest.size()));
}

CHIKA_NOINLINE Reservation RefillAndReserve(Context& context) {
    Slot* slot = context.runtime.slots.forJobs.Take(context.freeSlots);
    return {&context, slot != nullptr ? slot->callable : nullptr};
}

// While the main thread is in Shutdown, anything that it schedules comes from a job.
bool AcceptsDuringShutdown(const Context& context) {
    return context.role != Role::Outside && context.runtime.phase.load(kRelaxed) == Phase::Draining;
}

uint32_t NextWeight(Context& context) {
    if (!context.IsCapturing() && !context.runtime.timesEveryJob) return context.sampler.NextGap();
    context.sampler.Restart();
    return 1;
}

JobHandle LaunchAfter(Context& context, NewJob job, Entry entry, Prerequisites prerequisites) {
    if (prerequisites.empty()) return Launch(context, job, entry);
    if (context.IsCapturing()) NoteHeld(context, job, prerequisites);
    // Too many to count are refused as a stale one is.
    if (prerequisites.size() > StartState::kMaximumNumber) return Hold(context, job, {kRefused});
    return Hold(context, job, prerequisites);
}

const Slot* MakeChild(Context& context, Slot& slot, JobHandle parent, Label& label) {
    return Adopt(context, slot, parent, label);
}

NewJob FillChild(Context& context, JobHandle parent, SmallJobFunction& function, Label label) {
    Slot* slot = Reserve(context, label.traits);
    const Slot* parentSlot = slot != nullptr ? Adopt(context, *slot, parent, label) : nullptr;
    if (parentSlot == nullptr) return {};
    const NewJob job = Fill(context, *slot, function, label);
    SharePump(context, job, *parentSlot);
    return job;
}

JobHandle SubmitChild(Context& context, JobHandle parent, Prerequisites prerequisites, SmallJobFunction& function,
                      Label label) {
    const NewJob job = FillChild(context, parent, function, label);
    return job.slot != nullptr ? LaunchAfter(context, job, Pack(job.handle), prerequisites) : kRefused;
}

JobHandle Commit(Reservation place, const CallableOps& ops, Label label) {
    Context& context = *place.context;
    label.traits = label.traits.InheritingFrom(context.frame->traits);
    // With every call a tail call, the usual job saves no register.
    if (!label.traits.IsOrdinary() || !context.deque.HasRoom() || context.IsCapturing() || !context.sampler.TrySkip())
        [[unlikely]] {
        return CommitInFull(place, ops, label, {});
    }
    const JobHandle job = Open(context, Slot::Around(place.callable), ops, label).handle;
    context.counts.Add(Count::Submitted);
    Slot::Around(place.callable).start.Publish(StartState::Queued(job.generation, context.index));
    context.deque.PushIntoRoom(Pack(job));
    return context.runtime.sleepers.AnyAsleep() ? NotifyAndReturn(context, job) : job;
}

JobHandle CommitAfter(Reservation place, const CallableOps& ops, Label label, Prerequisites prerequisites) {
    Context& context = *place.context;
    if (prerequisites.empty() || prerequisites.size() > StartState::kMaximumNumber || context.IsCapturing() ||
        !context.sampler.TrySkip()) [[unlikely]] {
        return CommitInFull(place, ops, label, prerequisites);
    }
    label.traits = label.traits.InheritingFrom(context.frame->traits);
    return Hold(context, Open(context, Slot::Around(place.callable), ops, label), prerequisites);
}

JobHandle CommitChild(Reservation place, const CallableOps& ops, Label label, JobHandle parent) {
    Context& context = *place.context;
    Slot& slot = Slot::Around(place.callable);
    const Slot* parentSlot = Adopt(context, slot, parent, label);
    if (parentSlot == nullptr) return kRefused;
    platform::PrefetchForWrite(context.deque.CellAhead());  // children come in runs, and a thief has read that line
    if (context.pump == nullptr) return Commit(place, ops, label);
    const NewJob job = Open(context, slot, ops, Complete(context, label));
    SharePump(context, job, *parentSlot);
    return Launch(context, job, Pack(job.handle));
}

}  // namespace chika::jobs::detail
