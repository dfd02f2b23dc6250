#pragma once

#include <vector>

#include "measure/point.hpp"

namespace chika::bench {

struct ShardPoints {
    std::vector<Point> points;
    bool splitsRivals = false;
};

// Every point goes to exactly one shard, with all its engines and thread counts. Rivals, which are points of one
// scenario that do the same work, as at different grains, go to the same shard unless that would leave another idle.
ShardPoints TakeShard(std::vector<Point> all, Shard shard);

}  // namespace chika::bench
