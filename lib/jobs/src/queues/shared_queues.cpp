#include "queues/shared_queues.hpp"

#include <algorithm>
#include <bit>

namespace chika::jobs::detail {
namespace {

constexpr size_t kLeastSweepSize = 64;
constexpr uint32_t kTriesBeforeSleep = 64;

bool IsNewestFirst(uint32_t queues) {
    return (queues & (kHighQueues | kMainHighQueue | kLeftHighQueue)) != 0;
}

}  // namespace

SharedQueue SharedQueueFor(Traits traits) {
    if (traits.AttachedNumber() != 0)
        return static_cast<SharedQueue>(kFirstAttachedQueue << (traits.AttachedNumber() - 1));
    const JobPriority priority = traits.Urgency();
    if (traits.Target() == JobTarget::MainThread) {
        if (priority == JobPriority::Normal) return kMainQueue;
        return priority == JobPriority::High ? kMainHighQueue : kMainLowQueue;
    }
    if (priority == JobPriority::Low) return kLowQueue;
    const bool workerOnly = traits.Target() == JobTarget::WorkerOnly;
    if (priority == JobPriority::High) return workerOnly ? kHighWorkerQueue : kHighQueue;
    return workerOnly ? kWorkerQueue : kOverflowQueue;
}

SharedQueues::Ring& SharedQueues::RingOf(uint32_t queue) {
    // The ring of kRankedQueue is the busiest. It comes first, so that it shares a cache line with the lock.
    const auto index = static_cast<size_t>(std::countr_zero(queue));
    constexpr auto kRanked = static_cast<size_t>(std::countr_zero(uint32_t{kRankedQueue}));
    return m_rings[index == kRanked ? 0 : index == 0 ? kRanked : index];
}

// Only changes are written, so that a busy queue does not disturb the threads that poll the mask.
void SharedQueues::Announce(uint32_t queue) {
    if (queue == kRankedQueue && !RingOf(queue).items.IsEmpty())
        m_topRank.store(RingOf(queue).items.Front().order, kRelaxed);
    const uint32_t before = m_nonEmpty.load(kRelaxed);
    const uint32_t after = RingOf(queue).items.IsEmpty() ? before & ~queue : before | queue;
    if (after != before) m_nonEmpty.store(after, kSeqCst);
}

// If `ifAnyOf` names some queues and they are all empty, this returns without the lock. Each try takes the lock's cache
// line from its holder, so the more rivals there are, the longer a thread pauses between tries. It sleeps only after
// many tries, because waking it takes as long as hundreds of turns at the lock.
std::unique_lock<Mutex> SharedQueues::Lock(uint32_t ifAnyOf) {
    uint32_t pauses = ifAnyOf != 0 ? m_rivals : 1;
    for (uint32_t tries = 0;; ++tries, pauses = std::min(2 * pauses, 8 * m_rivals)) {
        if (ifAnyOf != 0 && (NonEmpty() & ifAnyOf) == 0) return {};
        if (tries == kTriesBeforeSleep) return std::unique_lock(m_mutex);
        if (m_mutex.try_lock()) return {m_mutex, std::adopt_lock};
        for (uint32_t count = 0; count < pauses; ++count) platform::Pause();
    }
}

EntryRing& SharedQueues::SweepIfLong(uint32_t queue) {
    Ring& ring = RingOf(queue);
    if (ring.items.Size() >= std::max(ring.sweepAt, kLeastSweepSize)) {
        ring.items.RemoveIf(std::ref(m_isStale));
        if (queue >= kRankedQueue) ring.items.MakeHeap();
        ring.sweepAt = 2 * ring.items.Size();
    }
    return ring.items;
}

void SharedQueues::Push(SharedQueue queue, std::span<const Entry> entries) {
    CHIKA_ASSERT(queue < kRankedQueue);
    const auto lock = Lock();
    EntryRing& items = SweepIfLong(queue);
    for (const Entry entry : entries) items.PushBack({entry, m_nextOrder++});
    Announce(queue);
}

// Of two entries with the same rank, the older comes first.
void SharedQueues::PushRanked(SharedQueue queue, Entry entry, uint64_t rank) {
    CHIKA_ASSERT(queue >= kRankedQueue);
    const auto lock = Lock();
    SweepIfLong(queue).PushHeap({entry, rank - m_nextOrder++});
    Announce(queue);
}

void SharedQueues::Unpop(SharedQueue queue, Entry entry) {
    const std::lock_guard lock(m_mutex);
    EntryRing& items = RingOf(queue).items;
    if (IsNewestFirst(queue)) {
        items.PushBack({entry, m_nextOrder++});
    } else {
        items.PushFront({entry, 0});
    }
    Announce(queue);
}

Entry SharedQueues::Pop(uint32_t queues) {
    const auto lock = Lock(queues);
    if (!lock) return 0;
    const bool newestFirst = IsNewestFirst(queues);
    const bool isRanked = queues >= kRankedQueue && !newestFirst;
    const auto rank = [&](uint32_t queue) {
        const EntryRing& items = RingOf(queue).items;
        return newestFirst ? ~items.Back().order : isRanked ? ~items.Front().order : items.Front().order;
    };
    uint32_t best = 0;
    for (uint32_t left = m_nonEmpty.load(kRelaxed) & queues; left != 0; left &= left - 1) {
        const uint32_t queue = 1U << std::countr_zero(left);
        if (!newestFirst && !isRanked && m_shuffler.IsOn()) {
            const EntryRing& items = RingOf(queue).items;
            std::swap(items.Front(), items[m_shuffler.Below(items.Size())]);
        }
        if (best == 0 || rank(queue) < rank(best)) best = queue;
    }
    if (best == 0) return 0;

    EntryRing& items = RingOf(best).items;
    const Entry entry = newestFirst ? items.PopBack() : isRanked ? items.PopHeap() : items.PopFront();
    Announce(best);
    return entry;
}

uint32_t SharedQueues::PopBatch(SharedQueue queue, std::span<Entry> out) {
    const auto lock = Lock(queue);
    if (!lock) return 0;
    EntryRing& items = RingOf(queue).items;
    uint32_t count = 0;
    while (count < out.size() && !items.IsEmpty()) out[count++] = items.PopFront();
    Announce(queue);
    return count;
}

size_t SharedQueues::Size(uint32_t queues) {
    const auto lock = Lock(queues);
    if (!lock) return 0;
    size_t size = 0;
    for (; queues != 0; queues &= queues - 1) size += RingOf(queues).items.Size();
    return size;
}

}  // namespace chika::jobs::detail
