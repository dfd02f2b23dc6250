#pragma once

#include <chika/jobs/detail/compiler.hpp>

#include "platform/cpu.hpp"
#include "platform/pages.hpp"
#include "storage/slot.hpp"

#include <array>
#include <cstdint>
#include <span>

namespace chika::jobs::detail {

// Which slots of one region are free. Each thread keeps a few to itself, and threads trade them in batches. An exact
// region has batches of one slot that no thread keeps, so a request fails only when every slot is in use.
class FreeSlots {
public:
    static constexpr uint32_t kBatchSize = 64;

    // The free slots that one thread keeps to itself.
    class Cache {
    public:
        [[nodiscard]] bool IsEmpty() const { return m_size == 0; }

    private:
        friend class FreeSlots;

        uint32_t m_size = 0;
        std::array<Slot*, size_t{2} * kBatchSize> m_slots{};
    };

    // The region starts with no slot, and may grow to `limit` of them from `first`.
    FreeSlots(Slot* first, uint32_t limit, bool isExact, uint32_t cacheCount, uint32_t firstGeneration);
    // One thread at a time, once those slots have memory. Returns false if memory was refused.
    [[nodiscard]] bool GrowTo(uint32_t size);
    [[nodiscard]] uint32_t Size() const { return m_size.load(kRelaxed); }
    // Whether some slots have never been handed out.
    [[nodiscard]] bool HasUnused() const { return m_used.load(kRelaxed) != Size(); }

    // Null if none is free.
    CHIKA_INLINE Slot* Take(Cache& cache) {
        if (cache.m_size == 0 && !Refill(cache)) [[unlikely]] {
            return nullptr;
        }
        return &TakeCached(cache);
    }

    CHIKA_INLINE static Slot& TakeCached(Cache& cache) {
        const uint32_t last = --cache.m_size;
        // A slot that another thread freed is still in that thread's cache.
        if (last >= kPrefetchDistance) Prefetch(*cache.m_slots[last - kPrefetchDistance]);
        CHIKA_ASSERT(cache.m_slots[last]->End().Load().IsFree());
        return *cache.m_slots[last];
    }

    CHIKA_INLINE void Recycle(Cache& cache, Slot& slot) {
        CHIKA_ASSERT(slot.End().Load().IsFree() && &slot >= m_first && &slot < m_first + Size());
        cache.m_slots[cache.m_size++] = &slot;
        if (cache.m_size == m_spillAt) [[unlikely]] {
            Spill(cache);
        }
    }

    // Every slot that has held a job.
    [[nodiscard]] std::span<Slot> Used() const { return {m_first, m_used.load(kAcquire)}; }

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

    // Each thread may hold one batch that is in neither stack.
    [[nodiscard]] size_t BatchesFor(uint32_t slots) const { return slots / m_batchSize + m_cacheCount; }
    bool Refill(Cache& cache);
    bool RefillFromUnused(Cache& cache);
    void Spill(Cache& cache);
    void Push(BatchStack& stack, uint32_t batch);
    bool Pop(BatchStack& stack, uint32_t& batch);

    Slot* m_first;
    uint32_t m_batchSize;
    uint32_t m_spillAt;
    uint32_t m_cacheCount;
    uint32_t m_firstGeneration;
    Atomic<uint32_t> m_size{0};
    platform::GrowingArray<Slot*> m_batches;
    platform::GrowingArray<Atomic<uint32_t>> m_links;

    BatchStack m_full;
    BatchStack m_empty;
    Atomic<uint32_t> m_used{0};
    Atomic<uint32_t> m_batchesMade{0};
};

}  // namespace chika::jobs::detail
