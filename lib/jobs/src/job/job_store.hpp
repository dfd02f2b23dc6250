#pragma once

#include <chika/jobs/create_info.hpp>

#include "job/name_costs.hpp"
#include "job/shutdown_state.hpp"
#include "job/tuning.hpp"
#include "storage/ancestry.hpp"
#include "storage/chunk_range.hpp"
#include "storage/edge.hpp"
#include "storage/failures.hpp"
#include "storage/slot_pool.hpp"

#include <cstdint>

namespace chika::jobs::detail {

// The jobs of one running system, and the links between them. It knows nothing of threads or queues.
class JobStore {
public:
    // The worker count and the allocator in `settings` are real ones by now, and no longer "automatic".
    JobStore(JobSystemCreateInfo settings, const Tuning& tuning, uint32_t threadCount, uint32_t firstGeneration);
    // The rest of construction. Returns false if memory was refused.
    [[nodiscard]] bool AllocateSlots();

    [[nodiscard]] const JobSystemCreateInfo& Settings() const { return m_settings; }
    [[nodiscard]] const Tuning& GetTuning() const { return m_tuning; }
    [[nodiscard]] uint64_t TicksPerMicrosecond() const { return m_ticksPerMicrosecond; }
    [[nodiscard]] uint64_t TicksIn(uint64_t nanoseconds) const { return nanoseconds * m_ticksPerMicrosecond / 1000; }
    [[nodiscard]] ShutdownState& Shutdown() const { return m_shutdown; }
    [[nodiscard]] SlotPool& Slots() const { return m_slots; }
    [[nodiscard]] const NameCosts& Costs() const { return m_costs; }
    [[nodiscard]] Failures& GetFailures() { return m_failures; }
    [[nodiscard]] Ancestry& GetAncestry() { return m_ancestry; }

    [[nodiscard]] Edge& EdgeAt(uint32_t id) const { return m_edges[id]; }
    [[nodiscard]] ChunkRange& RangeOf(Entry entry) const { return m_ranges[Unpack(entry).index & ~kRangeBit]; }

    // Returns the job or loop that a queue's entry names. For a stale entry it may return any job.
    [[nodiscard]] JobHandle JobOf(Entry entry) const { return Unpack(IsRange(entry) ? RangeOf(entry).Loop() : entry); }
    // Whether there is nothing left to claim through the entry. It can then be dropped, since that never changes.
    [[nodiscard]] CHIKA_INLINE bool IsStale(Entry entry) const {
        if (IsRange(entry)) [[unlikely]] {
            return IsStaleRange(entry);
        }
        const JobHandle job = Unpack(entry);
        return !m_slots[job.index].Start().Load().Is(job.generation, StartState::kQueued);
    }

    // Whether the edge's dependent is still waiting for its prerequisites.
    [[nodiscard]] bool IsLive(const Edge& edge) const {
        const JobHandle job = Unpack(edge.Dependent());
        return m_slots[job.index].Start().Load().Is(job.generation, StartState::kCreated);
    }
    // A job that is cancelled does not know its prerequisites, so its edges stay in their lists. This counts such
    // edges, and sweeps them all out once there may be more of them than of slots and live edges together.
    void NoteDeadEdges(uint32_t count);

    // Visits the parent and the dependents of a job, from any thread. Returns false if the job ended meanwhile, and
    // then what was visited means nothing.
    template <class VisitParent, class VisitDependent>
    bool ForEachFollower(JobHandle job, VisitParent visitParent, VisitDependent visitDependent) const {
        Slot* slot = m_slots.Find(job);
        const auto visitEdges = [&](uint32_t first) {
            for (uint32_t id = first; id != 0; id = EdgeAt(id).Next()) visitDependent(EdgeAt(id).Dependent());
        };
        if (slot == nullptr || !WithEdgesHeld(*slot, job.generation, visitEdges)) return false;
        if (const Slot* parent = m_slots.ParentOf(*slot)) visitParent(Pack(m_slots.HandleOf(*parent)));
        return slot->End().Load().IsUnfinished(job.generation);
    }

    // Pumps are counted, so that a pump can leave the jobs that were scheduled during it to the next one.
    [[nodiscard]] uint32_t PumpEpoch() const { return m_pumpEpoch.load(kRelaxed); }
    uint32_t BeginPump() { return m_pumpEpoch.fetch_add(1, kRelaxed) + 1; }

    // True only the first time, so that a full pool is reported once.
    bool NoteFullPool() { return !m_wasFull.load(kRelaxed) && !m_wasFull.exchange(true, kRelaxed); }

private:
    friend class JobThread;
    friend struct DebuggerLayout;

    [[nodiscard]] bool IsStaleRange(Entry entry) const;
    uint64_t SweepList(uint32_t first) const;

    // Calls `visit` with the first edge of an unfinished job. Until it returns, the thread that ends the job is kept
    // from following any edge. Returns false if the job has ended.
    template <class Visit>
    static bool WithEdgesHeld(Slot& slot, uint32_t generation, Visit visit) {
        EndState seen = slot.End().Load();
        if (!seen.IsUnfinished(generation) || seen.FirstEdge() == 0) return seen.IsUnfinished(generation);
        const WaiterList::Locked lock(slot.Waiters());
        if (!slot.End().AdmitWaiters(generation, seen)) return false;
        visit(seen.FirstEdge());
        return true;
    }

    mutable ShutdownState m_shutdown;
    Atomic<uint32_t> m_pumpEpoch{0};
    const uint64_t m_ticksPerMicrosecond;
    NameCosts m_costs;
    const JobSystemCreateInfo m_settings;
    const Tuning m_tuning;
    EdgeArena m_edges;
    RangeArena m_ranges;
    mutable SlotPool m_slots;

    alignas(kFalseSharingRange) Atomic<bool> m_wasFull{false};
    Atomic<uint64_t> m_deadEdges{0};  // an upper bound, since the last sweep
    Atomic<uint64_t> m_edgesAfterSweep{0};
    Failures m_failures;
    alignas(kFalseSharingRange) Ancestry m_ancestry;
};

}  // namespace chika::jobs::detail
