#include "storage/slot_pool.hpp"

#include <mutex>

namespace chika::jobs::detail {
namespace {

constexpr uint32_t kBatch = FreeSlots::kBatchSize;

uint32_t WholeBatches(uint64_t slots) {
    return static_cast<uint32_t>((slots + kBatch - 1) / kBatch * kBatch);
}

// If the process's addresses are limited, the room to grow takes about a sixteenth of them at most.
uint32_t RoomToGrow(uint32_t wanted) {
    constexpr size_t kBytesWithColumns = 2 * sizeof(Slot);
    return WholeBatches(std::min<size_t>(wanted, platform::AddressSpaceLimit() / 16 / kBytesWithColumns));
}

}  // namespace

SlotPool::SlotPool(uint32_t capacity, uint32_t cacheCount, uint32_t firstGeneration, uint32_t mostExtraSlots)
    : m_capacity(capacity),
      m_exactSize(capacity < kExactBelow ? capacity : 0),
      // Each thread may keep two batches of free slots to itself.
      m_firstGrowingSize(WholeBatches(capacity) + 2 * cacheCount * kBatch),
      m_limit(m_exactSize + m_firstGrowingSize + RoomToGrow(mostExtraSlots)),
      m_firstGeneration(firstGeneration),
      m_slots(m_limit),
      m_forUser(m_exactSize != 0 ? &m_exact : &m_growing),
      m_endForUser(m_slots.begin() != nullptr ? m_slots.begin() + (IsExact() ? m_exactSize : m_limit) : nullptr),
      m_exact(m_slots.begin(), m_exactSize, true, cacheCount, firstGeneration),
      m_growing(IsExact() ? m_endForUser : m_slots.begin(), m_limit - m_exactSize, false, cacheCount, firstGeneration) {
}

bool SlotPool::Allocate() {
    return GrowBy(m_firstGrowingSize) && m_exact.GrowTo(m_exactSize);
}

bool SlotPool::GrowBy(uint32_t count) {
    const uint32_t size = std::min(m_exactSize + m_growing.Size() + WholeBatches(count), m_limit);
    if (size == m_exactSize + m_growing.Size() || !m_slots.GrowTo(size)) return false;
    for (platform::GrowingPages* column : std::span(m_columns).first(m_columnCount)) {
        if (!column->GrowTo(size)) return false;
    }
    m_size.store(size, kRelaxed);
    return m_growing.GrowTo(size - m_exactSize);
}

bool SlotPool::CountsAgainstCapacity(const Slot& slot) const {
    const EndState state = slot.End().Load();
    return !state.IsFree() && !slot.GetTraits().IsInternal() && (IsExact() || !state.IsDetached());
}

bool SlotPool::TryGrow(Traits traits) {
    const bool freesItself = traits.IsInternal() || traits.StartsDetached();
    if (IsExact() ? !traits.IsInternal() : !freesItself && m_handlesTooMany.load(kRelaxed) > 0) return false;
    const std::lock_guard lock(m_growthMutex);
    if (m_growing.HasUnused()) return true;
    if (freesItself) return GrowBy(m_growing.Size() / 4);

    // Counting the handles costs a pass over the pool, so each step of growth is in proportion to the pool.
    uint32_t handles = 0;
    ForEachUsed([&](const Slot& slot) { handles += CountsAgainstCapacity(slot) ? 1 : 0; });
    if (handles < m_capacity) return GrowBy(std::max(m_capacity / 16, (m_growing.Size() - handles) / 4));
    m_handlesTooMany.store(static_cast<int32_t>(handles - m_capacity + 1), kRelaxed);
    return false;
}

}  // namespace chika::jobs::detail
