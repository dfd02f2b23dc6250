#include "storage/free_slots.hpp"

#include <algorithm>

namespace chika::jobs::detail {

FreeSlots::FreeSlots(Slot* first, uint32_t limit, bool isExact, uint32_t cacheCount, uint32_t firstGeneration)
    : m_first(first),
      m_batchSize(isExact ? 1 : kBatchSize),
      m_spillAt(isExact ? 1 : 2 * kBatchSize),
      m_cacheCount(cacheCount),
      m_firstGeneration(firstGeneration),
      m_batches(BatchesFor(limit) * m_batchSize),
      m_links(BatchesFor(limit)) {}

bool FreeSlots::GrowTo(uint32_t size) {
    CHIKA_ASSERT(size % m_batchSize == 0);
    if (!m_batches.GrowTo(BatchesFor(size) * m_batchSize) || !m_links.GrowTo(BatchesFor(size))) return false;
    m_size.store(size, kRelease);  // pairs with RefillFromUnused
    return true;
}

bool FreeSlots::Refill(Cache& cache) {
    uint32_t batch = 0;
    // A batch may be freed while the last unused slots are taken. Looking again makes sure that this fails only if, at
    // one instant, there was neither.
    if (!Pop(m_full, batch)) {
        if (RefillFromUnused(cache)) return true;
        if (!Pop(m_full, batch)) return false;
    }
    std::copy_n(&m_batches[size_t{batch} * m_batchSize], m_batchSize, cache.m_slots.begin());
    cache.m_size = m_batchSize;
    Push(m_empty, batch);
    for (uint32_t i = 1; i <= std::min(kPrefetchDistance, cache.m_size); ++i) {
        Prefetch(*cache.m_slots[cache.m_size - i]);
    }
    return true;
}

bool FreeSlots::RefillFromUnused(Cache& cache) {
    uint32_t first = m_used.load(kRelaxed);
    do {
        if (first >= m_size.load(kAcquire)) return false;
    } while (!m_used.compare_exchange_weak(first, first + m_batchSize, kRelease, kRelaxed));  // pairs with Used
    for (uint32_t i = m_batchSize; i-- > 0;) {
        Slot& slot = m_first[first + i];
        slot.End().Reset(EndState::Free(m_firstGeneration - 1));
        cache.m_slots[cache.m_size++] = &slot;
    }
    return true;
}

void FreeSlots::Spill(Cache& cache) {
    uint32_t batch = 0;
    if (!Pop(m_empty, batch)) batch = m_batchesMade.fetch_add(1, kRelaxed);
    // The older half goes; the newer is likelier to be in this core's cache.
    std::copy_n(cache.m_slots.begin(), m_batchSize, &m_batches[size_t{batch} * m_batchSize]);
    cache.m_size -= m_batchSize;
    std::copy_n(cache.m_slots.begin() + m_batchSize, cache.m_size, cache.m_slots.begin());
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
