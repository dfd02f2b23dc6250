#include "queues/lanes.hpp"

#include <algorithm>
#include <bit>

namespace chika::jobs::detail {
namespace {

constexpr size_t kLeastSweepSize = 64;
constexpr uint32_t kTriesBeforeSleep = 64;

bool IsNewestFirst(uint32_t lanes) {
    return (lanes & (kHighLanes | kMainHighLane)) != 0;
}

}  // namespace

Lane LaneFor(Traits traits) {
    const JobPriority priority = traits.Priority();
    if (traits.Target() == JobTarget::MainThread) {
        if (priority == JobPriority::Normal) return kMainLane;
        return priority == JobPriority::High ? kMainHighLane : kMainLowLane;
    }
    if (priority == JobPriority::Low) return kLowLane;
    const bool workerOnly = traits.Target() == JobTarget::WorkerOnly;
    if (priority == JobPriority::High) return workerOnly ? kHighWorkerLane : kHighLane;
    return workerOnly ? kWorkerLane : kOverflowLane;
}

Lanes::Queue& Lanes::QueueOf(uint32_t lane) {
    return m_queues[static_cast<size_t>(std::countr_zero(lane))];
}

// Only changes are written, so that a busy lane does not disturb the threads that poll the mask.
void Lanes::Announce(uint32_t lane) {
    const uint32_t before = m_nonEmpty.load(kRelaxed);
    const uint32_t after = QueueOf(lane).items.IsEmpty() ? before & ~lane : before | lane;
    if (after != before) m_nonEmpty.store(after, kSeqCst);
}

// Not locked if the lanes named are empty. Each try takes the lock's line from its holder, so the more rivals there
// are, the longer a taker stays away. None is quick to sleep: waking it takes as long as hundreds of turns at the lock.
std::unique_lock<Mutex> Lanes::Lock(uint32_t ifAnyOf) {
    uint32_t pauses = ifAnyOf != 0 ? m_rivals : 1;
    for (uint32_t tries = 0;; ++tries, pauses = std::min(2 * pauses, 8 * m_rivals)) {
        if (ifAnyOf != 0 && (NonEmpty() & ifAnyOf) == 0) return {};
        if (tries == kTriesBeforeSleep) return std::unique_lock(m_mutex);
        if (m_mutex.try_lock()) return {m_mutex, std::adopt_lock};
        for (uint32_t count = 0; count < pauses; ++count) platform::Pause();
    }
}

void Lanes::Push(Lane lane, std::span<const Entry> entries) {
    const auto lock = Lock();
    Queue& queue = QueueOf(lane);
    if (queue.items.Size() >= std::max(queue.sweepAt, kLeastSweepSize)) {
        queue.items.RemoveIf(std::ref(m_isStale));
        queue.sweepAt = 2 * queue.items.Size();
    }
    for (const Entry entry : entries) queue.items.PushBack({entry, m_nextOrder++});
    Announce(lane);
}

void Lanes::Unpop(Lane lane, Entry entry) {
    const std::lock_guard lock(m_mutex);
    EntryRing& items = QueueOf(lane).items;
    if (IsNewestFirst(lane)) {
        items.PushBack({entry, m_nextOrder++});
    } else {
        items.PushFront({entry, 0});
    }
    Announce(lane);
}

Entry Lanes::Pop(uint32_t lanes) {
    const auto lock = Lock(lanes);
    if (!lock) return 0;
    const bool newestFirst = IsNewestFirst(lanes);
    const auto rank = [&](uint32_t lane) {
        const EntryRing& items = QueueOf(lane).items;
        return newestFirst ? ~items.Back().order : items.Front().order;
    };
    uint32_t best = 0;
    for (uint32_t left = m_nonEmpty.load(kRelaxed) & lanes; left != 0; left &= left - 1) {
        const uint32_t lane = 1U << std::countr_zero(left);
        if (!newestFirst && m_shuffler.IsOn()) {
            const EntryRing& items = QueueOf(lane).items;
            std::swap(items.Front(), items[m_shuffler.Below(items.Size())]);
        }
        if (best == 0 || rank(lane) < rank(best)) best = lane;
    }
    if (best == 0) return 0;

    EntryRing& items = QueueOf(best).items;
    const Entry entry = newestFirst ? items.PopBack() : items.PopFront();
    Announce(best);
    return entry;
}

uint32_t Lanes::PopBatch(Lane lane, std::span<Entry> out) {
    const auto lock = Lock(lane);
    if (!lock) return 0;
    EntryRing& items = QueueOf(lane).items;
    uint32_t count = 0;
    while (count < out.size() && !items.IsEmpty()) out[count++] = items.PopFront();
    Announce(lane);
    return count;
}

size_t Lanes::Size(uint32_t lanes) {
    const auto lock = Lock(lanes);
    if (!lock) return 0;
    size_t size = 0;
    for (; lanes != 0; lanes &= lanes - 1) size += QueueOf(lanes).items.Size();
    return size;
}

}  // namespace chika::jobs::detail
