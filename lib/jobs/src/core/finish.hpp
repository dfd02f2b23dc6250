// How jobs end, and how the news reaches dependents, parents and waiters. It travels in loops, never by recursion.
#pragma once

#include "core/push_entry.hpp"

namespace chika::jobs::detail {

// Marks a destructor or a handler that runs outside any job, so that Shutdown can refuse to be called from it.
class UserCallback {
public:
    explicit UserCallback(Context& context)
        : m_count(context.callbacksOnHome), m_step(context.stack == &context.home ? 1 : 0) {
        m_count += m_step;
    }
    UserCallback(const UserCallback&) = delete;
    UserCallback& operator=(const UserCallback&) = delete;
    ~UserCallback() { m_count -= m_step; }

private:
    uint32_t& m_count;
    uint32_t m_step;
};

// `seen` is the job's last known state. False, with `seen` saying why, if the job is no longer unfinished.
CHIKA_INLINE bool AddEdge(EdgeArena::Item item, Slot& slot, uint32_t generation, Edge::Use use, uint64_t dependent,
                          EndState& seen) {
    Edge& edge = *item.record;
    edge.dependent.store(dependent, kRelease);
    edge.use.store(use, kRelease);
    if (slot.end.Link(generation, item.id, [&](uint32_t next) { edge.next.store(next, kRelease); }, seen)) return true;
    edge.Vacate();
    return false;
}

// The scheduling loop has better things to do than go on with ordinary work.
CHIKA_INLINE bool HasUrgentWork(const Context& context) {
    return !context.woken.IsEmpty() || (context.runtime.lanes.NonEmpty() & context.highLanes) != 0;
}

// In each of these, `fromLoop` says that the caller is the scheduling loop. It may then be given a dependent, already
// claimed, to run next, and left owing the job's parent a share.
Slot* FinishInFull(Context& context, Slot& slot, Outcome outcome, bool fromLoop) noexcept;
Slot* SpreadCompletion(Context& context, uint32_t firstEdge, Slot* parent, bool fromLoop) noexcept;

CHIKA_INLINE bool TryOwe(Context& context, Slot& parent) {
    if (context.owedParent != &parent && context.owedParent != nullptr) return false;
    context.owedParent = &parent;
    ++context.owedShares;
    return true;
}

// The usual end: no children and nothing to destroy. False, with nothing done, for any other.
CHIKA_INLINE bool TryCompletePlainly(Context& context, Slot& slot, Traits traits, bool fromLoop, Slot*& next) {
    EndState seen = slot.end.Load();
    if (seen.HasChildren() || traits.HasDestructor()) return false;
    SlotPool& slots = context.runtime.slots;
    Slot* parent = traits.HasParent() ? &slots[slot.parent.load(kRelaxed)] : nullptr;
    context.counts.Add(Count::Completed);
    while (!slot.end.TryClose(seen, Outcome::Completed)) [[unlikely]] {
        if (!seen.HasChildren()) continue;
        context.counts.Add(Count::Retracted);
        return false;
    }
    if (seen.IsDetached()) slots.Recycle(context.freeSlots, slot);
    if (seen.FirstEdge() == 0 && (parent == nullptr || (fromLoop && TryOwe(context, *parent)))) return true;
    next = SpreadCompletion(context, seen.FirstEdge(), parent, fromLoop);
    return true;
}

void CountOffPrerequisites(Context& context, JobHandle job, uint32_t count, Outcome outcome) noexcept;
void LeaveFamily(Context& context, Slot& slot, uint32_t shares) noexcept;

inline void RepayParent(Context& context) {
    Slot* parent = std::exchange(context.owedParent, nullptr);
    if (parent != nullptr && context.owedShares != 0)
        LeaveFamily(context, *parent, std::exchange(context.owedShares, 0));
}

// True if the job had not started. Otherwise, if `askToStop`, a running job gets the request.
bool CancelJob(Context& context, JobHandle job, bool askToStop) noexcept;

// Frees a claimed job that was never counted, as if it had not been scheduled.
void Discard(Context& context, Slot& slot) noexcept;

// Recycles a slot that has just become free. If `report`, a failure that nobody took goes to the handler.
void RecycleFailed(Context& context, Slot& slot, bool report) noexcept;

}  // namespace chika::jobs::detail
