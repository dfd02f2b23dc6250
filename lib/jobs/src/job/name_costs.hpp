#pragma once

#include "platform/pages.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace chika::jobs::detail {

// What the scheduler has learnt about the work of one name. It only guides choices, so threads update it without any
// ordering, and a lost update does no harm.
class NameCost {
public:
    // The ticks that one item of a loop takes, or 0 if no such loop has run.
    [[nodiscard]] float ItemTicks() const { return m_itemTicks.load(std::memory_order_relaxed); }
    void NoteItemTicks(float ticks) {
        // Many threads may run loops of one name, so a small change is not worth writing. One thread's items may have
        // been the cheap ones, so the cost falls only in steps.
        const float before = ItemTicks();
        if (ticks > 1.25F * before || ticks < 0.8F * before)
            m_itemTicks.store(std::max({ticks, before / 8, 1e-6F}), std::memory_order_relaxed);
    }

private:
    std::atomic<float> m_itemTicks;
};

// A NameCost for each name. Names are numbered as they are first seen, and those beyond the table's size share entries.
class NameCosts {
public:
    [[nodiscard]] bool IsMapped() const { return m_costs.IsMapped(); }
    NameCost& operator[](uint32_t name) const { return m_costs[name % kSize]; }

private:
    static constexpr uint32_t kSize = 1U << 16;

    platform::ZeroedArray<NameCost> m_costs{kSize};
};

}  // namespace chika::jobs::detail
