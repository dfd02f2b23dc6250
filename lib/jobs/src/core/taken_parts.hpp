// Turning an offered part into a job: see "Calls that block" in PROTOCOL.md.
#pragma once

#include "core/runtime.hpp"

namespace chika::jobs::detail {

// Takes the victim's oldest offer, and gives the entry of a queued job that is in no queue. 0 if there is none.
Entry StealOfferedPart(Context& context, Context& victim);

// For a part that is in no other thread's reach. If the pool is full, it is left to the call that offered it.
void QueuePart(Context& context, OfferedPart& part);

// Before a stack is left: only the running stack may have offers.
void QueueOfferedParts(Context& context);

}  // namespace chika::jobs::detail
