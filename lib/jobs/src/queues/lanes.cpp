#include "queues/lanes.hpp"

#include <algorithm>
#include <bit>

namespace chika::jobs::detail {
namespace {

constexpr size_t kLeastSweepSize = 64;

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
    const uint32_t after = QueueOf(lane).items.empty() ? before & ~lane : before | lane;
    if (after != before) m_nonEmpty.store(after, kSeqCst);
}

void Lanes::Push(Lane lane, std::span<const Entry> entries) {
    const std::lock_guard lock(m_mutex);
    Queue& queue = QueueOf(lane);
    if (queue.items.size() >= std::max(queue.sweepAt, kLeastSweepSize)) {
        std::erase_if(queue.items, [&](const Item& item) { return m_isStale(item.entry); });
        queue.sweepAt = 2 * queue.items.size();
    }
    for (const Entry entry : entries) queue.items.push_back({entry, m_nextOrder++});
    Announce(lane);
}

void Lanes::Unpop(Lane lane, Entry entry) {
    const std::lock_guard lock(m_mutex);
    auto& items = QueueOf(lane).items;
    if (IsNewestFirst(lane)) {
        items.push_back({entry, m_nextOrder++});
    } else {
        items.push_front({entry, 0});
    }
    Announce(lane);
}

Entry Lanes::Pop(uint32_t lanes) {
    if ((NonEmpty() & lanes) == 0) return 0;
    const std::lock_guard lock(m_mutex);
    const bool newestFirst = IsNewestFirst(lanes);
    const auto rank = [&](uint32_t lane) {
        const auto& items = QueueOf(lane).items;
        return newestFirst ? ~items.back().order : items.front().order;
    };
    uint32_t best = 0;
    for (uint32_t left = m_nonEmpty.load(kRelaxed) & lanes; left != 0; left &= left - 1) {
        const uint32_t lane = 1U << std::countr_zero(left);
        if (best == 0 || rank(lane) < rank(best)) best = lane;
    }
    if (best == 0) return 0;

    auto& items = QueueOf(best).items;
    const Entry entry = (newestFirst ? items.back() : items.front()).entry;
    if (newestFirst) {
        items.pop_back();
    } else {
        items.pop_front();
    }
    Announce(best);
    return entry;
}

uint32_t Lanes::PopOverflow(std::span<Entry> out) {
    const std::lock_guard lock(m_mutex);
    auto& items = QueueOf(kOverflowLane).items;
    uint32_t count = 0;
    for (; count < out.size() && !items.empty(); items.pop_front()) out[count++] = items.front().entry;
    Announce(kOverflowLane);
    return count;
}

void Lanes::Peek(std::vector<Entry>& out) const {
    if (NonEmpty() == 0) return;
    const std::lock_guard lock(m_mutex);
    for (const Queue& queue : m_queues) {
        for (const Item& item : queue.items) out.push_back(item.entry);
    }
}

}  // namespace chika::jobs::detail
