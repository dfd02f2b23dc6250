#pragma once

#include <chika/jobs/detail/traits.hpp>

#include "platform/sync.hpp"
#include "queues/entry_ring.hpp"
#include "queues/shuffler.hpp"

#include <array>
#include <cstdint>
#include <functional>
#include <mutex>
#include <span>

namespace chika::jobs::detail {

// One bit each, so that a set of queues is a mask.
enum SharedQueue : uint32_t {
    kOverflowQueue = 1U << 0,  // ordinary jobs that did not fit in a deque
    kWorkerQueue = 1U << 1,
    kHighQueue = 1U << 2,
    kHighWorkerQueue = 1U << 3,
    kLowQueue = 1U << 4,
    kMainHighQueue = 1U << 5,
    kMainQueue = 1U << 6,
    kMainLowQueue = 1U << 7,
};
constexpr uint32_t kHighQueues = kHighQueue | kHighWorkerQueue;
constexpr uint32_t kMainQueues = kMainHighQueue | kMainQueue | kMainLowQueue;

SharedQueue SharedQueueFor(Traits traits);

// The unbounded queues that all threads share, under one lock. High jobs are here for the sake of their one order, and
// the main thread's since it alone takes them. The rest come only in batches, from deques that are full. A program that
// has none of these pays one load of a line that nobody writes.
// High queues give the newest entry first, the others the oldest, or any if they are shuffled.
class SharedQueues {
public:
    // Jobs that a waiter claims leave their entries behind. `isStale` lets those be swept out before they pile up.
    // `rivals` is how many other threads may be running at one time, and at least 1.
    SharedQueues(std::function<bool(Entry)> isStale, Shuffler shuffler, uint32_t rivals)
        : m_rivals(rivals), m_shuffler(shuffler), m_isStale(std::move(isStale)) {}

    // Sequentially consistent, like NonEmpty, for the sleep protocol.
    void Push(SharedQueue queue, std::span<const Entry> entries);
    // Puts back an entry from Pop, so that it comes out next.
    void Unpop(SharedQueue queue, Entry entry);
    // From all of `queues` as if they were one queue. Either all of them are High or none is.
    Entry Pop(uint32_t queues);
    // The oldest.
    uint32_t PopBatch(SharedQueue queue, std::span<Entry> out);

    [[nodiscard]] uint32_t NonEmpty() const { return m_nonEmpty.load(kSeqCst); }
    // How many entries `queues` hold, stale ones too.
    [[nodiscard]] size_t Size(uint32_t queues);

    // Takes nothing, and visits each queue's `most` newest entries, oldest first.
    template <class Visit>
    void Peek(size_t most, Visit visit) {
        if (NonEmpty() == 0) return;
        const std::lock_guard lock(m_mutex);
        for (uint32_t queue = 1; queue <= kMainLowQueue; queue <<= 1) {
            EntryRing& items = RingOf(queue).items;
            while (!items.IsEmpty() && m_isStale(items.Back().entry)) items.PopBack();
            Announce(queue);
            for (size_t i = items.Size() > most ? items.Size() - most : 0; i < items.Size(); ++i) visit(items[i].entry);
        }
    }

private:
    struct Ring {
        EntryRing items;
        size_t sweepAt = 0;
    };

    Ring& RingOf(uint32_t queue);
    void Announce(uint32_t queue);
    std::unique_lock<Mutex> Lock(uint32_t ifAnyOf = 0);

    alignas(kFalseSharingRange) Atomic<uint32_t> m_nonEmpty{0};
    uint32_t m_rivals;
    alignas(kFalseSharingRange) Mutex m_mutex;
    uint64_t m_nextOrder = 1;
    std::array<Ring, 8> m_rings;
    Shuffler m_shuffler;
    std::function<bool(Entry)> m_isStale;
};

}  // namespace chika::jobs::detail
