// What the two kinds of blocking call share: see "Blocking calls" in PROTOCOL.md.
#pragma once

#include "wait/wait.hpp"
#include "worker/part_jobs.hpp"

namespace chika::jobs::detail {

// Whether a blocking call may offer its parts from this stack. If not, it runs as a loop like any other.
CHIKA_INLINE bool MaySplitCall(const Context& context) {
    return context.MayOfferParts() && context.Thread().Sources().Newest() == nullptr && context.Calls().HasRoomForJob();
}

// Waits for a part that has been taken. Returns true if it has not run, so that the caller must run it. That happens if
// memory was refused, or if CancelPending cancelled the part's job.
bool MustRunTakenPart(Context& context, const OfferedPart& part) noexcept;

}  // namespace chika::jobs::detail
