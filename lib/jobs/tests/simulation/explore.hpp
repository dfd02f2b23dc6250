#pragma once

#include "machine.hpp"

#include <cstdint>

namespace chika::jobs::simulation {

// Runs the workloads, the settings and the interleaving that the seed stands for. Exits the process if they fail.
void Explore(uint64_t seed, Fault fault);

}  // namespace chika::jobs::simulation
