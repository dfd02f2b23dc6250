#pragma once

#include <vector>

#include "scenario/scenario.hpp"

namespace chika::bench {

// Adds to each node's `after` the edges that follow from its data, by the rule of a JobGraph. A node that reads some
// data comes after the last earlier node that writes it. A node that writes it comes after the nodes that have read it
// since then, or after that writer if there are none.
void AddDataEdges(std::vector<Node>& nodes);

}  // namespace chika::bench
