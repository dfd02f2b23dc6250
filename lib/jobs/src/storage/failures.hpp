#pragma once

#include <chika/jobs/job_result.hpp>

#include "storage/slot_pool.hpp"

#include <mutex>
#include <new>

namespace chika::jobs::detail {

struct KeptFailure {
    Failure failure;
    bool taken = false;  // by a parent or a dependent, so that detaching the job reports nothing
};

// Stores the reason for each job that has failed. Jobs that complete never come here, so one lock is enough.
class Failures {
public:
    explicit Failures(SlotPool& slots) : m_slots(slots), m_cells(slots) {}
    ~Failures() {
        if (m_keptCount != 0) m_slots.ForEachUsed([&](Slot& slot) { Remove(slot); });
    }

    // Stores a failure, unless the job already has one. The caller must keep the job from ending meanwhile.
    void Offer(Slot& slot, const Failure& failure) {
        const std::lock_guard lock(m_mutex);
        OfferLocked(slot, failure);
    }

    // The same for a dependent, which another thread may cancel and release at any moment.
    void OfferIfCreated(Slot& slot, uint32_t generation, const Failure& failure) {
        const std::lock_guard lock(m_mutex);
        if (slot.Start().Load().Is(generation, StartState::kCreated)) OfferLocked(slot, failure);
    }

    // Empty if the job has been released.
    Failure Read(Slot& slot, uint32_t generation, bool take = false) {
        const std::lock_guard lock(m_mutex);
        if (!slot.End().Load().IsLive(generation)) return {};
        CHIKA_ASSERT(CellOf(slot).isKept);
        KeptFailure& kept = CellOf(slot).Get();
        kept.taken |= take;
        return kept.failure;
    }

    // Calls `close` under the lock, so that nobody can remove the failure meanwhile. `close` must close the job, and
    // return whether a parent or a dependent takes the failure on.
    template <class Close>
    void Publish(Slot& slot, Close close) {
        const std::lock_guard lock(m_mutex);
        CHIKA_ASSERT(CellOf(slot).isKept);
        const bool taken = close();
        CellOf(slot).Get().taken = taken;
    }

    // The caller destroys it outside the lock, since an exception's destructor is the user's code.
    KeptFailure Remove(Slot& slot) {
        const std::lock_guard lock(m_mutex);
        Cell& cell = CellOf(slot);
        if (m_keptCount == 0 || !cell.isKept) return {};
        cell.isKept = false;
        --m_keptCount;
        KeptFailure kept = std::move(cell.Get());
        cell.Get().~KeptFailure();
        return kept;
    }

private:
    struct Cell {
        alignas(KeptFailure) std::byte storage[sizeof(KeptFailure)];
        bool isKept;

        KeptFailure& Get() { return *std::launder(reinterpret_cast<KeptFailure*>(storage)); }
    };

    Cell& CellOf(const Slot& slot) { return m_cells[m_slots.IndexOf(slot)]; }

    void OfferLocked(Slot& slot, const Failure& failure) {
        CHIKA_ASSERT(static_cast<bool>(failure));
        Cell& cell = CellOf(slot);
        if (std::exchange(cell.isKept, true)) return;
        ++m_keptCount;
        ::new (cell.storage) KeptFailure{failure};
    }

    const SlotPool& m_slots;
    SlotPool::Column<Cell> m_cells;
    Mutex m_mutex;
    size_t m_keptCount = 0;
};

}  // namespace chika::jobs::detail
