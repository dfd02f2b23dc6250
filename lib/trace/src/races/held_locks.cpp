#include "races/held_locks.hpp"

namespace chika::trace::detail {

HeldLocks::HeldLocks(const Trace& trace, const WorkGraph& graph, int64_t knownFromNs, OrderGraph& order)
    : m_holds(trace.lockHolds),
      m_keptAcrossWaits(HoldsKeptAcrossWaits(trace, graph)),
      m_knownFromNs(knownFromNs),
      m_order(order) {
    for (uint32_t hold = 0; hold < m_holds.size(); ++hold) {
        if (WasTakenUnseen(hold) && m_holds[hold].range.endNs >= knownFromNs - kClockSlackNs)
            m_fromTheStart = With(m_fromTheStart, hold);
    }
}

bool HeldLocks::WasTakenUnseen(uint32_t hold) const {
    return m_holds[hold].thread == kNone || m_holds[hold].range.startNs < m_knownFromNs;
}

uint32_t HeldLocks::With(uint32_t list, uint32_t hold) {
    m_order.heldLocks.push_back({hold, list});
    return static_cast<uint32_t>(m_order.heldLocks.size() - 1);
}

uint32_t HeldLocks::Inherit(uint32_t makersList, int64_t nowNs, uint32_t jobsList) {
    uint32_t list = Filter(makersList, nowNs, true);
    for (uint32_t each = StillHeld(jobsList, nowNs); each != kNone; each = m_order.heldLocks[each].next)
        list = With(list, m_order.heldLocks[each].hold);
    return list;
}

uint32_t HeldLocks::Filter(uint32_t list, int64_t nowNs, bool forNewJob) {
    constexpr size_t kMostHeld = 256;
    std::vector<uint32_t> kept;
    size_t count = 0;
    uint32_t each = list;
    for (; each != kNone && count < kMostHeld; each = m_order.heldLocks[each].next, ++count) {
        const uint32_t hold = m_order.heldLocks[each].hold;
        if (m_holds[hold].range.endNs >= nowNs && (!forNewJob || m_keptAcrossWaits[hold])) kept.push_back(hold);
    }
    if (kept.size() == count && each == kNone) return list;
    list = kNone;
    for (const uint32_t hold : kept) list = With(list, hold);
    return list;
}

void HeldLocks::NoteAccess(uint32_t node) {
    for (uint32_t each = m_order.nodes[node].heldLocks; each != kNone; each = m_order.heldLocks[each].next) {
        const uint32_t hold = m_order.heldLocks[each].hold;
        if (m_keptAcrossWaits[hold] && !WasTakenUnseen(hold)) m_accessesUnder[hold].push_back(node);
    }
}

void HeldLocks::Release(uint32_t hold, uint32_t position) {
    const auto accesses = m_accessesUnder.extract(hold);
    if (!accesses || !MarkBefore(position, accesses.mapped().front(), hold)) return;
    for (const uint32_t node : accesses.mapped()) {
        if (m_marks[node] == hold) continue;
        uint32_t& list = m_order.nodes[node].heldLocks;
        for (uint32_t each = std::exchange(list, kNone); each != kNone; each = m_order.heldLocks[each].next) {
            ++m_steps;
            if (m_order.heldLocks[each].hold != hold) list = With(list, m_order.heldLocks[each].hold);
        }
    }
}

// Marks the nodes from `firstNode` on that come before `position`. Gives up and returns false if so many locks are held
// at once that the cost would no longer be linear in the trace's length.
bool HeldLocks::MarkBefore(uint32_t position, uint32_t firstNode, uint32_t mark) {
    if (m_steps > 100 * m_order.edges.size()) return false;
    m_marks.resize(m_order.nodes.size(), kNone);
    for (std::vector<uint32_t> open{position}; !open.empty(); ++m_steps) {
        const uint32_t node = open.back();
        open.pop_back();
        if (node == kNone || node < firstNode || std::exchange(m_marks[node], mark) == mark) continue;
        open.insert(open.end(), m_order.Before(node).begin(), m_order.Before(node).end());
    }
    return true;
}

}  // namespace chika::trace::detail
