// The happens-before order that a program guarantees between its accesses, whatever order they had in the recording.
#pragma once

#include <chika/trace/trace.hpp>

namespace chika::trace::detail {

// Each node comes after all that it has edges from. A node is an access, or a place where paths meet.
struct OrderGraph {
    // The locks that are held at an access form a linked list in `heldLocks`.
    struct HeldLock {
        uint32_t hold;
        uint32_t next;
    };
    struct Node {
        uint32_t firstEdge;
        uint32_t access = kNone;
        uint32_t heldLocks = kNone;
    };

    std::span<const uint32_t> Before(uint32_t node) const {
        const size_t end = node + size_t{1} < nodes.size() ? nodes[node + 1].firstEdge : edges.size();
        return std::span(edges).subspan(nodes[node].firstEdge, end - nodes[node].firstEdge);
    }

    std::vector<Node> nodes;
    std::vector<uint32_t> edges;
    std::vector<HeldLock> heldLocks;
};

// If the recording cannot tell what a job depended on, the job is ordered after everything that had ended.
OrderGraph BuildOrderGraph(const Trace& trace, TimeRange range);

}  // namespace chika::trace::detail
