// Brings a new process to the state that a long-running program is in. Every engine gets the same.
#pragma once

#include <cstdint>

#include "results/results.hpp"

namespace chika::bench {

// Stops malloc from giving freed memory back to the system. An engine that allocates its tasks would otherwise pay for
// fresh pages in every repetition, which can triple its time.
void KeepFreedMemory();

// Moves the other running threads off the caller's CPU, and leaves them free to move again. Linux may start a thread
// beside its creator, and take longer than a whole measurement to part them.
void SpreadThreads();

// What the machine can give any scheduler just now: the same work on each of several plain threads, against one.
double PlainThreadSpeedup(uint32_t threads, const Calibration& calibration);
// False if another program, or another virtual machine, is using one of two cores. It takes about 12 ms.
bool HasTwoFreeCores(const Calibration& calibration);

}  // namespace chika::bench
