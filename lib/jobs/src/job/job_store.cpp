#include "job/job_store.hpp"

#include "platform/clock.hpp"

#include <algorithm>
#include <cmath>

namespace chika::jobs::detail {

JobStore::JobStore(JobSystemCreateInfo settings, const Tuning& tuning, uint32_t threadCount, uint32_t firstGeneration)
    : m_ticksPerMicrosecond(static_cast<uint64_t>(std::ceil(1000 / NanosecondsPerTick()))),
      // With no workers, or with a seed, the order must not depend on the clock.
      m_costs(settings.workerCount != 0 && settings.shuffleSeed == 0, m_ticksPerMicrosecond, settings.workerCount + 1),
      m_settings(std::move(settings)),
      m_tuning(tuning),
      m_edges(EndState::kEdgeLimit, m_settings.allocator),
      // Each loop has a range, and a thread's ring of ranges doubles when it is half full.
      m_ranges((1U << 21) + 4 * m_settings.jobCapacity, m_settings.allocator),
      m_slots(m_settings.jobCapacity, threadCount, firstGeneration, tuning.mostExtraSlots),
      m_failures(m_slots),
      m_ancestry(m_slots) {}

bool JobStore::AllocateSlots() {
    return m_costs.IsMapped() && m_edges.IsMapped() && m_ranges.IsMapped() && m_slots.Allocate();
}

// An empty range may be refilled, but its owner then pushes a new entry for it.
bool JobStore::IsStaleRange(Entry entry) const {
    ChunkRange& range = RangeOf(entry);
    if (!range.Users().IsHeld(Unpack(entry).generation)) return true;
    return range.Chunks().Load().Size() == 0 && !range.IsOrphaned();
}

// Returns how many edges are left. The first always stays, because other threads link new edges to it.
uint64_t JobStore::SweepList(uint32_t first) const {
    uint64_t left = 1;
    Edge* kept = &EdgeAt(first);
    while (const uint32_t id = kept->Next()) {
        Edge& edge = EdgeAt(id);
        if (IsLive(edge)) {
            kept = &edge;
            ++left;
        } else {
            kept->SetNext(edge.Next());
            edge.Vacate();
        }
    }
    return left;
}

void JobStore::NoteDeadEdges(uint32_t count) {
    const uint64_t limit =
        std::max<uint64_t>(m_tuning.leastDeadEdgesToSweep, m_slots.UsedCount() + m_edgesAfterSweep.load(kRelaxed));
    if (m_deadEdges.fetch_add(count, kRelaxed) + count < limit) return;
    if (m_deadEdges.exchange(0, kRelaxed) < limit) return;  // another thread is sweeping
    uint64_t left = 0;
    m_slots.ForEachUsed(
        [&](Slot& slot) { WithEdgesHeld(slot, slot.Generation(), [&](uint32_t first) { left += SweepList(first); }); });
    m_edgesAfterSweep.store(left, kRelaxed);
}

}  // namespace chika::jobs::detail
