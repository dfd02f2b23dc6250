#include "job/create.hpp"

#include "diagnostics/messages.hpp"

#include <algorithm>

namespace chika::jobs::detail {
namespace {

enum class LinkResult { Linked, Ended, Stale, NoMemory };

CHIKA_NOINLINE LinkResult TakeOverFailure(JobStore& store, NewJob job, Slot& failed, uint32_t generation) {
    const Failure failure = store.GetFailures().Read(failed, generation, true);
    if (!failure) return LinkResult::Stale;
    if (job.GetTraits().Policy() == JobFailurePolicy::Propagate) {
        store.GetFailures().OfferIfCreated(*job.slot, job.handle.generation, failure);
    }
    return LinkResult::Ended;
}

// If the prerequisite has ended, its outcome is merged into `worst`.
CHIKA_INLINE LinkResult LinkTo(JobThread& thread, NewJob job, JobHandle prerequisite, WaitResult& worst) {
    if (prerequisite == JobHandle{}) return LinkResult::Ended;
    Slot* slot = thread.Store().Slots().Find(prerequisite);
    if (slot == nullptr) return LinkResult::Stale;
    EndState seen = slot->End().Load();
    if (seen.IsUnfinished(prerequisite.generation)) {
        const Traits before = slot->GetTraits();
        if (before.IsBehindLessUrgent() || before.Urgency() > job.GetTraits().Urgency())
            job.slot->AddNote(Traits::kBehind);
        const EdgeArena::Item edge = thread.TakeEdge();
        if (edge.record == nullptr) return LinkResult::NoMemory;
        if (AddEdge(edge, *slot, prerequisite.generation, Pack(job.handle), seen)) return LinkResult::Linked;
    }
    if (!seen.HasEnded(prerequisite.generation)) return LinkResult::Stale;
    worst = Worse(worst, seen.Result());
    if (seen.Result() != WaitResult::Failed) return LinkResult::Ended;
    return TakeOverFailure(thread.Store(), job, *slot, prerequisite.generation);
}

}  // namespace

JobHandle Refuse(JobThread& thread) {
    thread.Counts().Add(Count::Rejected);
    return kRefused;
}

void RefuseForFullPool(JobThread& thread) {
    Refuse(thread);
    JobStore& store = thread.Store();
    if (!store.NoteFullPool()) return;
    Buffer<uint32_t> names(store.Settings().allocator);
    for (const Slot& slot : store.Slots().ForUser().Used()) {
        if (store.Slots().CountsAgainstCapacity(slot) && !names.Add(slot.Name())) break;
    }
    std::sort(names.begin(), names.end());
    std::span<const uint32_t> commonest;
    for (uint32_t *first = names.begin(), *last = first; first != names.end(); first = last) {
        last = std::upper_bound(first, names.end(), *first);
        if (last - first > std::ssize(commonest)) commonest = {first, last};
    }
    const CallStack::Callback callback(thread.Calls());
    ReportPoolFull(store.Settings(), commonest.empty() ? 0 : commonest[0], static_cast<uint32_t>(commonest.size()));
}

Linking Link(JobThread& thread, NewJob job, Prerequisites prerequisites) {
    uint32_t ended = 0;
    WaitResult worst = WaitResult::Completed;
    for (const JobHandle prerequisite : prerequisites) {
        const LinkResult result = LinkTo(thread, job, prerequisite, worst);
        // A task that awaits a stale handle learns of that once the other jobs that it awaits have ended.
        const bool isStale = result == LinkResult::Stale && !job.GetTraits().IsContinuation();
        if (isStale || result == LinkResult::NoMemory) return {true, ended, worst};
        ended += result != LinkResult::Linked ? 1 : 0;
    }
    return {false, ended, worst};
}

bool Withdraw(JobThread& thread, NewJob job) {
    Slot& slot = *job.slot;
    const uint32_t generation = job.handle.generation;
    for (StartState seen = slot.Start().Load(); seen.Is(generation, StartState::kCreated);) {
        if (!slot.Start().Replace(seen, StartState::Skipped(generation, WaitResult::Cancelled))) continue;
        thread.Counts().Subtract(Count::Held);
        thread.Counts().Subtract(Count::Submitted);
        thread.GetHooks().OnEnd(slot, WaitResult::Cancelled, {});
        thread.Store().NoteDeadEdges(seen.Number());
        return true;
    }
    return false;
}

Slot* Discard(JobThread& thread, Slot& slot) noexcept {
    JobStore& store = thread.Store();
    Slot* parent = store.Slots().ParentOf(slot);
    // Nobody else has the handle, so nobody else holds a reference to the job or to its range.
    if (slot.GetTraits().Kind() == JobKind::Loop) store.RangeOf(slot.NewestRange()).Users().Leave();
    if (slot.Ops().destroy != nullptr) {
        const CallStack::Callback callback(thread.Calls());
        slot.Ops().destroy(slot.Callable());
    }
    slot.End().Reset(EndState::Free(slot.Generation()));
    RecycleFailed(thread, slot, false);
    return parent;
}

void RecycleFailed(JobThread& thread, Slot& slot, bool reports) noexcept {
    const uint32_t name = slot.Name();
    const CallStack::Callback callback(thread.Calls());
    const KeptFailure kept = thread.Store().GetFailures().Remove(slot);
    thread.Recycle(slot);
    if (reports && !kept.taken) ReportUnhandledFailure(thread.Store().Settings(), name, kept.failure);
}

}  // namespace chika::jobs::detail
