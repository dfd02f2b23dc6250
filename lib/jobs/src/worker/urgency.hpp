// A wait lends its priority to the jobs that it needs: see "Promotion" in PROTOCOL.md.
#pragma once

#include "worker/runtime.hpp"

namespace chika::jobs::detail {

// For a thread that is about to wait for the job. It promotes the job if that is less urgent than the waiter, and so
// too every less urgent job that must end first.
void PassUrgency(Context& context, Slot& slot, JobHandle job);

}  // namespace chika::jobs::detail
