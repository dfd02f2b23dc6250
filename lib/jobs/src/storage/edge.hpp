#pragma once

#include "platform/assert.hpp"
#include "platform/sync.hpp"
#include "storage/entry.hpp"
#include "storage/ring_arena.hpp"

#include <cstdint>

namespace chika::jobs::detail {

// One link in a job's list of dependents. The job's end word publishes the list, so the fields need no order of their
// own.
class Edge {
public:
    [[nodiscard]] bool IsVacant() const { return m_dependent.load(kAcquire) == 0; }
    void Fill(Entry dependent) {
        CHIKA_ASSERT(IsVacant());
        m_dependent.store(dependent, kRelaxed);
    }
    void Vacate() { m_dependent.store(0, kRelease); }  // pairs with IsVacant

    // 0 if the edge is vacant.
    [[nodiscard]] Entry Dependent() const { return m_dependent.load(kRelaxed); }
    // The id of the next edge in the list, or 0.
    [[nodiscard]] uint32_t Next() const { return m_next.load(kRelaxed); }
    void SetNext(uint32_t id) { m_next.store(id, kRelaxed); }

private:
    friend struct DebuggerLayout;

    Atomic<Entry> m_dependent;
    Atomic<uint32_t> m_next;
};

constexpr uint32_t kEdgeBlockSize = 1024;
using EdgeArena = RingArena<Edge, kEdgeBlockSize>;

}  // namespace chika::jobs::detail
