#include "core/push_entry.hpp"

#include <algorithm>
#include <array>

namespace chika::jobs::detail {

void PushShared(Context& context, Entry entry, Traits traits) {
    Runtime& runtime = context.runtime;
    const Lane lane = LaneFor(traits);
    if (lane == kLowLane && !runtime.hasHadLowJobs.load(kSeqCst)) runtime.hasHadLowJobs.store(true, kSeqCst);
    if (lane != kWorkerLane && lane != kLowLane) {
        runtime.lanes.Push(lane, {&entry, 1});
    } else if (!DequeFor(context, lane).Push(entry)) {
        SpillAndPush(context, lane, entry);
    }
    lane == kHighLane ? NotifyOfNewWork(context) : NotifyOf(runtime, lane);
}

// A thread that has just been woken passes that on for the first few things that it spawns, even while others search.
// Those have been woken for other work, so a tree of forks would otherwise wake the pool one or two at a time.
CHIKA_NOINLINE void WakeForNewWork(Context& context) {
    if (context.wakeUpsToGive == 0) return context.runtime.sleepers.Notify();
    --context.wakeUpsToGive;
    context.runtime.sleepers.WakeOne();
}

void NotifyOf(Runtime& runtime, Lane lane) {
    if ((lane & kMainLanes) != 0) {
        runtime.sleepers.Wake(0);
    } else if ((lane & (kOverflowLane | kHighLane)) != 0 || runtime.workerCount == 0) {
        runtime.sleepers.Notify();
    } else if (lane != kLowLane || runtime.lowTokens.AnyFree()) {
        runtime.sleepers.NotifyWorkers();
    }
}

void SpillAndPush(Context& context, Lane lane, Entry entry) {
    Runtime& runtime = context.runtime;
    WorkDeque& deque = DequeFor(context, lane);
    if (deque.TakesNothing()) return runtime.lanes.Push(lane, {&entry, 1});
    do {
        std::array<Entry, 256> oldest{};
        const auto end = oldest.begin() + deque.Steal(oldest);
        const auto live = std::remove_if(oldest.begin(), end, [&](Entry old) { return IsStale(runtime, old); });
        if (live != oldest.begin()) runtime.lanes.Push(lane, {oldest.begin(), live});
    } while (!deque.Push(entry));
}

// An owner that refills an empty range, or gives one up, pushes a new entry for it.
bool IsStaleRange(const Runtime& runtime, Entry entry) {
    const ChunkRange& range = RangeOf(runtime, entry);
    if (!range.pins.IsHeld(Unpack(entry).generation)) return true;
    return range.span.Load().Size() == 0 && !range.orphaned.load(kAcquire);
}

JobHandle JobOf(const Runtime& runtime, Entry entry) {
    return Unpack(IsRange(entry) ? RangeOf(runtime, entry).loop.load(kAcquire) : entry);
}

}  // namespace chika::jobs::detail
