#pragma once

#include "races/order_graph.hpp"

namespace chika::trace::detail {

// A rival of an access is a later one to its resource, if either writes. All past `lastNode` are ordered after it.
struct RivalSpan {
    uint32_t node;
    uint32_t lastNode;
};

// By node, for each access that may have an unordered rival.
std::vector<RivalSpan> RivalSpans(const Trace& trace, const OrderGraph& order);

}  // namespace chika::trace::detail
