// The kernels that tasks run as their work. A busy kernel runs a fixed number of iterations, because spinning until a
// deadline would hide the time lost to preemption.
#pragma once

#include <cstdint>

#include "results/results.hpp"
#include "scenario/scenario.hpp"

namespace chika::bench {

// Call before any thread runs the kernel.
void PrepareKernel(Kernel kernel);
// The iterations, or for Sleep the nanoseconds, that take `timeNs`.
uint64_t AmountFor(Kernel kernel, double timeNs, const Calibration& calibration);
void RunKernel(Kernel kernel, uint64_t amount);

}  // namespace chika::bench
