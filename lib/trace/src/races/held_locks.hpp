#pragma once

#include "graph/work_graph.hpp"
#include "races/order_graph.hpp"

namespace chika::trace::detail {

// Builds the immutable linked lists of lock holds in an order graph. A list is identified by the index of its first
// link, or by kNone if it is empty.
class HeldLocks {
public:
    // Who took a lock before `knownFromNs` is not certain.
    HeldLocks(const Trace& trace, const WorkGraph& graph, int64_t knownFromNs, OrderGraph& order);

    // Returns the holds whose holder is unknown. It may be any thread, or any job from before the recording.
    uint32_t FromTheStart() const { return m_fromTheStart; }
    uint32_t With(uint32_t list, uint32_t hold);
    // Returns the list without the holds that have ended.
    uint32_t StillHeld(uint32_t list, int64_t nowNs) { return Filter(list, nowNs, false); }
    // Adds to a job's list the holds of the code that scheduled or cancelled it. Only holds that have not ended, and
    // during which the holder may wait for the job, are added.
    uint32_t Inherit(uint32_t makersList, int64_t nowNs, uint32_t jobsList);
    void NoteAccess(uint32_t node);
    // Called when the lock is released at `position`. Removes the hold from each access that is not ordered before that
    // point, because the holder did not wait for that access's job.
    void Release(uint32_t hold, uint32_t position);

private:
    bool WasTakenUnseen(uint32_t hold) const;
    bool MarkBefore(uint32_t position, uint32_t firstNode, uint32_t mark);
    uint32_t Filter(uint32_t list, int64_t nowNs, bool forNewJob);

    const std::vector<LockHold>& m_holds;
    const std::vector<bool> m_keptAcrossWaits;
    const int64_t m_knownFromNs;
    OrderGraph& m_order;
    std::map<uint32_t, std::vector<uint32_t>> m_accessesUnder;  // the holds that jobs may have inherited
    std::vector<uint32_t> m_marks;                              // for each node
    size_t m_steps = 0;
    uint32_t m_fromTheStart = kNone;
};

}  // namespace chika::trace::detail
