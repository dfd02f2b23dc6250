#pragma once

#include "scenario/scenario.hpp"
#include "support/random.hpp"

namespace chika::bench {

// One cost in nanoseconds, from a distribution whose mean is `work.timeNs`. Bit for bit the same on every platform.
double DrawCost(const Work& work, Random& random);

}  // namespace chika::bench
