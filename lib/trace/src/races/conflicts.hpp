#pragma once

#include "races/order_graph.hpp"

namespace chika::trace::detail {

// An access conflicts with a later access to the same resource if either of them writes. All conflicts after `lastNode`
// are known to be ordered after `node`, so the search can stop there.
struct ConflictSpan {
    uint32_t node;
    uint32_t lastNode;
};

// Returns a span for each access that may have an unordered conflict, sorted by node.
std::vector<ConflictSpan> ConflictSpans(const Trace& trace, const OrderGraph& order);

}  // namespace chika::trace::detail
