#include "races/held_locks.hpp"

namespace chika::trace::detail {

HeldLocks::HeldLocks(const Trace& trace, const WorkGraph& graph, int64_t knownFromNs,
                     std::vector<OrderGraph::HeldLock>& links)
    : m_holds(trace.lockHolds), m_keptAcrossWaits(HoldsKeptAcrossWaits(trace, graph)), m_links(links) {
    for (uint32_t index = 0; index < m_holds.size(); ++index) {
        const LockHold& hold = m_holds[index];
        const bool takenUnseen = hold.thread == kNone || hold.range.startNs < knownFromNs;
        if (takenUnseen && hold.range.endNs >= knownFromNs - kClockSlackNs)
            m_fromTheStart = With(m_fromTheStart, index);
    }
}

uint32_t HeldLocks::With(uint32_t list, uint32_t hold) {
    m_links.push_back({hold, list});
    return static_cast<uint32_t>(m_links.size() - 1);
}

uint32_t HeldLocks::Filter(uint32_t list, int64_t nowNs, bool forNewJob) {
    constexpr size_t kMostHeld = 256;
    std::vector<uint32_t> kept;
    size_t count = 0;
    for (uint32_t each = list; each != kNone && count < kMostHeld; each = m_links[each].next, ++count) {
        const uint32_t hold = m_links[each].hold;
        if (m_holds[hold].range.endNs >= nowNs && (!forNewJob || m_keptAcrossWaits[hold])) kept.push_back(hold);
    }
    if (kept.size() == count) return list;
    list = kNone;
    for (const uint32_t hold : kept) list = With(list, hold);
    return list;
}

}  // namespace chika::trace::detail
