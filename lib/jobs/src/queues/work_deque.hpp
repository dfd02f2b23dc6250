#pragma once

#include "platform/assert.hpp"
#include "platform/sync.hpp"

#include <algorithm>
#include <cstdint>
#include <span>

namespace chika::jobs::detail {

// A bounded work-stealing deque: newest first for its owner, oldest first for thieves.
//
// It never loses an entry, but it may hand one out twice, because Pop's plain store can undo a steal. That is harmless,
// since a job is claimed through its own state word, and it spares Pop a fence and lets a thief take a whole batch with
// one compare-and-swap. The tag counts pushes, so a thief can tell whether a cell that it read was rewritten.
template <class S>
class BasicWorkDeque {
public:
    using Cell = typename S::template Atomic<uint64_t>;
    static constexpr uint32_t kMaximumCapacity = 1U << 15;

    // The number of cells is a power of two, or 0 for a deque that takes nothing.
    explicit BasicWorkDeque(std::span<Cell> cells, uint32_t firstPosition = 0)
        : m_cells(cells.data()),
          m_mask(cells.empty() ? 0 : static_cast<uint32_t>(cells.size() - 1)),
          m_capacity(static_cast<uint32_t>(cells.size())),
          m_tail(static_cast<uint16_t>(firstPosition)),
          m_knownHead(m_tail) {
        m_anchor.store(uint64_t{firstPosition} << 32 | uint64_t{m_tail} << 16 | m_tail, kRelaxed);
    }

    // Owner only. Sequentially consistent, for the sleep protocol.
    [[nodiscard]] bool Push(uint64_t entry) {
        if (!HasRoom()) {
            m_knownHead = Head(m_anchor.load(kAcquire));
            if (!HasRoom()) return false;
        }
        PushIntoRoom(entry);
        return true;
    }

    [[nodiscard]] bool TakesNothing() const { return m_capacity == 0; }
    // Owner only. It may be false although thieves have made room.
    [[nodiscard]] bool HasRoom() const { return Distance(m_knownHead, m_tail) < m_capacity; }
    void PushIntoRoom(uint64_t entry) {
        CHIKA_ASSERT(entry != 0 && HasRoom());
        m_cells[m_tail++ & m_mask].store(entry, kRelease);  // pairs with Peek
        m_knownHead = Head(m_anchor.fetch_add(kTagOne + kTailOne, kSeqCst));
    }

    // Owner only. For prefetching.
    [[nodiscard]] const Cell* CellAhead() const { return m_cells + ((m_tail + 16U) & m_mask); }

    // Owner only. The first entry will be popped first.
    [[nodiscard]] bool PushBatch(std::span<const uint64_t> entries) {
        m_knownHead = Head(m_anchor.load(kAcquire));
        if (Distance(m_knownHead, m_tail) + entries.size() > m_capacity) return false;
        // Pairs with Peek.
        for (size_t i = entries.size(); i-- > 0;) m_cells[m_tail++ & m_mask].store(entries[i], kRelease);
        m_anchor.fetch_add((kTagOne + kTailOne) * entries.size(), kSeqCst);
        return true;
    }

    // Owner only. What Pop would give after `skip` others, unless a thief has taken it; 0 if there is known to be none.
    [[nodiscard]] uint64_t Newest(uint32_t skip = 0) const {
        return Distance(m_knownHead, m_tail) <= skip ? 0 : m_cells[(m_tail - 1U - skip) & m_mask].load(kRelaxed);
    }

    // Owner only. 0 if the deque is empty.
    uint64_t Pop() {
        const uint64_t entry = Newest();
        return entry != 0 && DropNewest() ? entry : 0;
    }

    // Owner only. False if the deque is empty.
    bool DropNewest() {
        const uint64_t anchor = m_anchor.load(kAcquire);
        CHIKA_ASSERT(static_cast<uint16_t>(anchor >> 16) == m_tail);  // only one thread moves the tail
        m_knownHead = Head(anchor);
        if (m_tail == Head(anchor)) return false;
        --m_tail;
        m_anchor.store(anchor - kTailOne, kRelease);  // pairs with Steal's load, for the entries that remain
        return true;
    }

