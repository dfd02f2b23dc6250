#include "storage/slot_pool.hpp"

#include <algorithm>

namespace chika::jobs::detail {
namespace {

uint32_t PoolSize(uint32_t capacity, uint32_t cacheCount) {
    if (capacity < SlotPool::kExactBelow) return capacity;
    const uint32_t batches = (capacity + SlotPool::kBatchSize - 1) / SlotPool::kBatchSize;
    return (batches + 2 * cacheCount) * SlotPool::kBatchSize;
}

}  // namespace

SlotPool::SlotPool(uint32_t capacity, uint32_t cacheCount, uint32_t firstGeneration)
    : m_batchSize(capacity < kExactBelow ? 1 : kBatchSize),
      m_spillAt(capacity < kExactBelow ? 1 : 2 * kBatchSize),
      m_size(PoolSize(capacity, cacheCount)),
      m_firstGeneration(firstGeneration),
      m_slots(m_size),
      // Each thread may hold one batch that is in neither stack.
      m_batches(size_t{m_size} + size_t{cacheCount} * m_batchSize),
      m_links(m_size / m_batchSize + cacheCount) {}

bool SlotPool::Refill(Cache& cache) {
    uint32_t batch = 0;
    // The second look makes a refusal true at one instant: unused slots never come back.
    if (!Pop(m_full, batch)) {
        if (RefillFromUnused(cache)) return true;
        if (!Pop(m_full, batch)) return false;
    }
    std::copy_n(&m_batches[size_t{batch} * m_batchSize], m_batchSize, cache.slots.begin());
    cache.size = m_batchSize;
    Push(m_empty, batch);
    for (uint32_t i = 1; i <= std::min(kPrefetchDistance, cache.size); ++i) {
        Prefetch(*cache.slots[cache.size - i]);
    }
    return true;
}

bool SlotPool::RefillFromUnused(Cache& cache) {
    uint32_t first = m_used.load(kRelaxed);
    do {
        if (first == m_size) return false;
    } while (!m_used.compare_exchange_weak(first, first + m_batchSize, kRelaxed, kRelaxed));
    for (uint32_t i = m_batchSize; i-- > 0;) {
        Slot& slot = m_slots[first + i];
        slot.end.Reset(EndState::Free(m_firstGeneration - 1));
        cache.slots[cache.size++] = &slot;
    }
    return true;
}

void SlotPool::Spill(Cache& cache) {
    uint32_t batch = 0;
    if (!Pop(m_empty, batch)) batch = m_batchesMade.fetch_add(1, kRelaxed);
    // The older half goes; the newer is likelier to be in this core's cache.
    std::copy_n(cache.slots.begin(), m_batchSize, &m_batches[size_t{batch} * m_batchSize]);
    cache.size -= m_batchSize;
    std::copy_n(cache.slots.begin() + m_batchSize, cache.size, cache.slots.begin());
    Push(m_full, batch);
}

void SlotPool::Push(BatchStack& stack, uint32_t batch) {
    uint64_t head = stack.head.load(kRelaxed);
    do {
        m_links[batch].store(static_cast<uint32_t>(head), kRelaxed);
    } while (!stack.head.compare_exchange_weak(head, ((head >> 32) + 1) << 32 | (batch + 1), kRelease, kRelaxed));
}

bool SlotPool::Pop(BatchStack& stack, uint32_t& batch) {
    for (uint64_t head = stack.head.load(kAcquire); static_cast<uint32_t>(head) != 0;) {
        batch = static_cast<uint32_t>(head) - 1;
        const uint64_t next = (head >> 32) << 32 | m_links[batch].load(kRelaxed);
        if (stack.head.compare_exchange_weak(head, next, kAcquire, kAcquire)) return true;
    }
    return false;
}

uint32_t SlotPool::NextFirstGeneration() const {
    uint32_t mostUses = 0;
    for (const Slot& slot : Used()) mostUses = std::max(mostUses, slot.Generation() - (m_firstGeneration - 1));
    return m_firstGeneration + mostUses;
}

}  // namespace chika::jobs::detail
