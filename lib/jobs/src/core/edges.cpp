#include "core/edges.hpp"

#include <algorithm>

namespace chika::jobs::detail {
namespace {

// The first edge stays, since other threads link new ones to it. Gives how many are left.
uint64_t SweepList(Runtime& runtime, uint32_t first) {
    uint64_t left = 1;
    Edge* kept = &runtime.edges[first];
    while (const uint32_t id = kept->next.load(kRelaxed)) {
        Edge& edge = runtime.edges[id];
        if (IsLiveEdge(runtime, edge)) {
            kept = &edge;
            ++left;
        } else {
            kept->next.store(edge.next.load(kRelaxed), kRelaxed);
            edge.Vacate();
        }
    }
    return left;
}

}  // namespace

void NoteDeadEdges(Runtime& runtime, uint32_t count) {
    const uint64_t limit = std::max<uint64_t>(runtime.tuning.leastDeadEdgesToSweep,
                                              runtime.slots.UsedCount() + runtime.edgesAfterSweep.load(kRelaxed));
    if (runtime.deadEdges.fetch_add(count, kRelaxed) + count < limit) return;
    if (runtime.deadEdges.exchange(0, kRelaxed) < limit) return;  // another thread is sweeping
    uint64_t left = 0;
    runtime.slots.ForEachUsed([&](Slot& slot) {
        WithEdgesHeld(slot, slot.Generation(), [&](uint32_t first) { left += SweepList(runtime, first); });
    });
    runtime.edgesAfterSweep.store(left, kRelaxed);
}

}  // namespace chika::jobs::detail
