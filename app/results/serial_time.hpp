#pragma once

#include <span>

#include "results/results.hpp"

namespace chika::bench {

// Gives all cases of a scenario that do equal work the same serial time: the median of their own serial times. This
// way, a slower case never shows a higher speedup than a faster one. Cases on the serial engine also take the samples
// behind that time.
void ShareSerialTimes(std::span<Case> cases);

}  // namespace chika::bench
