#include "features/graph_costs.hpp"

#include <algorithm>

namespace chika::jobs::detail {

void PlanRun(GraphData& graph, const NameCosts& names) {
    // Small drifts are caught up with this often. A large change is followed in the next run.
    constexpr uint32_t kRunsBetweenPlans = 32;
    const uint32_t run = graph.runCount++;
    if (!names.IsOn() || (run > 1 && run % kRunsBetweenPlans != 0 && !graph.haveCostsChanged.load(kRelaxed))) return;
    graph.haveCostsChanged.store(false, kRelaxed);
    for (size_t left = graph.order.size(); left-- > 0;) {
        const uint32_t node = graph.order[left];
        float after = 0;
        for (const uint32_t next : graph.successors[node]) after = std::max(after, graph.costs[next].path);
        NodeCost& cost = graph.costs[node];
        const float typical = graph.typicalTicks[node];
        cost.path = typical + after;
        cost.isRanked = names.IsWorthRanking(typical);
        cost.isTiny = typical != 0 && names.IsTiny(typical);
        cost.mayBeLong = typical == 0 || (cost.isRanked && names[graph.labels[node].name].IsLong());
        // The node's loop and its other children are ranked by name, and this is what follows them.
        if (cost.isRanked) names[graph.labels[node].name].NoteAfter(after);
    }
}

void NoteNodeTime(GraphData& graph, uint32_t node, uint64_t ticks, const NameCosts& names) {
    const NodeCost& cost = graph.costs[node];
    float& typical = graph.typicalTicks[node];
    const float measured = std::max(static_cast<float>(ticks), 1.0F);
    const bool hasChanged =
        names.IsWorthRanking(std::max(measured, typical)) && (measured > 1.5F * typical || 1.5F * measured < typical);
    // A tiny node is timed so rarely that it must be believed at once when it has grown or shrunk.
    const float next = !cost.isRanked && (hasChanged || 2 * measured < typical) ? measured : Blend(typical, measured);
    if (next != typical) typical = next;  // other threads use the same cache line
    if (hasChanged || (names.IsLong(measured) && !cost.mayBeLong)) graph.haveCostsChanged.store(true, kRelaxed);
}

}  // namespace chika::jobs::detail
