#pragma once

#include "storage/slot.hpp"

#include <cstdint>
#include <utility>

namespace chika::jobs::detail {

// Shares of one parent that this thread holds on behalf of no child: see "Children" in PROTOCOL.md. They must be
// repaid before it runs anything but that parent or its children.
class OwedShares {
public:
    [[nodiscard]] Slot* Parent() const { return m_parent; }
    [[nodiscard]] bool MayOwe(const Slot& parent) const { return m_parent == &parent || m_parent == nullptr; }

    // False if it owes another parent.
    bool TryAdd(Slot& parent, uint32_t shares = 1) {
        if (!MayOwe(parent) || m_shares >= kMost) return false;
        m_parent = &parent;
        m_shares += shares;
        return true;
    }

    // Passes one to a new child.
    bool TrySpend(const Slot& parent, uint32_t generation) {
        if (m_parent != &parent || m_shares == 0 || parent.Generation() != generation) return false;
        --m_shares;
        return true;
    }

    // The caller repays them.
    uint32_t TakeAll() {
        CHIKA_ASSERT(m_shares == 0 || !m_parent->family.IsVacant());
        m_parent = nullptr;
        return std::exchange(m_shares, 0);
    }

private:
    // Or a parent whose children keep coming from another thread would run out of bits to count them.
    static constexpr uint32_t kMost = 1U << 12;

    Slot* m_parent = nullptr;
    uint32_t m_shares = 0;
};

}  // namespace chika::jobs::detail
