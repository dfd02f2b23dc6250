#pragma once

#include "storage/free_slots.hpp"

#include <algorithm>
#include <cstdint>

namespace chika::jobs::detail {

// All of a system's slots: one array, which grows at its end and never moves. `jobCapacity` is there to catch handles
// that are never released. So the pool grows for any job that frees its own slot, and for other jobs only as long as
// the unreleased handles are fewer than the capacity.
//
// A capacity below kExactBelow is an exact limit on the user's jobs. The array then starts with a region of just that
// many slots, and the rest is for the jobs that the library makes for itself.
class SlotPool {
public:
    static constexpr uint32_t kExactBelow = 1024;
    // How far the pool can grow beyond the capacity. These slots would take 2 GiB.
    static constexpr uint32_t kMostExtraSlots = 1U << 24;

    // An array with an element for each slot, which grows with the pool.
    template <class T>
    class Column : public platform::GrowingArray<T> {
    public:
        explicit Column(SlotPool& pool) : platform::GrowingArray<T>(pool.m_limit) {
            pool.m_columns.at(pool.m_columnCount++) = this;
        }
    };

    SlotPool(uint32_t capacity, uint32_t cacheCount, uint32_t firstGeneration, uint32_t mostExtraSlots);
    // The rest of construction, once all columns exist. Returns false if memory was refused.
    [[nodiscard]] bool Allocate();

    // The region for the user's jobs, and the one for the library's. Unless the capacity is exact they are the same.
    [[nodiscard]] FreeSlots& ForUser() const { return *m_forUser; }
    [[nodiscard]] FreeSlots& Growing() { return m_growing; }
    [[nodiscard]] bool IsForUser(const Slot& slot) const { return &slot < m_endForUser; }
    [[nodiscard]] bool IsExact() const { return m_forUser == &m_exact; }

    // For a job with these traits that found no free slot. Returns true if it is worth trying again.
    bool TryGrow(Traits traits);
    // A handle has been released or detached, so there may be room for another.
    CHIKA_INLINE void NoteHandleGone() {
        if (m_handlesTooMany.load(kRelaxed) > 0) [[unlikely]] {
            m_handlesTooMany.fetch_sub(1, kRelaxed);
        }
    }
    // Whether the slot's job counts against the capacity.
    [[nodiscard]] bool CountsAgainstCapacity(const Slot& slot) const;

    [[nodiscard]] uint32_t Size() const { return m_size.load(kRelaxed); }
    Slot& operator[](uint32_t index) const { return m_slots[index]; }
    // Whether a job of this pool could have that index.
    [[nodiscard]] bool Contains(JobHandle handle) const { return handle.index < Size(); }
    [[nodiscard]] Slot* Find(JobHandle handle) const { return Contains(handle) ? &m_slots[handle.index] : nullptr; }
    [[nodiscard]] uint32_t IndexOf(const Slot& slot) const { return static_cast<uint32_t>(&slot - &m_slots[0]); }
    // These two are for a slot that the caller keeps from being freed.
    [[nodiscard]] JobHandle HandleOf(const Slot& slot) const { return {IndexOf(slot), slot.Generation()}; }
    [[nodiscard]] Slot* ParentOf(const Slot& slot) const {
        return slot.GetTraits().HasParent() ? &m_slots[slot.ParentIndex()] : nullptr;
    }

    [[nodiscard]] size_t UsedCount() const { return m_exact.Used().size() + m_growing.Used().size(); }
    template <class Visit>
    void ForEachUsed(Visit visit) const {
        for (Slot& slot : m_exact.Used()) visit(slot);
        for (Slot& slot : m_growing.Used()) visit(slot);
    }

    // A first generation for the next pool that leaves all of this one's handles stale.
    [[nodiscard]] uint32_t NextFirstGeneration() const {
        uint32_t mostUses = 0;
        ForEachUsed([&](Slot& slot) { mostUses = std::max(mostUses, slot.Generation() - (m_firstGeneration - 1)); });
        return m_firstGeneration + mostUses;
    }

private:
    friend struct DebuggerLayout;

    bool GrowBy(uint32_t count);

    const uint32_t m_capacity;
    const uint32_t m_exactSize;
    const uint32_t m_firstGrowingSize;
    const uint32_t m_limit;
    const uint32_t m_firstGeneration;
    Atomic<uint32_t> m_size{0};
    Atomic<int32_t> m_handlesTooMany{0};  // how many must go before it is worth counting them again
    platform::GrowingArray<Slot> m_slots;
    FreeSlots* const m_forUser;
    Slot* const m_endForUser;
    FreeSlots m_exact;
    FreeSlots m_growing;

    Mutex m_growthMutex;
    std::array<platform::GrowingPages*, 4> m_columns{};
    size_t m_columnCount = 0;
};

}  // namespace chika::jobs::detail
