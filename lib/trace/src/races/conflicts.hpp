#pragma once

#include "races/order_graph.hpp"

namespace chika::trace::detail {

// A conflict of an access is a later one to its resource, if either writes. All past `lastNode` are ordered after it.
struct ConflictSpan {
    uint32_t node;
    uint32_t lastNode;
};

// By node, for each access that may have an unordered conflict.
std::vector<ConflictSpan> ConflictSpans(const Trace& trace, const OrderGraph& order);

}  // namespace chika::trace::detail
