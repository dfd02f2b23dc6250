#pragma once

#include "storage/free_slots.hpp"

#include <algorithm>
#include <cstdint>

namespace chika::jobs::detail {

// The bounded store of jobs. Tasks' resumptions have slots of their own, so that a task that was accepted can always
// suspend: each task has at most one, and each thread may be ending another.
class SlotPool {
public:
    SlotPool(uint32_t capacity, uint32_t cacheCount, uint32_t firstGeneration)
        : m_firstGeneration(firstGeneration),
          m_jobSlots(FreeSlots::SlotsFor(capacity, cacheCount)),
          m_size(m_jobSlots + FreeSlots::SlotsFor(m_jobSlots + cacheCount, cacheCount)),
          m_slots(m_size),
          m_forJobs(SlotAt(0), capacity, cacheCount, firstGeneration),
          m_forResumptions(SlotAt(m_jobSlots), m_jobSlots + cacheCount, cacheCount, firstGeneration) {}

    [[nodiscard]] bool IsMapped() const {
        return m_slots.IsMapped() && m_forJobs.IsMapped() && m_forResumptions.IsMapped();
    }
    FreeSlots& ForJobs() { return m_forJobs; }
    FreeSlots& ForResumptions() { return m_forResumptions; }
    [[nodiscard]] uint32_t Size() const { return m_size; }

    Slot& operator[](uint32_t index) const { return m_slots[index]; }
    // Whether a job of this pool could have that index.
    [[nodiscard]] bool Contains(JobHandle handle) const { return handle.index < m_size; }
    [[nodiscard]] Slot* Find(JobHandle handle) const { return Contains(handle) ? &m_slots[handle.index] : nullptr; }
    [[nodiscard]] uint32_t IndexOf(const Slot& slot) const { return static_cast<uint32_t>(&slot - &m_slots[0]); }
    // These two are for a slot that the caller keeps from being freed.
    [[nodiscard]] JobHandle HandleOf(const Slot& slot) const { return {IndexOf(slot), slot.Generation()}; }
    [[nodiscard]] Slot* ParentOf(const Slot& slot) const {
        return slot.GetTraits().HasParent() ? &m_slots[slot.ParentIndex()] : nullptr;
    }

    [[nodiscard]] size_t UsedCount() const { return m_forJobs.Used().size() + m_forResumptions.Used().size(); }
    template <class Visit>
    void ForEachUsed(Visit visit) const {
        for (Slot& slot : m_forJobs.Used()) visit(slot);
        for (Slot& slot : m_forResumptions.Used()) visit(slot);
    }

    // A first generation for the next pool that leaves all of this one's handles stale.
    [[nodiscard]] uint32_t NextFirstGeneration() const {
        uint32_t mostUses = 0;
        ForEachUsed([&](Slot& slot) { mostUses = std::max(mostUses, slot.Generation() - (m_firstGeneration - 1)); });
        return m_firstGeneration + mostUses;
    }

private:
    friend struct DebuggerLayout;

    [[nodiscard]] Slot* SlotAt(uint32_t index) const { return m_slots.IsMapped() ? &m_slots[index] : nullptr; }

    uint32_t m_firstGeneration;
    uint32_t m_jobSlots;
    uint32_t m_size;
    platform::ZeroedArray<Slot> m_slots;
    FreeSlots m_forJobs;
    FreeSlots m_forResumptions;
};

}  // namespace chika::jobs::detail
