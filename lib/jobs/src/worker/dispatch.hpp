// Ending jobs on a thread that can queue what becomes ready and wake who was waiting. job/finish.hpp has the rules.
#pragma once

#include "worker/runtime.hpp"

namespace chika::jobs::detail {

// The result of a wait for a job that ended this way.
inline JobResult<> ResultOf(WaitResult outcome, const Failure& failure) {
    if (outcome == WaitResult::Failed) return {outcome, failure};
    return outcome == WaitResult::Completed ? JobResult<>() : JobResult<>(outcome, Failure(Failure::kCancelled));
}

// In the next three, `fromLoop` says that the caller is the scheduling loop. That allows two shortcuts. The loop may be
// given a dependent, already claimed, to run next. And it may be left owing the job's parent a reference.

// Ends any job whose callable has returned.
Slot* FinishInFull(Context& context, Slot& slot, WaitResult outcome, bool fromLoop) noexcept;
// Tells others of a job that has been closed as Completed. `seen` is the state that closing replaced.
Slot* SpreadCompletion(Context& context, Slot& slot, EndState seen, Slot* parent, bool fromLoop) noexcept;

// The usual end, of a job with no children and nothing to destroy. For any other job it does nothing and returns false.
CHIKA_INLINE bool TryCompletePlainly(Context& context, Slot& slot, Traits traits, bool fromLoop, Slot*& next) {
    EndState seen = slot.End().Load();
    if (seen.HasChildren() || traits.HasDestructor()) return false;
    Slot* parent = traits.HasParent() ? &context.Store().Slots()[slot.ParentIndex()] : nullptr;
    context.Counts().Add(Count::Completed);
    while (!slot.End().TryClose(seen, WaitResult::Completed)) [[unlikely]] {
        if (!seen.HasChildren()) continue;
        context.Counts().RetractCompletion();
        return false;
    }
    if (seen.IsDetached()) context.Recycle(slot);
    if (!seen.HasWaitersOrEdges() && (parent == nullptr || (fromLoop && context.Owed().TryAdd(*parent)))) return true;
    next = SpreadCompletion(context, slot, seen, parent, fromLoop);
    return true;
}

// Ends a job that ran inside a wait. Returns true if it is known to have completed.
CHIKA_INLINE bool FinishInPlace(Context& context, Slot& slot, Traits traits, WaitResult outcome) {
    Slot* none = nullptr;
    if (outcome == WaitResult::Completed && TryCompletePlainly(context, slot, traits, false, none)) [[likely]] {
        return true;
    }
    FinishInFull(context, slot, outcome, false);
    return false;
}

// Tells a job that `count` of its prerequisites have ended, the worst of them with `outcome`.
void CountOffPrerequisites(Context& context, JobHandle job, uint32_t count, WaitResult outcome) noexcept;
// Gives back references in the job's family, and ends the job if they were the last.
void LeaveFamily(Context& context, Slot& slot, uint32_t references) noexcept;

// Gives back the references that this thread owes, if any.
inline void RepayParent(Context& context) {
    if (Slot* parent = context.Owed().Parent()) {
        if (const uint32_t references = context.Owed().TakeAll()) LeaveFamily(context, *parent, references);
    }
}

// The same, for a thread that owes a parent and has taken `entry` from a queue. Repaying may end the parent, whose
// destructor may wait for that very job. So the entry is put back before any such code runs, and then this returns
// false.
bool RepayParentHolding(Context& context, Entry entry) noexcept;

// Fails a job that is still waiting for its prerequisites. Returns false for any other job.
bool FailUnstarted(Context& context, JobHandle job, const Failure& failure) noexcept;

// Returns true if the job had not started. Otherwise, if `asksToStop`, the running job gets the request.
bool CancelJob(Context& context, JobHandle job, bool asksToStop) noexcept;

}  // namespace chika::jobs::detail
