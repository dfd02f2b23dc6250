#pragma once

#include <chika/jobs/detail/compiler.hpp>

#include "platform/cpu.hpp"
#include "platform/pages.hpp"
#include "storage/slot.hpp"

#include <array>
#include <cstdint>
#include <span>

namespace chika::jobs::detail {

// The bounded store of jobs. Threads keep a few free slots to themselves and trade them in batches; the pool is larger
// by as many as they can keep. A small pool has batches of one that nobody keeps, so its bound is exact.
class SlotPool {
public:
    static constexpr uint32_t kExactBelow = 1024;
    static constexpr uint32_t kBatchSize = 64;

    struct Cache {
        uint32_t size = 0;
        std::array<Slot*, size_t{2} * kBatchSize> slots{};
    };

    SlotPool(uint32_t capacity, uint32_t cacheCount, uint32_t firstGeneration);

    // Null if the pool is full.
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
        return *cache.slots[last];
    }

    CHIKA_INLINE void Recycle(Cache& cache, Slot& slot) {
        cache.slots[cache.size++] = &slot;
        if (cache.size == m_spillAt) [[unlikely]] {
            Spill(cache);
        }
    }

    Slot& operator[](uint32_t index) const { return m_slots[index]; }
    // Whether a job of this pool could have that index.
    [[nodiscard]] bool Contains(JobHandle handle) const { return handle.index < m_size; }
    [[nodiscard]] Slot* Find(JobHandle handle) const { return Contains(handle) ? &m_slots[handle.index] : nullptr; }
    [[nodiscard]] uint32_t IndexOf(const Slot& slot) const { return static_cast<uint32_t>(&slot - &m_slots[0]); }
    // For a slot that the caller keeps from being freed.
    [[nodiscard]] JobHandle HandleOf(const Slot& slot) const { return {IndexOf(slot), slot.Generation()}; }

    // Every slot that has held a job.
    [[nodiscard]] std::span<Slot> Used() const { return {&m_slots[0], m_used.load(kAcquire)}; }
    // A first generation for the next pool that leaves all of this one's handles stale.
    [[nodiscard]] uint32_t NextFirstGeneration() const;

private:
    static constexpr uint32_t kPrefetchDistance = 8;

    CHIKA_INLINE static void Prefetch(const Slot& slot) {
        platform::PrefetchForWrite(&slot.start);
        platform::PrefetchForWrite(&slot.family);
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

    uint32_t m_batchSize;
    uint32_t m_spillAt;
    uint32_t m_size;
    uint32_t m_firstGeneration;
    platform::ZeroedArray<Slot> m_slots;
    platform::ZeroedArray<Slot*> m_batches;
    platform::ZeroedArray<Atomic<uint32_t>> m_links;

    BatchStack m_full;
    BatchStack m_empty;
    Atomic<uint32_t> m_used{0};
    Atomic<uint32_t> m_batchesMade{0};
};

}  // namespace chika::jobs::detail
