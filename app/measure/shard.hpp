#pragma once

#include <vector>

#include "measure/point.hpp"

namespace chika::bench {

struct ShardPoints {
    std::vector<Point> points;
    bool splitsRivals = false;
};

// Returns the points that belong to one shard. Each point goes to exactly one shard, with all its engines and thread
// counts. Rivals are points of one scenario that do the same work, for example at different grains. They stay in the
// same shard, unless that would leave another shard empty.
ShardPoints TakeShard(std::vector<Point> all, Shard shard);

}  // namespace chika::bench
