// How jobs end, and how the news reaches dependents, parents and waiters. It travels in loops, never by recursion.
#pragma once

#include "core/push_entry.hpp"
#include "core/shutdown.hpp"

namespace chika::jobs::detail {

// Marks a destructor or a handler that runs outside any job, so that Shutdown can refuse to be called from it.
class UserCallback {
public:
    explicit UserCallback(Context& context)
        : m_count(context.callbacksOutsideLoop), m_step(IsOnLoopStack(context) ? 0 : 1) {
        m_count += m_step;
    }
    UserCallback(const UserCallback&) = delete;
    UserCallback& operator=(const UserCallback&) = delete;
    ~UserCallback() { m_count -= m_step; }

private:
    uint32_t& m_count;
    uint32_t m_step;
};

// For a slot that has just become free, and has no failure.
CHIKA_INLINE void Recycle(Context& context, Slot& slot, Traits traits) {
    if (traits.IsResumption()) [[unlikely]] {
        context.runtime.slots.forResumptions.Recycle(context.freeResumptions, slot);
    } else {
        context.runtime.slots.forJobs.Recycle(context.freeSlots, slot);
    }
}

inline Ending EndingOf(Outcome outcome, const Failure& failure) {
    if (outcome == Outcome::Failed) return {WaitResult::Failed, failure};
    return outcome == Outcome::Completed ? Ending() : Ending{WaitResult::Cancelled, Failure(Failure::kCancelled)};
}

// The scheduling loop has better things to do than go on with ordinary work.
CHIKA_INLINE bool HasUrgentWork(const Context& context) {
    return !context.thread->woken.IsEmpty() || (context.runtime.lanes.NonEmpty() & context.highLanes) != 0;
}

// In each of these, `fromLoop` says that the caller is the scheduling loop. It may then be given a dependent, already
// claimed, to run next, and left owing the job's parent a share.
Slot* FinishInFull(Context& context, Slot& slot, Outcome outcome, bool fromLoop) noexcept;
// `seen` is the state that the closing swap replaced.
Slot* SpreadCompletion(Context& context, Slot& slot, EndState seen, Slot* parent, bool fromLoop) noexcept;

// The usual end: no children and nothing to destroy. False, with nothing done, for any other.
CHIKA_INLINE bool TryCompletePlainly(Context& context, Slot& slot, Traits traits, bool fromLoop, Slot*& next) {
    EndState seen = slot.end.Load();
    if (seen.HasChildren() || traits.HasDestructor()) return false;
    SlotPool& slots = context.runtime.slots;
    Slot* parent = traits.HasParent() ? &slots[slot.parent.load(kRelaxed)] : nullptr;
    context.counts.Add(Count::Completed);
    while (!slot.end.TryClose(seen, Outcome::Completed)) [[unlikely]] {
        if (!seen.HasChildren()) continue;
        context.counts.RetractCompletion();
        return false;
    }
    if (seen.IsDetached()) Recycle(context, slot, traits);
    if (!seen.HasWaitersOrEdges() && (parent == nullptr || (fromLoop && context.owed.TryAdd(*parent)))) return true;
    next = SpreadCompletion(context, slot, seen, parent, fromLoop);
    return true;
}

void CountOffPrerequisites(Context& context, JobHandle job, uint32_t count, Outcome outcome) noexcept;
void LeaveFamily(Context& context, Slot& slot, uint32_t shares) noexcept;

inline void RepayParent(Context& context) {
    if (Slot* parent = context.owed.Parent()) {
        if (const uint32_t shares = context.owed.TakeAll()) LeaveFamily(context, *parent, shares);
    }
}

// True if the job had not started. Otherwise, if `askToStop`, a running job gets the request.
bool CancelJob(Context& context, JobHandle job, bool askToStop) noexcept;

// Frees a claimed job that was never counted, as if it had not been scheduled.
void Discard(Context& context, Slot& slot) noexcept;

// Recycles a slot that has just become free. If `report`, a failure that nobody took goes to the handler.
void RecycleFailed(Context& context, Slot& slot, bool report) noexcept;

}  // namespace chika::jobs::detail
