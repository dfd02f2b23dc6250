#include "storage/free_slots.hpp"

#include <algorithm>

namespace chika::jobs::detail {

uint32_t FreeSlots::SlotsFor(uint32_t capacity, uint32_t cacheCount) {
    if (capacity < kExactBelow) return capacity;
    return ((capacity + kBatchSize - 1) / kBatchSize + 2 * cacheCount) * kBatchSize;
}

FreeSlots::FreeSlots(Slot* first, uint32_t capacity, uint32_t cacheCount, uint32_t firstGeneration)
    : m_first(first),
      m_batchSize(capacity < kExactBelow ? 1 : kBatchSize),
      m_spillAt(capacity < kExactBelow ? 1 : 2 * kBatchSize),
      m_size(SlotsFor(capacity, cacheCount)),
      m_firstGeneration(firstGeneration),
      // Each thread may hold one batch that is in neither stack.
      m_batches(size_t{m_size} + size_t{cacheCount} * m_batchSize),
      m_links(m_size / m_batchSize + cacheCount) {}

bool FreeSlots::Refill(Cache& cache) {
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

bool FreeSlots::RefillFromUnused(Cache& cache) {
    uint32_t first = m_used.load(kRelaxed);
    do {
        if (first == m_size) return false;
    } while (!m_used.compare_exchange_weak(first, first + m_batchSize, kRelaxed, kRelaxed));
    for (uint32_t i = m_batchSize; i-- > 0;) {
        Slot& slot = m_first[first + i];
        slot.End().Reset(EndState::Free(m_firstGeneration - 1));
        cache.slots[cache.size++] = &slot;
    }
    return true;
}

void FreeSlots::Spill(Cache& cache) {
    uint32_t batch = 0;
    if (!Pop(m_empty, batch)) batch = m_batchesMade.fetch_add(1, kRelaxed);
    // The older half goes; the newer is likelier to be in this core's cache.
    std::copy_n(cache.slots.begin(), m_batchSize, &m_batches[size_t{batch} * m_batchSize]);
    cache.size -= m_batchSize;
    std::copy_n(cache.slots.begin() + m_batchSize, cache.size, cache.slots.begin());
    Push(m_full, batch);
}

// Pairs with Pop.
void FreeSlots::Push(BatchStack& stack, uint32_t batch) {
    uint64_t head = stack.head.load(kRelaxed);
    do {
        m_links[batch].store(static_cast<uint32_t>(head), kRelaxed);
    } while (!stack.head.compare_exchange_weak(head, ((head >> 32) + 1) << 32 | (batch + 1), kRelease, kRelaxed));
}

bool FreeSlots::Pop(BatchStack& stack, uint32_t& batch) {
    for (uint64_t head = stack.head.load(kAcquire); static_cast<uint32_t>(head) != 0;) {
        batch = static_cast<uint32_t>(head) - 1;
        const uint64_t next = (head >> 32) << 32 | m_links[batch].load(kRelaxed);
        if (stack.head.compare_exchange_weak(head, next, kAcquire, kAcquire)) return true;
    }
    return false;
}

}  // namespace chika::jobs::detail
