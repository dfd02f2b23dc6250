#pragma once

#include <chika/jobs/detail/traits.hpp>

#include "platform/sync.hpp"
#include "queues/entry_ring.hpp"
#include "queues/shuffler.hpp"

#include <algorithm>
#include <array>
#include <bit>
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
    kLeftHighQueue = 1U << 8,  // as kLeftQueue, for High jobs
    // From here on, each entry has a rank.
    kRankedQueue = 1U << 9,  // ordinary jobs that are long enough to be worth ordering
    kRankedWorkerQueue = 1U << 10,
    kLeftQueue = 1U << 11,           // jobs that are left to workers which hold nobody up
    kFirstAttachedQueue = 1U << 12,  // and one more for each further attached thread
};
constexpr uint32_t kHighQueues = kHighQueue | kHighWorkerQueue;
constexpr uint32_t kMainQueues = kMainHighQueue | kMainQueue | kMainLowQueue;
constexpr uint32_t kRankedQueues = kRankedQueue | kRankedWorkerQueue;
constexpr uint32_t kLeftQueues = kLeftQueue | kLeftHighQueue;

// The queue that a job's routing names. A job of Normal priority that any thread may run gets kOverflowQueue.
SharedQueue SharedQueueFor(Traits traits);

// The unbounded queues that all threads share, under one lock. Jobs come here when they need one order among all
// threads, when only one thread takes them, or in batches from a deque that is full. A program that has none of these
// pays one load of a cache line that nobody writes.
//
// High queues give the newest entry first, and ranked ones the highest rank. The others give the oldest, or any if they
// are shuffled.
class SharedQueues {
public:
    // Jobs that a waiter claims leave their entries behind. `isStale` lets those be swept out before they pile up.
    // `rivals` is how many other threads may be running at one time, and at least 1.
    SharedQueues(std::function<bool(Entry)> isStale, Shuffler shuffler, uint32_t rivals)
        : m_rivals(rivals), m_shuffler(shuffler), m_isStale(std::move(isStale)) {}

    // Sequentially consistent, like NonEmpty, for the sleep protocol.
    void Push(SharedQueue queue, std::span<const Entry> entries);
    void PushRanked(SharedQueue queue, Entry entry, uint64_t rank);
    // Puts back an entry from Pop, so that it comes out next.
    void Unpop(SharedQueue queue, Entry entry);
    // Takes an entry from `queues` as if they were one queue, or returns 0. They must all have the same kind of order.
    Entry Pop(uint32_t queues);
    // Takes the oldest entries, and returns how many.
    uint32_t PopBatch(SharedQueue queue, std::span<Entry> out);

    [[nodiscard]] uint32_t NonEmpty() const { return m_nonEmpty.load(kSeqCst); }
    // Whether kRankedQueue has an entry that would come before one of that rank. A hint.
    [[nodiscard]] bool HasRankAbove(uint64_t rank) const {
        return (NonEmpty() & kRankedQueue) != 0 && m_topRank.load(kRelaxed) > rank;
    }
    // How many entries `queues` hold, stale ones too.
    [[nodiscard]] size_t Size(uint32_t queues);

    // Takes nothing, and visits at most `most` entries of each queue: the newest, or those nearest the top. Within a
    // queue, the entry that is likeliest to be wanted comes last.
    template <class Visit>
    void Peek(uint32_t queues, size_t most, Visit visit) {
        const auto lock = Lock(queues);
        for (uint32_t left = lock ? NonEmpty() & queues : 0; left != 0; left &= left - 1) {
            const uint32_t queue = left & ~(left - 1);
            EntryRing& items = RingOf(queue).items;
            if (queue >= kRankedQueue) {
                while (!items.IsEmpty() && m_isStale(items.Front().entry)) items.PopHeap();
                for (size_t i = std::min(items.Size(), most); i-- > 0;) visit(items[i].entry);
            } else {
                while (!items.IsEmpty() && m_isStale(items.Back().entry)) items.PopBack();
                for (size_t i = items.Size() > most ? items.Size() - most : 0; i < items.Size(); ++i)
                    visit(items[i].entry);
            }
            Announce(queue);
        }
    }

private:
    struct Ring {
        EntryRing items;
        size_t sweepAt = 0;
    };

    Ring& RingOf(uint32_t queue);
    EntryRing& SweepIfLong(uint32_t queue);
    void Announce(uint32_t queue);
    std::unique_lock<Mutex> Lock(uint32_t ifAnyOf = 0);

    alignas(kFalseSharingRange) Atomic<uint32_t> m_nonEmpty{0};
    uint32_t m_rivals;
    alignas(kFalseSharingRange) Mutex m_mutex;
    uint64_t m_nextOrder = 1;
    Atomic<uint64_t> m_topRank{0};
    std::array<Ring, std::countr_zero(uint32_t{kFirstAttachedQueue}) + kMaximumAttachedThreads> m_rings;
    Shuffler m_shuffler;
    std::function<bool(Entry)> m_isStale;
};

}  // namespace chika::jobs::detail
