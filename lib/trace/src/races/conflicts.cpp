// A single path through the graph proves cheaply that most pairs of accesses are ordered: A comes before B if A leads
// to a node of the path, and that node or a later one leads to B. In a game, the path through each frame's last wait
// orders all pairs from different frames.
#include "races/conflicts.hpp"

namespace chika::trace::detail {
namespace {

// Returns the path that covers the greatest total length of spans, with its last node first.
std::vector<uint32_t> HeaviestPath(const OrderGraph& order, std::span<const ConflictSpan> spans) {
    std::vector<uint64_t> weights(order.nodes.size(), 1);
    for (const ConflictSpan& span : spans) weights[span.node] += span.lastNode - span.node;
    const auto heaviestBefore = [&](uint32_t node) {
        const std::span<const uint32_t> before = order.Before(node);
        return before.empty() ? kNone : std::ranges::max(before, {}, [&](uint32_t each) { return weights[each]; });
    };
    for (uint32_t node = 0; node < weights.size(); ++node) {
        if (const uint32_t before = heaviestBefore(node); before != kNone) weights[node] += weights[before];
    }
    std::vector<uint32_t> path;
    auto node = static_cast<uint32_t>(std::ranges::max_element(weights) - weights.begin());
    for (; node != kNone; node = heaviestBefore(node)) path.push_back(node);
    return path;
}

// Holds two lists for each resource: all accesses, which conflict with a write, and only the writes, which conflict
// with a read.
struct Conflicts {
    Conflicts(const Trace& trace, const OrderGraph& order) {
        std::vector<IndexLists::Pair> pairs;
        for (uint32_t node = 0; node < order.nodes.size(); ++node) {
            if (order.nodes[node].access == kNone) continue;
            const Access& access = trace.accesses[order.nodes[node].access];
            pairs.emplace_back(access.resource * 2, node);
            if (access.writes) pairs.emplace_back(access.resource * 2 + 1, node);
        }
        lists = IndexLists(trace.names.size() * 2, pairs);
    }

    std::span<const uint32_t> Of(const Access& access) const {
        return lists[access.resource * 2 + (access.writes ? 0 : 1)];
    }

    IndexLists lists;
};

void ShortenAlong(std::span<const uint32_t> path, const Trace& trace, const OrderGraph& order,
                  const Conflicts& conflicts, std::vector<ConflictSpan>& spans) {
    // Places on the path are its nodes' numbers plus one.
    std::vector<uint32_t> reachedFrom(order.nodes.size(), 0);
    std::vector<uint32_t> reaches(order.nodes.size(), kNone);
    for (const uint32_t node : path) reachedFrom[node] = reaches[node] = node + 1;
    for (uint32_t node = 0; node < order.nodes.size(); ++node) {
        for (const uint32_t before : order.Before(node))
            reachedFrom[node] = std::max(reachedFrom[node], reachedFrom[before]);
    }
    for (auto node = static_cast<uint32_t>(order.nodes.size()); node-- > 0;) {
        for (const uint32_t before : order.Before(node)) reaches[before] = std::min(reaches[before], reaches[node]);
    }

    // For each list of conflicts, entry i is the minimum of reachedFrom over the list's nodes from i on.
    std::map<const uint32_t*, std::vector<uint32_t>> earliestOfList;
    for (ConflictSpan& span : spans) {
        const std::span<const uint32_t> list = conflicts.Of(trace.accesses[order.nodes[span.node].access]);
        std::vector<uint32_t>& earliest = earliestOfList[list.data()];
        if (earliest.empty()) {
            earliest.resize(list.size());
            uint32_t least = kNone;
            for (size_t index = list.size(); index-- > 0;)
                earliest[index] = least = std::min(least, reachedFrom[list[index]]);
        }
        const auto unordered =
            static_cast<size_t>(std::ranges::lower_bound(earliest, reaches[span.node]) - earliest.begin());
        span.lastNode = std::min(span.lastNode, unordered == 0 ? 0 : list[unordered - 1]);
    }
    std::erase_if(spans, [](ConflictSpan span) { return span.lastNode <= span.node; });
}

uint64_t TotalLength(std::span<const ConflictSpan> spans) {
    uint64_t length = 0;
    for (const ConflictSpan& span : spans) length += span.lastNode - span.node;
    return length;
}

}  // namespace

std::vector<ConflictSpan> ConflictSpans(const Trace& trace, const OrderGraph& order) {
    const Conflicts conflicts(trace, order);
    std::vector<ConflictSpan> spans;
    for (uint32_t node = 0; node < order.nodes.size(); ++node) {
        if (order.nodes[node].access == kNone) continue;
        const std::span<const uint32_t> list = conflicts.Of(trace.accesses[order.nodes[node].access]);
        if (!list.empty() && list.back() > node) spans.push_back({node, list.back()});
    }
    // Each further path can order another independent chain of work, such as a render thread's.
    constexpr int kMostPaths = 8;
    for (int round = 0; round < kMostPaths && !spans.empty(); ++round) {
        const uint64_t before = TotalLength(spans);
        ShortenAlong(HeaviestPath(order, spans), trace, order, conflicts, spans);
        const uint64_t after = TotalLength(spans);
        if (after < order.nodes.size() * 1024 || after > before / 10 * 9) break;
    }
    return spans;
}

}  // namespace chika::trace::detail
