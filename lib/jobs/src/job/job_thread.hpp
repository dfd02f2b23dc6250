#pragma once

#include "diagnostics/hooks.hpp"
#include "job/call_stack.hpp"
#include "job/job_store.hpp"
#include "job/owed_references.hpp"
#include "job/wait_rounds.hpp"

namespace chika::jobs::detail {

// What one thread needs in order to create, call and finish the jobs of one store. Only that thread uses it. It keeps
// memory for new jobs at hand, so that creating one usually touches nothing that other threads write.
class JobThread {
public:
    JobThread(JobStore& store, const Hooks::Setup& hooks)
        : m_store(store), m_hooks(hooks), m_edges(store.Settings().allocator), m_ranges(store.Settings().allocator) {}

    [[nodiscard]] JobStore& Store() const { return m_store; }
    [[nodiscard]] CallStack& Calls() { return m_calls; }
    [[nodiscard]] const CallStack& Calls() const { return m_calls; }
    [[nodiscard]] OwedReferences& Owed() { return m_owed; }
    [[nodiscard]] WaitRounds& Rounds() { return m_rounds; }
    [[nodiscard]] Hooks& GetHooks() { return m_hooks; }
    [[nodiscard]] const Hooks& GetHooks() const { return m_hooks; }
    [[nodiscard]] ThreadCounts& Counts() { return m_hooks.Counts(); }

    // Returns null if the pool is full.
    CHIKA_INLINE Slot* TakeSlot(Traits traits = {}) {
        SlotPool& slots = m_store.Slots();
        const bool isApart = traits.IsInternal() && slots.IsExact();
        Slot* slot = nullptr;
        do {
            slot = isApart ? slots.Growing().Take(m_freeInternalSlots) : slots.ForUser().Take(m_freeSlots);
        } while (slot == nullptr && slots.TryGrow(traits));
        return slot;
    }
    // For one of the user's jobs, whose traits are not known yet.
    Slot* TakeSlotWithoutGrowing() { return m_store.Slots().ForUser().Take(m_freeSlots); }
    // The two halves of the usual TakeSlot, which makes no call.
    [[nodiscard]] bool HasCachedSlot() const { return !m_freeSlots.IsEmpty(); }
    CHIKA_INLINE Slot& TakeCachedSlot() { return FreeSlots::TakeCached(m_freeSlots); }

    // For a slot that has just become free, and has no failure stored.
    CHIKA_INLINE void Recycle(Slot& slot) {
        SlotPool& slots = m_store.Slots();
        if (slots.IsForUser(slot)) [[likely]] {
            slots.ForUser().Recycle(m_freeSlots, slot);
        } else {
            slots.Growing().Recycle(m_freeInternalSlots, slot);
        }
    }

    // In each of these the record is null if memory was refused. It stays vacant until the caller fills it.
    EdgeArena::Item TakeEdge() { return m_edges.Take(m_store.m_edges); }
    RangeArena::Item TakeRange() { return m_ranges.Take(m_store.m_ranges); }
    // The two halves of the usual TakeEdge.
    [[nodiscard]] bool HasCachedEdge() const { return m_edges.HasVacantNext(); }
    EdgeArena::Item TakeCachedEdge() { return m_edges.TakeNext(); }

private:
    friend struct DebuggerLayout;

    JobStore& m_store;
    CallStack m_calls;
    OwedReferences m_owed;
    Hooks m_hooks;
    WaitRounds m_rounds;
    EdgeArena::Ring m_edges;
    RangeArena::Ring m_ranges;
    FreeSlots::Cache m_freeSlots;
    FreeSlots::Cache m_freeInternalSlots;  // used only if the capacity is exact
};

}  // namespace chika::jobs::detail
