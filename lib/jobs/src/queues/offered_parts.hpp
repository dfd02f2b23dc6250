#pragma once

#include <chika/jobs/detail/compiler.hpp>

#include "platform/assert.hpp"
#include "platform/sync.hpp"
#include "storage/entry.hpp"

#include <array>
#include <cstdint>

namespace chika::jobs::detail {

class OfferedPart;

// The parts that one thread has on offer, as a stack. Offering one is a plain store and taking it back one exchange,
// where a job takes a slot and four atomic writes. Yet any thread can take them, however long their owner is busy.
template <class S, class Part>
class BasicOfferedParts {
public:
    static constexpr uint32_t kCapacity = 31;

    BasicOfferedParts() {
        m_count.store(0, kRelaxed);
        m_areLeftToWorkers.store(false, kRelaxed);
        for (auto& cell : m_cells) cell.store(nullptr, kRelaxed);
    }

    // Owner only. Returns the index of the cell for the next offer, or kCapacity if there is no room.
    [[nodiscard]] CHIKA_INLINE uint32_t Top() const { return m_count.load(kRelaxed); }

    // Owner only. Only the outermost offer is sequentially consistent. A thread that sees AnyOpen may therefore miss a
    // later one, and must sleep with a time limit.
    CHIKA_INLINE void Offer(uint32_t top, Part& part) {
        CHIKA_ASSERT(top == Top() && top < kCapacity && m_cells[top].load(kRelaxed) == nullptr);
        m_cells[top].store(&part, kRelease);  // pairs with TakeOldest
        if (top == 0) m_areLeftToWorkers.store(false, kRelaxed);
        top == 0 ? m_count.store(1, kSeqCst) : m_count.store(top + 1, kRelaxed);
    }

    // Owner only, after each offer. Returns true if a thread is asleep, and the caller must then notify the sleepers.
    // It may wake nobody because it sees a searcher, and that searcher must see the offer. So this repeats the offer's
    // last write, now sequentially consistent.
    template <class Sleepers>
    CHIKA_INLINE bool ConfirmIfAnyAsleep(const Sleepers& sleepers) {
        if (!sleepers.AnyAsleep()) return false;
        m_count.store(Top(), kSeqCst);
        return true;
    }

    // Owner only. Returns false if another thread has taken the offer.
    CHIKA_INLINE bool TakeBack(uint32_t top) {
        const bool isStillThere = m_cells[top].exchange(nullptr, kRelaxed) != nullptr;
        m_count.store(top, kRelaxed);
        return isStillThere;
    }

    // Owner only, as it leaves a stack whose offers have all been taken.
    void Forget() { m_count.store(0, kRelaxed); }

    // These are for any thread. Whether a call is under way that may offer more.
    [[nodiscard]] bool AnyOpen() const { return m_count.load(kSeqCst) != 0; }

    // A thread that must stay responsive has taken one of these offers and found it to be part of a long job. The rest
    // of that call's offers are then not worth its while. A hint.
    [[nodiscard]] bool AreLeftToWorkers() const { return m_areLeftToWorkers.load(kRelaxed); }
    void LeaveToWorkers() { m_areLeftToWorkers.store(true, kRelaxed); }

    [[nodiscard]] uint32_t Size() const {
        uint32_t size = 0;
        for (uint32_t i = m_count.load(kSeqCst); i-- > 0;) size += m_cells[i].load(kRelaxed) != nullptr ? 1 : 0;
        return size;
    }

    Part* TakeOldest() {
        for (uint32_t i = 0, count = m_count.load(kAcquire); i < count; ++i) {
            if (m_cells[i].load(kRelaxed) == nullptr) continue;
            if (Part* part = m_cells[i].exchange(nullptr, kAcquire)) return part;
        }
        return nullptr;
    }

private:
    alignas(kFalseSharingRange) typename S::template Atomic<uint32_t> m_count;
    typename S::template Atomic<bool> m_areLeftToWorkers;
    std::array<typename S::template Atomic<Part*>, kCapacity> m_cells;
};

using OfferedParts = BasicOfferedParts<Sync, OfferedPart>;

}  // namespace chika::jobs::detail
