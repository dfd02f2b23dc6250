// The guard against a busy machine.
#pragma once

#include <cstdint>

#include "results/results.hpp"

namespace chika::bench {

// What the machine can give any scheduler just now: the same work on each of several plain threads, against one.
double PlainThreadSpeedup(uint32_t threads, const Calibration& calibration);
// False if another program, or another virtual machine, is using one of two cores. It takes about 12 ms.
bool HasTwoFreeCores(const Calibration& calibration);

}  // namespace chika::bench
