#pragma once

#include <chika/jobs/detail/compiler.hpp>

#include "platform/pages.hpp"
#include "platform/sync.hpp"

#include <cstdint>
#include <new>
#include <vector>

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
        // The record stays vacant until the caller fills it.
        Item Take(RingArena& arena) { return HasVacantNext() ? TakeNext() : Search(arena); }

        // The two halves of the usual Take, which makes no call.
        [[nodiscard]] bool HasVacantNext() const { return m_next.record != m_blockEnd && m_next.record->IsVacant(); }
        Item TakeNext() { return {m_next.id++, m_next.record++}; }

    private:
        CHIKA_NOINLINE Item Search(RingArena& arena) {
            for (;; ++m_busyThisLap) {
                if (m_next.record == m_blockEnd) [[unlikely]] {
                    NextBlock(arena);
                }
                const Item item = TakeNext();
                if (item.record->IsVacant()) return item;
            }
        }
        // A lap that finds most records busy doubles the ring, so taking costs O(1) on average.
        void NextBlock(RingArena& arena) {
            if (m_position == m_blocks.size()) {
                if (m_busyThisLap * 2 >= m_blocks.size() * kBlockSize) {
                    for (size_t more = m_blocks.empty() ? 1 : m_blocks.size(); more > 0; --more) {
                        m_blocks.push_back(arena.AddBlock());
                    }
                } else {
                    m_position = 0;
                }
                m_busyThisLap = 0;
            }
            const uint32_t first = m_blocks[m_position++] * kBlockSize;
            m_next = {first, &arena[first]};
            m_blockEnd = m_next.record + kBlockSize;
        }

        Item m_next{0, nullptr};
        T* m_blockEnd = nullptr;
        size_t m_busyThisLap = 0;
        size_t m_position = 0;
        std::vector<uint32_t> m_blocks;
    };

    explicit RingArena(uint32_t idLimit) : m_blockLimit(idLimit / kBlockSize), m_table(m_blockLimit) {}
    RingArena(const RingArena&) = delete;
    RingArena& operator=(const RingArena&) = delete;
    ~RingArena() {
        for (uint32_t block = 1; block < m_blockCount.load(kRelaxed); ++block) delete[] m_table[block].load(kRelaxed);
    }

    T& operator[](uint32_t id) const { return m_table[id / kBlockSize].load(kAcquire)[id % kBlockSize]; }

private:
    uint32_t AddBlock() {
        uint32_t block = m_blockCount.load(kRelaxed);
        do {
            if (block == m_blockLimit) throw std::bad_alloc();
        } while (!m_blockCount.compare_exchange_weak(block, block + 1, kRelaxed, kRelaxed));
        m_table[block].store(new T[kBlockSize](), kRelease);
        return block;
    }

    uint32_t m_blockLimit;
    platform::ZeroedArray<Atomic<T*>> m_table;
    Atomic<uint32_t> m_blockCount{1};
};

}  // namespace chika::jobs::detail
