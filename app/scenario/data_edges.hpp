#pragma once

#include <vector>

#include "scenario/scenario.hpp"

namespace chika::bench {

// Adds to each node's `after` the dependencies that its reads and writes imply, by the same rule as JobGraph. A reader
// comes after the last earlier writer of the data. A writer comes after all readers since the last writer, or after
// that writer if there are none.
void AddDataEdges(std::vector<Node>& nodes);

}  // namespace chika::bench
