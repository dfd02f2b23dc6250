#pragma once

#include "storage/slot.hpp"

#include <cstdint>
#include <utility>

namespace chika::jobs::detail {

// References in one parent's family that this thread holds, although no child of that parent needs them. Keeping them
// saves an atomic operation for each child: see "Children" in PROTOCOL.md. The thread must give them back before it
// runs anything but that parent or its children.
class OwedReferences {
public:
    // Null if nothing is owed.
    [[nodiscard]] Slot* Parent() const { return m_parent; }
    [[nodiscard]] bool MayOwe(const Slot& parent) const { return m_parent == &parent || m_parent == nullptr; }

    // Keeps references for later. Returns false if the thread owes another parent, or owes too many already.
    bool TryAdd(Slot& parent, uint32_t references = 1) {
        if (!MayOwe(parent) || m_count >= kMost) return false;
        m_parent = &parent;
        m_count += references;
        return true;
    }

    // Passes one reference on to a new child.
    bool TrySpend(const Slot& parent, uint32_t generation) {
        if (m_parent != &parent || m_count == 0 || parent.Generation() != generation) return false;
        --m_count;
        return true;
    }

    // Returns how many references the caller must now give back.
    uint32_t TakeAll() {
        CHIKA_ASSERT(m_count == 0 || !m_parent->Family().IsVacant());
        m_parent = nullptr;
        return std::exchange(m_count, 0);
    }

private:
    // Without a limit, a parent whose children keep coming from another thread would overflow its count.
    static constexpr uint32_t kMost = 1U << 12;

    Slot* m_parent = nullptr;
    uint32_t m_count = 0;
};

}  // namespace chika::jobs::detail
