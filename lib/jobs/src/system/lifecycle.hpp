// Starting and stopping a runtime and its threads.
#pragma once

#include <chika/jobs/job_system.hpp>

#include "system/runtime_holder.hpp"

namespace chika::jobs::detail {

bool Start(RuntimeHolder& holder, JobSystemCreateInfo settings, const Tuning& tuning = {});
// Returns why the system cannot be stopped from here, or null if it has been.
const char* Stop(RuntimeHolder& holder, JobShutdownPolicy policy);

// Returns true if the process is ending and has killed the system's threads. The system can then not be stopped, and
// must be left as it is.
bool AbandonIfThreadsAreKilled(const RuntimeHolder& holder);

// The automatic worker count for that many allowed CPUs and that quota, which is 0 if there is none.
uint32_t AutomaticWorkerCount(uint32_t allowedCpus, uint32_t quota);

}  // namespace chika::jobs::detail
