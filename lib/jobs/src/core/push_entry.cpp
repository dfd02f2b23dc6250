#include "core/push_entry.hpp"

#include <algorithm>
#include <array>

namespace chika::jobs::detail {

void PushShared(Context& context, Entry entry, Traits traits) {
    Runtime& runtime = context.runtime;
    const Lane lane = LaneFor(traits);
    runtime.lanes.Push(lane, {&entry, 1});
    if ((lane & kMainLanes) != 0) {
        runtime.sleepers.Wake(0);
    } else if (lane != kLowLane || runtime.lowTokens.AnyFree()) {
        runtime.sleepers.Notify();
    }
}

void SpillAndPush(Context& context, Entry entry) {
    Runtime& runtime = context.runtime;
    if (context.shuffler.IsOn()) return runtime.lanes.Push(kOverflowLane, {&entry, 1});
    do {
        std::array<Entry, 256> oldest{};
        const auto end = oldest.begin() + context.deque.Steal(oldest);
        const auto live = std::remove_if(oldest.begin(), end, [&](Entry old) { return IsStale(runtime, old); });
        if (live != oldest.begin()) runtime.lanes.Push(kOverflowLane, {oldest.begin(), live});
    } while (!context.deque.Push(entry));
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
