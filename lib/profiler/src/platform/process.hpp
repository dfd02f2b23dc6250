#pragma once

#include <cstdint>

namespace chika::profiler::detail {

#ifdef __linux__
constexpr bool kHasThreadCpuTime = true;
#else
constexpr bool kHasThreadCpuTime = false;
#endif

// These measure the calling thread, with one system call each. They return 0 unless kHasThreadCpuTime is true.
int64_t ThreadCpuNs() noexcept;
int64_t VoluntarySwitches() noexcept;

// Asks the system not to let the calling thread preempt another when it wakes (SCHED_BATCH). The thread keeps its usual
// share of processor time.
void BecomeBatchThread() noexcept;

// Registers fork handlers. Does nothing on a platform without fork.
void CallAroundFork(void (*before)(), void (*inParent)(), void (*inChild)());

}  // namespace chika::profiler::detail
