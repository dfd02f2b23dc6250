#pragma once

#include <chika/jobs/detail/compiler.hpp>

#include "platform/cpu.hpp"
#include "platform/pages.hpp"
#include "storage/slot.hpp"

#include <array>
#include <cstdint>
#include <span>

namespace chika::jobs::detail {

// Which of some slots are free. Threads keep a few to themselves and trade them in batches, so there are more slots by
// as many as they can keep. A small capacity has batches of one that nobody keeps, so its bound is exact.
class FreeSlots {
public:
    static constexpr uint32_t kExactBelow = 1024;
    static constexpr uint32_t kBatchSize = 64;

    // The free slots that one thread keeps to itself.
    class Cache {
    public:
        [[nodiscard]] bool IsEmpty() const { return size == 0; }

    private:
        friend class FreeSlots;

        uint32_t size = 0;
        std::array<Slot*, size_t{2} * kBatchSize> slots{};
    };

    static uint32_t SlotsFor(uint32_t capacity, uint32_t cacheCount);
    // There are SlotsFor from `first`.
    FreeSlots(Slot* first, uint32_t capacity, uint32_t cacheCount, uint32_t firstGeneration);
    [[nodiscard]] bool IsMapped() const { return m_batches.IsMapped() && m_links.IsMapped(); }

    // Null if none is free.
    CHIKA_INLINE Slot* Take(Cache& cache) {
        if (cache.size == 0 && !Refill(cache)) [[unlikely]] {
            return nullptr;
        }
        return &TakeCached(cache);
    }

    CHIKA_INLINE static Slot& TakeCached(Cache& cache) {
        const uint32_t last = --cache.size;
        // A slot that another thread freed is still in that thread's cache.
        if (last >= kPrefetchDistance) Prefetch(*cache.slots[last - kPrefetchDistance]);
        CHIKA_ASSERT(cache.slots[last]->End().Load().IsFree());
        return *cache.slots[last];
    }

    CHIKA_INLINE void Recycle(Cache& cache, Slot& slot) {
        CHIKA_ASSERT(slot.End().Load().IsFree() && &slot >= m_first && &slot < m_first + m_size);
        cache.slots[cache.size++] = &slot;
        if (cache.size == m_spillAt) [[unlikely]] {
            Spill(cache);
        }
    }

    // Every slot that has held a job.
    [[nodiscard]] std::span<Slot> Used() const { return {m_first, m_used.load(kRelaxed)}; }

private:
    friend struct DebuggerLayout;

    static constexpr uint32_t kPrefetchDistance = 8;

    CHIKA_INLINE static void Prefetch(const Slot& slot) {
        platform::PrefetchForWrite(&slot.Start());
        platform::PrefetchForWrite(&slot.Family());
    }

    // A lock-free stack of batches, linked through m_links. The head is tag:32, batch + 1:32.
    struct alignas(kFalseSharingRange) BatchStack {
        Atomic<uint64_t> head{0};
    };

    bool Refill(Cache& cache);
    bool RefillFromUnused(Cache& cache);
    void Spill(Cache& cache);
    void Push(BatchStack& stack, uint32_t batch);
    bool Pop(BatchStack& stack, uint32_t& batch);

    Slot* m_first;
    uint32_t m_batchSize;
    uint32_t m_spillAt;
    uint32_t m_size;
    uint32_t m_firstGeneration;
    platform::ZeroedArray<Slot*> m_batches;
    platform::ZeroedArray<Atomic<uint32_t>> m_links;

    BatchStack m_full;
    BatchStack m_empty;
    Atomic<uint32_t> m_used{0};
    Atomic<uint32_t> m_batchesMade{0};
};

}  // namespace chika::jobs::detail
