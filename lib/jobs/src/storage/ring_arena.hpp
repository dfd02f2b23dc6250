#pragma once

#include <chika/jobs/detail/buffer.hpp>
#include <chika/jobs/detail/compiler.hpp>

#include "platform/pages.hpp"
#include "platform/sync.hpp"

#include <array>
#include <cstdint>

namespace chika::jobs::detail {

// Small records that one thread fills and another frees, named by ids from 1. Memory is never returned while the arena
// lives, so an old id is always safe to look up. `T` is vacant when zeroed.
//
// Each thread goes round its own ring of blocks and takes the next vacant record. Freeing is then one store, and the
// records of a graph stay in address order however it was run, which lets the processor prefetch them.
template <class T, uint32_t kBlockSize>
class RingArena {
public:
    struct Item {
        uint32_t id;
        T* record;
    };

    class Ring {
    public:
        explicit Ring(const JobAllocator& allocator) : m_blocks(allocator) {}

        // The record stays vacant until the caller fills it. It is null if all are busy and memory was refused.
        Item Take(RingArena& arena) { return HasVacantNext() ? TakeNext() : Search(arena); }

        // The two halves of the usual Take, which makes no call.
        [[nodiscard]] bool HasVacantNext() const { return m_next.record != m_blockEnd && m_next.record->IsVacant(); }
        Item TakeNext() { return {m_next.id++, m_next.record++}; }

    private:
        CHIKA_NOINLINE Item Search(RingArena& arena) {
            for (size_t looked = 0;; ++m_busyThisLap, ++looked) {
                if (m_next.record == m_blockEnd) [[unlikely]] {
                    if (m_position == m_blocks.size()) EndLap(arena);
                    if (m_blocks.empty() || looked > 2 * m_blocks.size() * kBlockSize) return {0, nullptr};
                    NextBlock(arena);
                }
                const Item item = TakeNext();
                if (item.record->IsVacant()) return item;
            }
        }
        // A lap that finds most records busy doubles the ring, so taking costs O(1) on average.
        void EndLap(RingArena& arena) {
            const size_t size = m_blocks.size();
            const size_t doubled = size == 0 ? 1 : 2 * size;
            if (m_busyThisLap * 2 >= size * kBlockSize && m_blocks.Reserve(doubled)) {
                for (uint32_t block = 0; m_blocks.size() < doubled && (block = arena.AddBlock()) != 0;) {
                    m_blocks.AddReserved(block);
                }
            }
            if (m_blocks.size() == size) m_position = 0;
            m_busyThisLap = 0;
        }
        void NextBlock(RingArena& arena) {
            const uint32_t first = m_blocks[m_position++] * kBlockSize;
            m_next = {first, &arena[first]};
            m_blockEnd = m_next.record + kBlockSize;
        }

        Item m_next{0, nullptr};
        T* m_blockEnd = nullptr;
        size_t m_busyThisLap = 0;
        size_t m_position = 0;
        Buffer<uint32_t> m_blocks;
    };

    RingArena(uint32_t idLimit, const JobAllocator& allocator)
        : m_blockLimit(idLimit / kBlockSize), m_table(m_blockLimit), m_allocator(allocator) {}
    RingArena(const RingArena&) = delete;
    RingArena& operator=(const RingArena&) = delete;
    ~RingArena() {
        for (uint32_t block = 1; block < m_blockCount.load(kRelaxed); ++block) {
            Delete(m_allocator, m_table[block].load(kRelaxed));
        }
    }

    [[nodiscard]] bool IsMapped() const { return m_table.IsMapped(); }
    T& operator[](uint32_t id) const { return (*m_table[id / kBlockSize].load(kAcquire))[id % kBlockSize]; }

private:
    friend struct DebuggerLayout;

    using Block = std::array<T, kBlockSize>;

    // 0 if there is no memory, or no id left.
    uint32_t AddBlock() {
        auto* records = New<Block>(m_allocator);
        for (uint32_t block = m_blockCount.load(kRelaxed); records != nullptr && block != m_blockLimit;) {
            if (!m_blockCount.compare_exchange_weak(block, block + 1, kRelaxed, kRelaxed)) continue;
            m_table[block].store(records, kRelease);  // pairs with operator[]
            return block;
        }
        Delete(m_allocator, records);
        return 0;
    }

    uint32_t m_blockLimit;
    platform::ZeroedArray<Atomic<Block*>> m_table;
    JobAllocator m_allocator;
    Atomic<uint32_t> m_blockCount{1};
};

}  // namespace chika::jobs::detail
