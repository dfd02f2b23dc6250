#pragma once

#include <span>

#include "results/results.hpp"

namespace chika::bench {

// Gives the cases of a scenario that do equal work one serial time, the middle one of those that they have. Then of two
// such cases the slower never has the higher speedup. Cases on the serial engine take its samples too.
void ShareSerialTimes(std::span<Case> cases);

}  // namespace chika::bench
