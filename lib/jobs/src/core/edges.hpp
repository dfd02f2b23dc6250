// A job's list of dependents, other than at its end.
#pragma once

#include "core/runtime.hpp"

namespace chika::jobs::detail {

// `seen` is the job's last known state. False, with `seen` saying why, if the job is no longer unfinished.
CHIKA_INLINE bool AddEdge(EdgeArena::Item item, Slot& slot, uint32_t generation, Entry dependent, EndState& seen) {
    Edge& edge = *item.record;
    CHIKA_ASSERT(edge.IsVacant());
    edge.dependent.store(dependent, kRelaxed);
    if (slot.end.Link(generation, item.id, [&](uint32_t next) { edge.next.store(next, kRelaxed); }, seen)) return true;
    edge.Vacate();
    return false;
}

// Whether the dependent is still waiting for the job. Once it is not, it never is again.
inline bool IsLiveEdge(const Runtime& runtime, const Edge& edge) {
    const JobHandle job = Unpack(edge.dependent.load(kRelaxed));
    return runtime.slots[job.index].start.Load().Is(job.generation, StartState::kCreated);
}

// For any thread: calls `visit` with the first edge of an unfinished job, and keeps the job's end from following any
// edge until it returns. False if the job is not unfinished.
template <class Visit>
bool WithEdgesHeld(Slot& slot, uint32_t generation, Visit visit) {
    EndState seen = slot.end.Load();
    if (!seen.IsUnfinished(generation) || seen.FirstEdge() == 0) return seen.IsUnfinished(generation);
    const WaiterList::Locked lock(slot.waiters);
    if (!slot.end.AdmitWaiters(generation, seen)) return false;
    visit(seen.FirstEdge());
    return true;
}

// For any thread: visits the parent and the dependents. False if the job was not unfinished throughout, and then what
// was visited means nothing.
template <class VisitParent, class VisitDependent>
bool ForEachFollower(const Runtime& runtime, JobHandle job, VisitParent visitParent, VisitDependent visitDependent) {
    Slot* slot = runtime.slots.Find(job);
    const auto visitEdges = [&](uint32_t first) {
        for (uint32_t id = first; id != 0; id = runtime.edges[id].next.load(kRelaxed)) {
            visitDependent(runtime.edges[id].dependent.load(kRelaxed));
        }
    };
    if (slot == nullptr || !WithEdgesHeld(*slot, job.generation, visitEdges)) return false;
    if (slot->GetTraits().HasParent())
        visitParent(Pack(runtime.slots.HandleOf(runtime.slots[slot->parent.load(kAcquire)])));
    return slot->end.Load().IsUnfinished(job.generation);
}

// A job that is cancelled leaves its edges with its prerequisites, which it does not know. Once there may be more of
// those than of all else, they are swept out.
void NoteDeadEdges(Runtime& runtime, uint32_t count);

}  // namespace chika::jobs::detail