    // Takes the older half, or as much of it as fits. Returns 0 only if the deque was empty or the thief gave up. It
    // gives up under contention only if `gaveUp` is not null. Thieves that all keep trying make each other's
    // compare-and-swap fail, and starve the owner.
    uint32_t Steal(std::span<uint64_t> out, bool* gaveUp = nullptr) {
        uint64_t anchor = m_anchor.load(kAcquire);  // pairs with Push, PushBatch and Pop
        for (uint32_t failures = 0;;) {
            const auto count = std::min((Size(anchor) + 1) / 2, static_cast<uint32_t>(out.size()));
            if (count == 0) return 0;
            const uint16_t head = Head(anchor);
            for (uint32_t i = 0; i < count; ++i) out[i] = m_cells[(head + i) & m_mask].load(kRelaxed);
            // A busy owner changes the anchor faster than a batch can be copied. So after a failure the copy is used
            // again, as long as the owner cannot have touched those entries.
            for (const uint64_t copiedAt = anchor; KeptOldest(count, copiedAt, anchor);) {
                const uint64_t next = (anchor & ~uint64_t{0xFFFF}) | static_cast<uint16_t>(head + count);
                // The release pairs with the owner's reads of the head: it may now rewrite those cells.
                if (m_anchor.compare_exchange_strong(anchor, next, kAcqRel, kAcquire)) return count;
                if (gaveUp != nullptr && (Head(anchor) != head || ++failures == 2)) {
                    *gaveUp = true;
                    return 0;
                }
            }
        }
    }

    [[nodiscard]] bool IsEmpty() const { return Size(m_anchor.load(kSeqCst)) == 0; }
    // Any thread. A hint.
    [[nodiscard]] uint32_t Size() const { return Size(m_anchor.load(kRelaxed)); }

    // Any thread. Takes nothing, and visits the `most` newest, oldest first. Entries that move meanwhile may be missed.
    template <class Visit>
    void Peek(size_t most, Visit visit) const {
        const uint64_t anchor = m_anchor.load(kAcquire);
        const uint32_t size = Size(anchor);
        for (auto i = static_cast<uint32_t>(size > most ? size - most : 0); i < size; ++i) {
            visit(m_cells[(Head(anchor) + i) & m_mask].load(kAcquire));
        }
    }

private:
    // The anchor is tag:32, tail:16, head:16. The tail carries into the tag and borrows from it, so the two count as
    // one number that each push raises by more than any run of pops can lower it.
    static constexpr uint64_t kTailOne = uint64_t{1} << 16;
    static constexpr uint64_t kTagOne = uint64_t{1} << 32;

    static uint16_t Head(uint64_t anchor) { return static_cast<uint16_t>(anchor); }
    static uint32_t Distance(uint16_t from, uint16_t to) { return static_cast<uint16_t>(to - from); }
    static uint32_t Size(uint64_t anchor) { return Distance(Head(anchor), static_cast<uint16_t>(anchor >> 16)); }

    // Whether the oldest `count` entries cannot have been touched between two anchors, whatever the order of the pushes
    // and pops. The bound on pushes rules out a head that has gone all the way round.
    static bool KeptOldest(uint32_t count, uint64_t before, uint64_t after) {
        constexpr auto kPush = static_cast<int64_t>((kTagOne + kTailOne) / kTailOne);
        const int64_t rise = static_cast<int64_t>(after - before) / static_cast<int64_t>(kTailOne);
        const int64_t pushes = (rise + kPush - 1) / kPush;
        const int64_t pops = pushes * kPush - rise;
        return Head(before) == Head(after) && rise > -kPush && pushes < kMaximumCapacity / 2 &&
               pops + count <= Size(before);
    }

    Cell* m_cells;
    uint32_t m_mask;
    uint32_t m_capacity;
    // Apart from the rest, so that thieves who look take nothing else from the owner's cache.
    alignas(kFalseSharingRange) Cell m_anchor;
    alignas(kFalseSharingRange) uint16_t m_tail;
    uint16_t m_knownHead;
};

using WorkDeque = BasicWorkDeque<Sync>;

}  // namespace chika::jobs::detail
