#pragma once

#include <cstdint>

namespace chika::profiler::detail {

#ifdef __linux__
constexpr bool kHasThreadCpuTime = true;
#else
constexpr bool kHasThreadCpuTime = false;
#endif

// Of the calling thread, if kHasThreadCpuTime. Each is a system call.
int64_t ThreadCpuNs() noexcept;
int64_t VoluntarySwitches() noexcept;

// Asks that the calling thread take no core from another as it wakes, while it keeps its usual share of the time.
void BecomeBatchThread() noexcept;

// Where there is a fork.
void CallAroundFork(void (*before)(), void (*inParent)(), void (*inChild)());

}  // namespace chika::profiler::detail
