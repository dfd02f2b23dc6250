// Measuring a graph's nodes, and ranking them by the work that lies ahead of each.
#pragma once

#include "features/graph_data.hpp"
#include "worker/runtime.hpp"

namespace chika::jobs::detail {

// For the start of each run. It ranks the nodes anew if that is due.
void PlanRun(GraphData& graph, const NameCosts& names);

// Timing a tiny node costs a good part of what the node does, so each run times only a few of those.
inline bool IsTimedInThisRun(const GraphData& graph, uint32_t node) {
    constexpr uint32_t kRunsBetweenTimings = 16;
    const NodeCost& cost = graph.costs[node];
    return cost.isRanked || cost.mayBeLong || (graph.runCount + node) % kRunsBetweenTimings == 0;
}

// The node and its children have taken that long.
void NoteNodeTime(GraphData& graph, uint32_t node, uint64_t ticks, const NameCosts& names);

}  // namespace chika::jobs::detail
