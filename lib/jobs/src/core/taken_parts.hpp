// Turning an offered part into a job: see "Calls that block" in PROTOCOL.md.
#pragma once

#include "core/wait.hpp"

namespace chika::jobs::detail {

// Whether a call that blocks may offer its parts from this stack. If not, it runs as a loop like any other.
CHIKA_INLINE bool MaySplitCall(const Context& context) {
    return context.maySplitCalls && context.thread->isolation == nullptr && !context.IsCapturing() &&
           HasRoomForJob(context);
}

// Waits for a part that has been taken. True if it has not run: the pool was full, or CancelPending got to it first.
bool MustRunTakenPart(Context& context, const OfferedPart& part) noexcept;

// Takes the victim's oldest offer, and gives the entry of a queued job that is in no queue. 0 if there is none.
Entry StealOfferedPart(Context& context, Context& victim);

// For a part that is in no other thread's reach. If the pool is full, it is left to the call that offered it.
void QueuePart(Context& context, OfferedPart& part);

// Before a stack is left: only the running stack may have offers.
void QueueOfferedParts(Context& context);

}  // namespace chika::jobs::detail
